package dev.braidmq.engine.stats;

import java.util.Locale;

/** Why messages were dropped for good. Each is something that a user asked for. */
public enum DropReason {
    /** Its time to live ended, or that of the Redis list or stream that held it. */
    EXPIRED,
    /** A queue at its length limit dropped or refused it, or a Redis list or stream was trimmed. */
    LENGTH_LIMIT,
    /** A consumer rejected it, and its queue has no dead-letter exchange. */
    REJECTED,
    /** It passed a delivery limit that was set, and its queue has no dead-letter exchange. */
    DELIVERY_LIMIT,
    /** It was published, and no binding or subscriber took it. */
    UNROUTABLE,
    /** An NSQ consumer's sample rate passed over it. */
    SAMPLED,
    /** Its producer rolled a RocketMQ transaction back. */
    ROLLED_BACK,
    PURGED,
    /** The queue, topic, channel, exchange or link that held it was deleted. */
    DELETED,
    /** It reached the age limit of its topic. */
    TOPIC_AGE,
    /** Its topic reached its size limit. */
    TOPIC_SIZE,
    /** It reached the age limit of the undeliverable store. */
    UNDELIVERABLE_AGE,
    /** The undeliverable store reached its size limit. */
    UNDELIVERABLE_SIZE,
    /** Its stored bytes were damaged, and an operator gave it up. */
    DAMAGED;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
