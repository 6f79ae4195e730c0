package dev.braidmq.amqp10;

import dev.braidmq.amqp10.message.Amqp10Dialect;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.protocol.AmqpOptions;
import dev.braidmq.broker.protocol.EngineSetup;
import dev.braidmq.broker.protocol.Listener;
import dev.braidmq.broker.protocol.Peers;
import dev.braidmq.broker.protocol.ProtocolContext;
import dev.braidmq.broker.protocol.ProtocolDescriptor;
import dev.braidmq.broker.protocol.ProtocolService;
import dev.braidmq.broker.protocol.SharedPorts;
import dev.braidmq.net.Protocol;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Describes AMQP 1.0 to the broker. It is served on the ports of AMQP 0-9-1, and within the same limits. */
public final class Amqp10Descriptor implements ProtocolDescriptor {
    static final String NAME = "amqp10";

    /** Those for SASL, for no layer and for TLS. The answer to each is that for SASL. */
    private static final List<String> HEADERS = List.of("AMQP\3\1\0\0", "AMQP\0\1\0\0", "AMQP\2\1\0\0");

    private final Duration idleTimeout;

    public Amqp10Descriptor() {
        this(Duration.ofSeconds(30));
    }

    /** Clients are asked for a frame so often, and dropped after two to three times that. */
    Amqp10Descriptor(Duration idleTimeout) {
        this.idleTimeout = idleTimeout;
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public String label() {
        return "AMQP 1.0";
    }

    @Override
    public String connectionLabel() {
        return "AMQP 1-0";
    }

    @Override
    public List<Listener> listeners() {
        return List.of();
    }

    @Override
    public Optional<SharedPorts> sharedPorts() {
        return Optional.of(new SharedPorts("amqp", HEADERS));
    }

    @Override
    public void configure(EngineSetup engine, Settings settings) {
        engine.addDialect(new Amqp10Dialect());
    }

    @Override
    public ProtocolService open(ProtocolContext context) {
        String node =
                Peers.nodeName(Objects.requireNonNullElse(context.settings().nodeId(), "localhost"));
        Protocol protocol = new Amqp10Protocol(
                context.engine(), context.gate(), AmqpOptions.of(context.settings()), node, idleTimeout);
        return listener -> protocol;
    }
}
