package dev.braidmq.engine.runtime;

import java.time.InstantSource;

/**
 * A wall clock, which can be set either way, and a monotonic clock, which only counts the time that passes. Any thread
 * may read them.
 */
public interface TimeSource extends InstantSource {
    /**
     * Returns both clocks for a wall clock. The system's is paired with {@link System#nanoTime}. Any other that has no
     * monotonic side of its own gets one that moves whenever it moves forwards.
     */
    static TimeSource of(InstantSource wallClock) {
        if (wallClock instanceof TimeSource both) {
            return both;
        }
        return wallClock.equals(InstantSource.system()) ? new SystemTime() : new InjectedTime(wallClock);
    }

    /** Returns how much time has passed since the source was made. */
    long uptimeNanos();

    /** Returns the wall clock's time, given what {@link #uptimeNanos} has just returned, which may save a reading. */
    default long millisAt(long uptimeNanos) {
        return millis();
    }
}
