package dev.braidmq.engine.delivery;

/**
 * What a client has chosen for an AMQP channel, and what that leaves pending.
 *
 * @param prefetch the limit that its next consumer gets, or 0
 */
public record ChannelMode(
        int prefetch,
        boolean confirming,
        long unconfirmed,
        boolean transactional,
        long uncommittedMessages,
        long uncommittedAcks) {

    /** That of a protocol which has no such choices. */
    public static final ChannelMode PLAIN = new ChannelMode(0, false, 0, false, 0, 0);
}
