package dev.braidmq.engine.stats;

import org.jspecify.annotations.Nullable;

/**
 * Counts the messages that pass some point. Volatile.
 *
 * <p>A rate is that of the last whole sample. Whoever counts or reads first in a new sample closes the old one, so
 * idle counters cost nothing however many there are.
 */
@SuppressWarnings("EnumOrdinal")
public final class Traffic {

    private static final int SAMPLE_MILLIS = 5000;
    private static final int TOTAL = 0;
    private static final int AT_SAMPLE_START = 4;
    private static final int IN_LAST_SAMPLE = 8;

    public enum Event {
        PUBLISHED,
        DELIVERED,
        /** Counted besides the delivery. */
        REDELIVERED,
        /** Also when a delivery needs no acknowledgement. */
        ACKNOWLEDGED
    }

    private final long[] counts = new long[12];
    private long sample;

    public static Flow flowOf(@Nullable Traffic traffic, long uptimeMillis) {
        if (traffic == null) {
            return Flow.NONE;
        }
        traffic.moveTo(uptimeMillis / SAMPLE_MILLIS);
        return new Flow(
                traffic.read(Event.PUBLISHED),
                traffic.read(Event.DELIVERED),
                traffic.read(Event.REDELIVERED),
                traffic.read(Event.ACKNOWLEDGED));
    }

    public void count(Event event, long messages, long uptimeMillis) {
        moveTo(uptimeMillis / SAMPLE_MILLIS);
        counts[TOTAL + event.ordinal()] += messages;
    }

    private Flow.Count read(Event event) {
        int at = event.ordinal();
        return new Flow.Count(counts[TOTAL + at], counts[IN_LAST_SAMPLE + at] * 1000.0 / SAMPLE_MILLIS);
    }

    private void moveTo(long current) {
        if (current != sample) {
            for (int at = 0; at < AT_SAMPLE_START; at++) {
                long inSample = counts[TOTAL + at] - counts[AT_SAMPLE_START + at];
                counts[IN_LAST_SAMPLE + at] = current == sample + 1 ? inSample : 0;
                counts[AT_SAMPLE_START + at] = counts[TOTAL + at];
            }
            sample = current;
        }
    }
}
