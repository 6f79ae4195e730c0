package dev.braidmq.engine.runtime;

/**
 * The engine's time. It stands still during a command or a turn, so that a time to live of 0 has a meaning.
 *
 * <p>Timeouts, rates and back-offs go by the uptime, which is monotonic and means nothing after a restart. The wall
 * clock can be set either way at any moment, and is only for times that are stored or shown.
 */
public final class EngineClock {
    private static final int NANOS_PER_MILLI = 1_000_000;

    private final TimeSource source;

    private long nowMillis;
    private long uptimeMillis;

    public EngineClock(TimeSource source) {
        this.source = source;
    }

    /** Returns the wall clock's time of the command or turn at hand. */
    public long nowMillis() {
        return nowMillis;
    }

    /** Returns the uptime of the command or turn at hand. */
    public long uptimeMillis() {
        return uptimeMillis;
    }

    /** Moves {@link #nowMillis} and {@link #uptimeMillis} on to the present. */
    public void refresh() {
        long nanos = source.uptimeNanos();
        uptimeMillis = nanos / NANOS_PER_MILLI;
        nowMillis = source.millisAt(nanos);
    }

    /** Returns the present by the wall clock, and leaves {@link #nowMillis} as it is. */
    public long exactMillis() {
        return source.millis();
    }

    /** Returns the present uptime, and leaves {@link #uptimeMillis} as it is. */
    public long exactUptimeMillis() {
        return exactUptimeNanos() / NANOS_PER_MILLI;
    }

    /** Likewise, for timing a slice of work. */
    public long exactUptimeNanos() {
        return source.uptimeNanos();
    }
}
