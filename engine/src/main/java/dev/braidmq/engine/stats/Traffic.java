package dev.braidmq.engine.stats;

import dev.braidmq.shares.RateSamples;
import org.jspecify.annotations.Nullable;

/**
 * Counts the messages that pass some point. Volatile.
 *
 * <p>A rate is that of the last whole sample. Whoever counts or reads first in a new sample closes the old one, so
 * idle counters cost nothing however many there are.
 */
public sealed class Traffic {
    public enum Event {
        PUBLISHED,
        DELIVERED,
        /** Counted besides the delivery. */
        REDELIVERED,
        /** Also when a delivery needs no acknowledgement. */
        ACKNOWLEDGED
    }

    /** That of a destination, which it names by id so as not to keep a deleted one in memory. */
    static final class OfDestination extends Traffic {
        final long id;

        OfDestination(long id) {
            this.id = id;
        }
    }

    // Every queue has these, so they are in no array: a total, a count in this sample, and one in the last.
    private long published;
    private int publishedNow;
    private int publishedLast;
    private long delivered;
    private int deliveredNow;
    private int deliveredLast;
    private long redelivered;
    private int redeliveredNow;
    private int redeliveredLast;
    private long acknowledged;
    private int acknowledgedNow;
    private int acknowledgedLast;
    private int sample;

    public static Flow flowOf(@Nullable Traffic traffic, long uptimeMillis) {
        if (traffic == null) {
            return Flow.NONE;
        }
        traffic.moveTo(uptimeMillis);
        return new Flow(
                countOf(traffic.published, traffic.publishedLast),
                countOf(traffic.delivered, traffic.deliveredLast),
                countOf(traffic.redelivered, traffic.redeliveredLast),
                countOf(traffic.acknowledged, traffic.acknowledgedLast));
    }

    public void count(Event event, long messages, long uptimeMillis) {
        moveTo(uptimeMillis);
        if (event == Event.PUBLISHED) {
            published += messages;
            publishedNow = plus(publishedNow, messages);
        } else if (event == Event.DELIVERED) {
            delivered += messages;
            deliveredNow = plus(deliveredNow, messages);
        } else if (event == Event.REDELIVERED) {
            redelivered += messages;
            redeliveredNow = plus(redeliveredNow, messages);
        } else {
            acknowledged += messages;
            acknowledgedNow = plus(acknowledgedNow, messages);
        }
    }

    private static int plus(int count, long messages) {
        return (int) Math.min(Integer.MAX_VALUE, count + messages);
    }

    private static Flow.Count countOf(long total, int inSample) {
        return new Flow.Count(total, RateSamples.perSecond(inSample));
    }

    private void moveTo(long uptimeMillis) {
        int current = RateSamples.at(uptimeMillis);
        if (current != sample) {
            boolean follows = RateSamples.givesRateIn(sample, current);
            publishedLast = follows ? publishedNow : 0;
            publishedNow = 0;
            deliveredLast = follows ? deliveredNow : 0;
            deliveredNow = 0;
            redeliveredLast = follows ? redeliveredNow : 0;
            redeliveredNow = 0;
            acknowledgedLast = follows ? acknowledgedNow : 0;
            acknowledgedNow = 0;
            sample = current;
        }
    }
}
