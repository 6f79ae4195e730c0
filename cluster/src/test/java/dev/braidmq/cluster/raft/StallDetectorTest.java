package dev.braidmq.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class StallDetectorTest {
    private final StallDetector stall = new StallDetector();

    @Test
    void neitherAnIdleLogNorASlowOneHasStalled() {
        assertThat(check(5, 5, 0)).isFalse();
        assertThat(check(5, 5, 60)).isFalse();
        assertThat(check(5, 9, 120)).isFalse();
        assertThat(check(6, 9, 129)).isFalse();
        assertThat(check(6, 9, 138)).isFalse();
    }

    @Test
    void aStallLastsUntilSomethingIsSynced() {
        assertThat(check(5, 6, 0)).isFalse();
        assertThat(check(5, 9, 11)).isTrue();
        assertThat(check(9, 9, 12)).isFalse();
    }

    private boolean check(long syncedIndex, long lastIndex, long seconds) {
        return stall.check(syncedIndex, lastIndex, TimeUnit.SECONDS.toNanos(seconds));
    }
}
