package dev.braidmq.bench.amqp;

import dev.braidmq.bench.harness.Report;
import dev.braidmq.bench.harness.Samples;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Reports the medians of a comparison with RabbitMQ, and the range of each ratio. */
public record AmqpRounds(List<Round> rounds, Report report) {
    /** For a figure that has no target. */
    public static final double NO_TARGET = 0;

    public record Round(AmqpLoad.Result braid, AmqpLoad.Result rabbitMq) {}

    /** Reports the rates, and whether Braid's is so many times RabbitMQ's. */
    public void rate(double times) {
        compare("rate", AmqpLoad.Result::messagesPerSecond, "msg/s");
        judge("rate, Braid / RabbitMQ", of(r -> r.braid.messagesPerSecond() / r.rabbitMq.messagesPerSecond()), times);
    }

    /** Reports the CPU for each message, and whether RabbitMQ's is so many times Braid's. */
    public void cpu(double times) {
        compareCosts("CPU per message", AmqpLoad.Result::cpuMicrosPerMessage, "us", times);
    }

    void latency(double times) {
        compareCosts("p99 of the median second", result -> p99s(result).median(), "ms", times);
        compareCosts("p99 of the worst second", result -> p99s(result).max(), "ms", NO_TARGET);
    }

    void braidRate(double messagesPerSecond) {
        Samples rates = of(round -> round.braid.messagesPerSecond());
        report.atLeast("rate, Braid (" + rates.spread() + ")", rates.median(), messagesPerSecond, "msg/s");
    }

    private void compareCosts(String what, ToDoubleFunction<AmqpLoad.Result> cost, String unit, double times) {
        compare(what, cost, unit);
        judge(
                what + ", RabbitMQ / Braid",
                of(round -> cost.applyAsDouble(round.rabbitMq) / cost.applyAsDouble(round.braid)),
                times);
    }

    private void compare(String what, ToDoubleFunction<AmqpLoad.Result> figure, String unit) {
        report.note(what + ", Braid", of(r -> figure.applyAsDouble(r.braid)).median(), unit);
        report.note(
                what + ", RabbitMQ", of(r -> figure.applyAsDouble(r.rabbitMq)).median(), unit);
    }

    private void judge(String what, Samples ratios, double times) {
        String label = what + " (" + ratios.spread() + ")";
        if (times == NO_TARGET) {
            report.note(label, ratios.median(), "x");
        } else {
            report.atLeast(label, ratios.median(), times, "x");
        }
    }

    private Samples of(ToDoubleFunction<Round> figure) {
        return new Samples(rounds.stream().mapToDouble(figure));
    }

    private static Samples p99s(AmqpLoad.Result result) {
        return new Samples(result.p99sMillis().stream().mapToDouble(Double::doubleValue));
    }
}
