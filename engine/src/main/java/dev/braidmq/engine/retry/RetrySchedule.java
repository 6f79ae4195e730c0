package dev.braidmq.engine.retry;

import java.util.List;

/** How long a message waits after each failed attempt. */
public sealed interface RetrySchedule {
    /** Returns the wait after an attempt has failed. Attempts count from 1. */
    long millisAfter(long attempt);

    /** A wait that doubles with each attempt, up to a limit. */
    record Doubling(long firstMillis, long maxMillis) implements RetrySchedule {
        @Override
        public long millisAfter(long attempt) {
            int doublings = (int) Math.min(attempt - 1, Long.SIZE);
            return (long) Math.min(Math.scalb((double) firstMillis, doublings), (double) maxMillis);
        }
    }

    /** A wait for each attempt in turn. The last one holds for all further attempts. */
    record Steps(List<Long> millis) implements RetrySchedule {
        public Steps {
            if (millis.isEmpty()) {
                throw new IllegalArgumentException("a schedule of retries needs at least one step");
            }
            millis = List.copyOf(millis);
        }

        @Override
        public long millisAfter(long attempt) {
            return millis.get((int) Math.min(attempt, millis.size()) - 1);
        }
    }
}
