package dev.braidmq.engine.queue.returns;

import dev.braidmq.engine.settings.DelayedRetry;
import dev.braidmq.engine.value.Durations;
import java.util.random.RandomGenerator;

/** Works out how long a message that has come back must wait. Without a factor, the rules are RabbitMQ 4.3's. */
public final class RetryDelays {
    /** How many times the shortest delay that can be drawn the longest is. */
    private static final double JITTER = 1.25;

    /**
     * How many delays can be drawn. With few, the messages that wait are filed and read back in as many orderly runs, and not at
     * random.
     */
    private static final int STEPS = 16;

    private final RandomGenerator random;

    public RetryDelays(RandomGenerator random) {
        this.random = random;
    }

    /** Whether a return of this kind waits at all. */
    public static boolean delays(DelayedRetry retry, boolean isFailure) {
        return switch (retry.type()) {
            case ALL -> true;
            case FAILED -> isFailure;
            case RETURNED -> !isFailure;
        };
    }

    /** Returns the delay after the last of so many returns. */
    public long delayMillis(DelayedRetry retry, ReturnCount count) {
        long maxMillis = Math.min(retry.maxMillis(), Durations.MAX_MILLIS);
        long minMillis = Math.min(retry.minMillis(), maxMillis);
        if (retry.factor() == 0) {
            return (long) Math.min((double) minMillis * Math.max(1, count.failures()), (double) maxMillis);
        }
        // At the upper bound the span moves down, so that messages which have all reached it stay apart.
        double longest = Math.min(JITTER * minMillis * Math.pow(retry.factor(), count.total() - 1), (double) maxMillis);
        double shortest = Math.max((double) minMillis, longest / JITTER);
        return Math.round(shortest + (longest - shortest) * random.nextInt(STEPS) / (STEPS - 1));
    }
}
