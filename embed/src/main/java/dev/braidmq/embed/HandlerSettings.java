package dev.braidmq.embed;

import dev.braidmq.engine.retry.RetryPolicy;
import dev.braidmq.engine.retry.RetrySchedule;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** How a handler is run and retried. */
public record HandlerSettings(
        @Nullable Executor executor, int concurrency, int maxAttempts, Duration firstBackoff, Duration maxBackoff) {
    private static final int MAX_CONCURRENCY = 10_000;

    /** A timer counts returns in 16 bits. */
    private static final int MAX_ATTEMPTS = 65_535;

    private static final Duration LONGEST_BACKOFF = Duration.ofDays(365);

    public HandlerSettings {
        requireUpTo("concurrency", concurrency, MAX_CONCURRENCY);
        requireUpTo("number of attempts", maxAttempts, MAX_ATTEMPTS);
        if (firstBackoff.compareTo(Duration.ofMillis(1)) < 0
                || firstBackoff.compareTo(maxBackoff) > 0
                || maxBackoff.compareTo(LONGEST_BACKOFF) > 0) {
            throw new IllegalArgumentException("the back-off is from " + firstBackoff + " to " + maxBackoff
                    + "; give the shorter first, and both from 1 ms to 365 days");
        }
    }

    RetryPolicy retryPolicy() {
        return new RetryPolicy(maxAttempts, new RetrySchedule.Doubling(firstBackoff.toMillis(), maxBackoff.toMillis()));
    }

    private static void requireUpTo(String what, int value, int max) {
        if (value < 1 || value > max) {
            throw new IllegalArgumentException("the " + what + " is " + value + "; give one from 1 to " + max);
        }
    }
}
