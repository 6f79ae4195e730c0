package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.WireWriter;
import dev.braidmq.broker.protocol.AmqpOptions;
import dev.braidmq.engine.Engine;
import dev.braidmq.net.CommitGate;
import dev.braidmq.net.Protocol;
import dev.braidmq.shares.FairShares;
import io.netty.channel.Channel;

/** Serves AMQP 0-9-1, and holds what its connections share. */
public final class AmqpProtocol implements Protocol {
    private static final long INPUT_TOTAL_BYTES = 32 << 20;
    private static final int INPUT_SHARE_BYTES = 4 << 20;
    private static final int LEAST_INPUT_BYTES = 8 << 10;

    final Engine engine;
    final CommitGate gate;
    final AmqpOptions options;

    /** For the publishes of clients that are blocked. */
    final FairShares heldFrames = new FairShares(INPUT_TOTAL_BYTES, INPUT_SHARE_BYTES, LEAST_INPUT_BYTES);

    /** For messages whose last frame has not come. */
    final FairShares unfinishedMessages;

    /** Builds one connection's output at a time. */
    final WireWriter writer = new WireWriter();

    public AmqpProtocol(Engine engine, CommitGate gate, AmqpOptions options, String node) {
        this.engine = engine;
        this.gate = gate;
        this.options = options;
        this.unfinishedMessages = engine.openPool(INPUT_TOTAL_BYTES).share(INPUT_SHARE_BYTES, LEAST_INPUT_BYTES);
        engine.firehose().setTracer(new Traces(engine, node));
    }

    @Override
    public void accept(Channel channel, boolean overLimit) {
        Protocol.serve(new AmqpConnection(this, channel, overLimit));
    }
}
