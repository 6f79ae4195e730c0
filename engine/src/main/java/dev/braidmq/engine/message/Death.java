package dev.braidmq.engine.message;

import java.util.List;

/**
 * How often one queue dead-lettered a message for one reason, and how the message had come there the first time.
 *
 * @param ttlMillis the message's own time to live, which dead-lettering removes, or {@link Envelope#NO_TTL}
 * @param first whether the message's very first death was this one
 */
public record Death(
        String queue,
        Reason reason,
        long count,
        long timeMillis,
        String exchange,
        List<String> routingKeys,
        long ttlMillis,
        boolean first) {

    /** The log stores a reason's position here, so new ones go last. */
    public enum Reason {
        REJECTED,
        EXPIRED,
        MAXLEN,
        DELIVERY_LIMIT
    }

    public Death repeated() {
        return new Death(queue, reason, count + 1, timeMillis, exchange, routingKeys, ttlMillis, first);
    }
}
