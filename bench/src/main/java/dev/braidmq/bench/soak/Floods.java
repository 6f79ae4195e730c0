package dev.braidmq.bench.soak;

import dev.braidmq.bench.harness.Report;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/** Has each protocol in turn flood the broker, and measures what that does to the others. */
final class Floods {
    /** Late enough for the JIT, and such that no flood meets the collection that is forced on each minute. */
    private static final Duration FIRST = Duration.ofSeconds(42);

    private static final Duration PERIOD = Duration.ofSeconds(30);
    private static final Duration SPAN = Duration.ofSeconds(5);
    private static final int MAX_MESSAGES = 250_000;

    private record Outcome(Traffic bystander, Meter.Service service) {}

    private final List<Traffic> all;
    private final List<Outcome> outcomes = new ArrayList<>();
    private int turn;

    Floods(List<Traffic> all) {
        this.all = all;
    }

    void start(ClientThreads threads) {
        threads.repeat("the flood", FIRST, PERIOD, this::floodNext);
    }

    /** Call it only once the threads have stopped. */
    void judge(Report report, int offeredPerSecond) {
        for (Traffic traffic : all) {
            String prefix = traffic.name() + " in others' floods, ";
            double rate =
                    figures(traffic, Meter.Service::acknowledgedPerSecond).min().orElse(0);
            double p99 = figures(traffic, Meter.Service::p99Millis).max().orElse(Double.NaN);
            double silence =
                    figures(traffic, Meter.Service::silenceMillis).max().orElse(Double.NaN);
            report.atLeast(prefix + "lowest rate", rate, 0.9 * offeredPerSecond, "msg/s");
            report.atMost(prefix + "worst p99 to acknowledge", p99, 500, "ms");
            report.atMost(prefix + "longest delivery gap", silence, 1000, "ms");
        }
    }

    private void floodNext() throws Exception {
        Traffic flooder = all.get(turn++ % all.size());
        List<Traffic> others =
                all.stream().filter(other -> !other.equals(flooder)).toList();
        long startNanos = System.nanoTime();
        long endNanos = startNanos + SPAN.toNanos();
        others.forEach(other -> other.meter().begin(startNanos));
        int sent = flooder.flood(MAX_MESSAGES, endNanos);
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        // If the count ran out first, the flood's consumers are still catching up.
        TimeUnit.NANOSECONDS.sleep(endNanos - System.nanoTime());

        StringBuilder line = new StringBuilder(
                String.format(Locale.ROOT, "  %s floods %,d in %.1f s", flooder.name(), sent, seconds));
        for (Traffic other : others) {
            Meter.Service service = other.meter().end(System.nanoTime());
            outcomes.add(new Outcome(other, service));
            line.append(String.format(
                    Locale.ROOT,
                    "; %s %,.0f/s, p99 %.0f ms, gap %.0f ms",
                    other.name(),
                    service.acknowledgedPerSecond(),
                    service.p99Millis(),
                    service.silenceMillis()));
        }
        System.out.println(line);
    }

    private DoubleStream figures(Traffic bystander, ToDoubleFunction<Meter.Service> figure) {
        return outcomes.stream()
                .filter(outcome -> outcome.bystander().equals(bystander))
                .map(Outcome::service)
                .mapToDouble(figure);
    }
}
