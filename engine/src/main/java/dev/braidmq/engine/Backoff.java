package dev.braidmq.engine;

/** When to look again for a route or for room, since nothing says that it has come: soon at first, then less often. */
final class Backoff {
    static final long MAX_MILLIS = 500;

    private static final long MIN_MILLIS = 2;

    private long millis = MIN_MILLIS;

    long nextMillis() {
        long next = millis;
        millis = Math.min(MAX_MILLIS, 2 * millis);
        return next;
    }

    void reset() {
        millis = MIN_MILLIS;
    }
}
