package dev.braidmq.net;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ByteMeterTest {
    @Test
    void theRateIsThatOfTheLastWholeSample() {
        var meter = new ByteMeter();
        meter.add(300, SECONDS.toNanos(-4));
        meter.add(200, SECONDS.toNanos(-1));
        assertThat(meter.perSecond(SECONDS.toNanos(-1))).isZero();

        meter.add(50, SECONDS.toNanos(1));

        assertThat(meter.perSecond(SECONDS.toNanos(4))).isEqualTo(100);
        assertThat(meter.perSecond(SECONDS.toNanos(11))).isZero();
        assertThat(meter.total()).isEqualTo(550);
    }
}
