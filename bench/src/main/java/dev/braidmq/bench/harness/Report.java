package dev.braidmq.bench.harness;

import java.util.Locale;

/** Prints each figure beside its target, and remembers whether any was missed. */
public final class Report {
    private boolean missed;

    /** One run of a comparison. */
    public static void round(int round, String broker, double messagesPerSecond, double cpuMicrosPerMessage) {
        System.out.printf(
                Locale.ROOT,
                "round %d  %-8s %,9.0f msg/s %8.1f us of broker CPU per message%n",
                round,
                broker,
                messagesPerSecond,
                cpuMicrosPerMessage);
    }

    public void atMost(String what, double figure, double target, String unit) {
        judge(what, figure, "<=", target, unit, figure <= target);
    }

    public void under(String what, double figure, double target, String unit) {
        judge(what, figure, "<", target, unit, figure < target);
    }

    public void atLeast(String what, double figure, double target, String unit) {
        judge(what, figure, ">=", target, unit, figure >= target);
    }

    public void exactly(String what, long figure, long target) {
        judge(what, (double) figure, "=", (double) target, "", figure == target);
    }

    /** The memory target of every benchmark that runs Braid on its small heap. */
    public void peakRss(String when, long bytes) {
        atMost("peak RSS " + when, bytes / 1e6, 400, "MB");
    }

    /** A figure that has no target. */
    public void note(String what, double figure, String unit) {
        System.out.printf("%-58s %14s%n", what, amount(figure, unit));
    }

    public int exitCode() {
        return missed ? 1 : 0;
    }

    private void judge(String what, double figure, String relation, double target, String unit, boolean met) {
        missed |= !met;
        System.out.printf(
                "%-58s %14s   target %-14s %s%n",
                what, amount(figure, unit), relation + " " + amount(target, unit), met ? "met" : "MISSED");
    }

    private static String amount(double value, String unit) {
        boolean whole = Math.abs(value) >= 1000 || value == Math.rint(value);
        return ((whole ? String.format(Locale.ROOT, "%,.0f", value) : String.format(Locale.ROOT, "%.2f", value)) + " "
                        + unit)
                .strip();
    }
}
