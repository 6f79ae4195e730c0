package dev.braidmq.amqp10;

import dev.braidmq.amqp10.link.LinkServices;
import dev.braidmq.broker.protocol.AmqpOptions;
import dev.braidmq.engine.Engine;
import dev.braidmq.net.CommitGate;
import dev.braidmq.net.Protocol;
import io.netty.channel.Channel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Serves AMQP 1.0. */
public final class Amqp10Protocol implements Protocol {
    private final Engine engine;
    private final CommitGate gate;
    private final AmqpOptions options;
    private final String node;
    private final Duration idleTimeout;

    /** Made for the first client, so that a start loads nothing of the codec. */
    private @Nullable LinkServices services;

    public Amqp10Protocol(Engine engine, CommitGate gate, AmqpOptions options, String node, Duration idleTimeout) {
        this.engine = engine;
        this.gate = gate;
        this.options = options;
        this.node = node;
        this.idleTimeout = idleTimeout;
    }

    @Override
    public void accept(Channel channel, boolean overLimit) {
        if (services == null) {
            services = new LinkServices(engine, options, node);
        }
        Protocol.serve(new Amqp10Connection(services, channel, gate, idleTimeout, overLimit));
    }
}
