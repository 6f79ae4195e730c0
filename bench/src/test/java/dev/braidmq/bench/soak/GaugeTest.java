package dev.braidmq.bench.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.bench.harness.Report;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class GaugeTest {
    @Test
    void allowsWarmingUpAndAPeak() {
        assertThat(exitCode(10, 50, 90, 100, 100, 100, 100, 300, 105)).isZero();
    }

    @Test
    void missesOnSteadyGrowth() {
        assertThat(exitCode(100, 105, 110, 115, 120, 125, 130, 135, 140)).isOne();
    }

    private static int exitCode(double... readings) {
        Gauge gauge = new Gauge("figure", "");
        DoubleStream.of(readings).forEach(gauge::add);
        Report report = new Report();
        gauge.judge(report);
        return report.exitCode();
    }
}
