package dev.braidmq.engine.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class TimeSourceTest {
    @Test
    void timePassesWhenAnInjectedClockMovesForwardsEvenAfterItWentBack() {
        AtomicLong millis = new AtomicLong(5000);
        EngineClock clock = new EngineClock(TimeSource.of(() -> Instant.ofEpochMilli(millis.get())));

        millis.addAndGet(30);
        assertThat(clock.exactUptimeMillis()).isEqualTo(30);
        millis.addAndGet(-1000);
        assertThat(clock.exactUptimeMillis()).isEqualTo(30);
        millis.addAndGet(7);
        clock.refresh();

        assertThat(clock.uptimeMillis()).isEqualTo(37);
        assertThat(clock.nowMillis()).isEqualTo(4037);
    }

    @Test
    void theSystemsWallClockIsNeverStaleThoughItIsReadOnceAMillisecond() {
        EngineClock clock = new EngineClock(TimeSource.of(InstantSource.system()));

        while (clock.uptimeMillis() < 20) {
            long beforeMillis = System.currentTimeMillis();
            clock.refresh();
            assertThat(clock.nowMillis()).isBetween(beforeMillis, System.currentTimeMillis());
        }
    }
}
