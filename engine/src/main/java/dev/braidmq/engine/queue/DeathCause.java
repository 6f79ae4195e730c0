package dev.braidmq.engine.queue;

import dev.braidmq.engine.message.Death;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.store.index.Entry;

/** Why a message dies in a queue. */
public enum DeathCause {
    REJECTED(0, Death.Reason.REJECTED, DropReason.REJECTED),
    EXPIRED(1, Death.Reason.EXPIRED, DropReason.EXPIRED),
    LENGTH_LIMIT(2, Death.Reason.MAXLEN, DropReason.LENGTH_LIMIT),
    DELIVERY_LIMIT(3, Death.Reason.DELIVERY_LIMIT, DropReason.DELIVERY_LIMIT),
    /** A handler ran out of attempts. Without a dead-letter exchange it goes to a queue that is made for that. */
    GIVEN_UP(4, Death.Reason.REJECTED, DropReason.REJECTED);

    /** The tag of a pending dead letter's entry, which keeps its meaning for good. */
    private final int code;

    private final Death.Reason reason;
    private final DropReason dropReason;

    DeathCause(int code, Death.Reason reason, DropReason dropReason) {
        this.code = code;
        this.reason = reason;
        this.dropReason = dropReason;
    }

    public static DeathCause of(Entry pending) {
        for (DeathCause cause : values()) {
            if (cause.code == pending.tag()) {
                return cause;
            }
        }
        throw new IllegalArgumentException("unknown cause of death " + pending.tag());
    }

    public int code() {
        return code;
    }

    public Death.Reason reason() {
        return reason;
    }

    public DropReason dropReason() {
        return dropReason;
    }
    /** Whether a queue's settings say that a message which dies so is to be dropped. */
    public boolean isDroppedBy(Queue queue) {
        return queue.settings().deadLetterExchange() == null
                && this != GIVEN_UP
                && (this != DELIVERY_LIMIT || queue.settings().isDeliveryLimitSet());
    }
    /**
     * Whether it waits at its source for a route and for room. What a length limit drops cannot, or there would be no
     * limit.
     */
    public boolean waitsIn(Queue queue) {
        return queue.settings().atLeastOnce() && this != LENGTH_LIMIT;
    }
}
