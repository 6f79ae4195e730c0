package dev.braidmq.engine.queue.returns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.settings.DelayedRetry;
import dev.braidmq.engine.value.Durations;
import java.util.LongSummaryStatistics;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryDelaysTest {
    private final RetryDelays delays = new RetryDelays(new SplittableRandom(1));

    @ParameterizedTest
    @CsvSource({"1, 0, 100", "2, 0, 200", "3, 0, 300", "4, 0, 350", "9, 9, 100", "9, 7, 200"})
    void withoutAFactorOnlyFailuresLengthenIt(int total, int excused, long expectedMillis) {
        DelayedRetry retry = new DelayedRetry(DelayedRetry.Type.ALL, 100, 350, 0);

        assertThat(delays.delayMillis(retry, new ReturnCount(total, excused))).isEqualTo(expectedMillis);
    }

    @ParameterizedTest
    @CsvSource({"1, 20, 25", "2, 40, 50", "3, 80, 100", "4, 120, 150", "2000000000, 120, 150"})
    void withAFactorEveryReturnDoesAndItIsSpreadEvenAtTheBound(int total, long leastMillis, long mostMillis) {
        DelayedRetry retry = new DelayedRetry(DelayedRetry.Type.ALL, 20, 150, 2);

        LongSummaryStatistics drawn = LongStream.generate(
                        () -> delays.delayMillis(retry, new ReturnCount(total, total)))
                .limit(1000)
                .summaryStatistics();

        assertThat(drawn.getMin()).isEqualTo(leastMillis);
        assertThat(drawn.getMax()).isEqualTo(mostMillis);
    }

    @Test
    void theLargestSettingsDoNotOverflow() {
        ReturnCount often = new ReturnCount(Integer.MAX_VALUE, 0).next(true);
        for (double factor : new double[] {0, 1, Double.MAX_VALUE}) {
            DelayedRetry retry = new DelayedRetry(DelayedRetry.Type.ALL, Long.MAX_VALUE, Long.MAX_VALUE, factor);

            assertThat(delays.delayMillis(retry, often)).isEqualTo(Durations.MAX_MILLIS);
        }
    }
}
