package dev.braidmq.engine.runtime;

import java.time.Instant;
import java.time.temporal.ChronoField;

/** The system's clocks. The wall clock is read once in each of its milliseconds, however often it is asked for. */
final class SystemTime implements TimeSource {
    private static final int NANOS_PER_MILLI = 1_000_000;

    /** A millisecond of the wall clock, and an uptime before which it has not ended. */
    private record Reading(long millis, long endNanos) {}

    private final long startNanos = System.nanoTime();

    private volatile Reading last = new Reading(0, Long.MIN_VALUE);

    @Override
    public Instant instant() {
        return Instant.now();
    }

    @Override
    public long uptimeNanos() {
        return System.nanoTime() - startNanos;
    }

    @Override
    public long millisAt(long uptimeNanos) {
        Reading reading = last;
        if (uptimeNanos >= reading.endNanos) {
            Instant now = instant();
            reading = new Reading(
                    now.toEpochMilli(),
                    uptimeNanos + NANOS_PER_MILLI - now.get(ChronoField.NANO_OF_SECOND) % NANOS_PER_MILLI);
            last = reading;
        }
        return reading.millis;
    }
}
