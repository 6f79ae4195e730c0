package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.WireWriter;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.runtime.WorkPool;
import dev.braidmq.net.CommitGate;
import dev.braidmq.net.MemoryBudget;
import dev.braidmq.net.Protocol;
import io.netty.channel.Channel;

/** Serves AMQP 0-9-1, and holds what its connections share. */
public final class AmqpProtocol implements Protocol {
    private static final long INPUT_TOTAL_BYTES = 32 << 20;
    private static final int INPUT_SHARE_BYTES = 4 << 20;

    final Engine engine;
    final CommitGate gate;
    final AmqpOptions options;

    /** For the publishes of clients that are blocked. */
    final MemoryBudget heldBudget = new MemoryBudget(INPUT_TOTAL_BYTES, INPUT_SHARE_BYTES);

    /** For messages whose last frame has not come. */
    final MemoryBudget unfinishedBudget;

    /** Builds one connection's output at a time. */
    final WireWriter writer = new WireWriter();

    public AmqpProtocol(Engine engine, CommitGate gate, AmqpOptions options) {
        this.engine = engine;
        this.gate = gate;
        this.options = options;
        WorkPool unfinished = engine.openPool(INPUT_TOTAL_BYTES);
        this.unfinishedBudget = new MemoryBudget(unfinished::totalBytes, unfinished::add, INPUT_SHARE_BYTES);
    }

    @Override
    public void accept(Channel channel, boolean overLimit) {
        Protocol.serve(new AmqpConnection(this, channel, overLimit));
    }
}
