package dev.braidmq.engine.delivery;

import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.value.Refusal;

/** A protocol's end of a subscription. The engine calls it in the middle of its own work, so it only queues output. */
public interface Consumer {
    /** Whether the client's connection can take more. After saying no, call {@link Leases#resume} when it can. */
    boolean hasRoom();

    /**
     * Whether it can take the very message that is next in its queue, going by its envelope and size. After saying no, it
     * is asked again once resumed.
     */
    default boolean accepts(Message message) {
        return true;
    }

    /** Whether it wants a message of a stream. One that it does not is passed over, and takes none of its credit. */
    default boolean selects(Delivery delivery) {
        return true;
    }

    /** Whether a body that its producer's client compressed is to stay so. */
    default boolean takesCompressed() {
        return false;
    }

    /** Whether it gets only as many messages as {@link Subscription#setCredit} allows, whatever it has settled. */
    default boolean grantsCredit() {
        return false;
    }

    /** Answers {@link Subscription#reportCaughtUp}: it has been given all that there is for it now. */
    default void caughtUp() {}

    /** Whether its client can be told that it was cancelled. Only then does {@link #timedOut} spare its {@link Leases}. */
    default boolean hearsOfCancel() {
        return false;
    }

    /** The subscription is over because it held a quorum queue's message too long. A late verdict on that does nothing. */
    default void timedOut(long timeoutMillis) {
        ended();
    }

    /** Returns what its client calls it, for operators to see. */
    default String tag() {
        return "";
    }

    /** Takes a message, whose tag names it to {@link Leases#settle}. A reply has no tag, and gets 0. */
    void deliver(Delivery delivery, long tag);

    /** The subscription is over because its queue has gone, a new token does not allow it, or a get found nothing. */
    void ended();

    /** The subscription is over because it is no longer allowed. */
    void refused(Refusal refusal);

    /** The subscription is over because its next message cannot be read. The reason names the file and address. */
    void failed(String reason);
}
