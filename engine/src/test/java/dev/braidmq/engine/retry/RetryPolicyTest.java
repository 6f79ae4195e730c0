package dev.braidmq.engine.retry;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RetryPolicyTest {
    @Test
    void aWaitDoublesUpToItsLimitAndNeverOverflows() {
        var schedule = new RetrySchedule.Doubling(100, 500);

        assertThat(LongStream.of(1, 2, 3, 4, 65, Long.MAX_VALUE).map(schedule::millisAfter))
                .containsExactly(100L, 200L, 400L, 500L, 500L, 500L);
    }

    @Test
    void theLastStepHoldsForAllFurtherAttempts() {
        var schedule = new RetrySchedule.Steps(List.of(10L, 30L));

        assertThat(LongStream.of(1, 2, 3, Long.MAX_VALUE).map(schedule::millisAfter))
                .containsExactly(10L, 30L, 30L, 30L);
    }

    @Test
    void aMessageThatFailsItsLastAttemptIsDeadLettered() {
        var policy = new RetryPolicy(3, new RetrySchedule.Doubling(100, 500));

        assertThat(policy.delayAfter(2)).hasValue(200);
        assertThat(policy.delayAfter(3)).isEmpty();
        assertThat(policy.delayAfter(4)).isEmpty();
    }
}
