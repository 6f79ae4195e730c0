package dev.braidmq.engine.runtime;

import java.time.InstantSource;

/** The engine's time. It stands still during a command or a turn, so that a time to live of 0 has a meaning. */
public final class EngineClock {
    private final InstantSource source;

    private long nowMillis;

    public EngineClock(InstantSource source) {
        this.source = source;
    }

    /** Returns the time of the command or turn at hand. */
    public long nowMillis() {
        return nowMillis;
    }
    /** Moves {@link #nowMillis} on to the present. */
    public void refresh() {
        nowMillis = source.millis();
    }
    /** Returns the present, and leaves {@link #nowMillis} as it is. */
    public long exactMillis() {
        return source.millis();
    }
}
