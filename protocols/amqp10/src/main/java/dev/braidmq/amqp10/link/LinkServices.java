package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.frames.Codec;
import dev.braidmq.amqp10.message.MessageLimits;
import dev.braidmq.amqp10.message.OutgoingMessages;
import dev.braidmq.broker.protocol.AmqpOptions;
import dev.braidmq.engine.Engine;
import dev.braidmq.shares.FairShares;

/** What the connections of one engine share. */
public final class LinkServices {
    private static final long TOTAL_BYTES = 32 << 20;
    private static final int SHARE_BYTES = 4 << 20;
    private static final int LEAST_BYTES = 8 << 10;

    public final Engine engine;
    public final AmqpOptions options;
    public final Codec codec = new Codec();

    /** The name by which RabbitMQ's tools know this node. */
    public final String node;

    final MessageLimits limits;

    /** Encodes one delivery at a time, so that no link keeps a buffer for that. */
    final OutgoingMessages outgoing;

    /** For transfers that came while publishes had to wait. */
    final FairShares heldTransfers;

    /** For messages whose last transfer has not come. */
    final FairShares unfinishedMessages;

    /** For messages that wait for their session's window, or for room in the output. */
    final FairShares unsentMessages;

    public LinkServices(Engine engine, AmqpOptions options, String node) {
        this.engine = engine;
        this.options = options;
        this.node = node;
        this.limits = new MessageLimits(options.maxMessageBytes(), options.maxTableDepth());
        this.outgoing = new OutgoingMessages(engine);
        this.heldTransfers = engine.openPool(TOTAL_BYTES).share(SHARE_BYTES, LEAST_BYTES);
        this.unfinishedMessages = engine.openPool(TOTAL_BYTES).share(SHARE_BYTES, LEAST_BYTES);
        this.unsentMessages = engine.openPool(TOTAL_BYTES).share(SHARE_BYTES, LEAST_BYTES);
    }
}
