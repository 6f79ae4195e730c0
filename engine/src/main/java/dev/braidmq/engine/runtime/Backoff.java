package dev.braidmq.engine.runtime;

/** When to look again for a route or for room, since nothing says that it has come: soon at first, then less often. */
public final class Backoff {
    public static final long MAX_MILLIS = 500;

    private static final long MIN_MILLIS = 2;

    private long millis = MIN_MILLIS;

    public long nextMillis() {
        long next = millis;
        millis = Math.min(MAX_MILLIS, 2 * millis);
        return next;
    }

    public void reset() {
        millis = MIN_MILLIS;
    }
}
