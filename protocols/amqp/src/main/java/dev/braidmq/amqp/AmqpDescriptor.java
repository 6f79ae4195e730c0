package dev.braidmq.amqp;

import dev.braidmq.broker.config.Setting;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.protocol.AmqpOptions;
import dev.braidmq.broker.protocol.EngineSetup;
import dev.braidmq.broker.protocol.Listener;
import dev.braidmq.broker.protocol.Peers;
import dev.braidmq.broker.protocol.ProtocolContext;
import dev.braidmq.broker.protocol.ProtocolDescriptor;
import dev.braidmq.broker.protocol.ProtocolService;
import dev.braidmq.engine.session.PropertyTable;
import dev.braidmq.net.Protocol;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Describes AMQP 0-9-1 to the broker. */
public final class AmqpDescriptor implements ProtocolDescriptor {
    public static final Listener PLAIN = Listener.plain("amqp", 5672, "The AMQP port.");

    private static final Listener TLS =
            Listener.tls("amqps", 5671, "The port of AMQP over TLS, served when --tls-cert is set.");

    @Override
    public String name() {
        return "amqp";
    }

    @Override
    public String label() {
        return "AMQP";
    }

    @Override
    public String connectionLabel() {
        return "AMQP 0-9-1";
    }

    @Override
    public List<Listener> listeners() {
        return List.of(PLAIN, TLS);
    }

    @Override
    public List<Setting> settings() {
        return List.of(AmqpOptions.MAX_TABLE_DEPTH, AmqpOptions.MAX_CHANNELS);
    }

    @Override
    public void configure(EngineSetup engine, Settings settings) {
        engine.addDialect(new AmqpDialect());
    }

    @Override
    public Optional<PropertyTable> propertyTable() {
        return Optional.of(new AmqpPropertyTable());
    }

    @Override
    public ProtocolService open(ProtocolContext context) {
        Settings settings = context.settings();
        AmqpOptions options = AmqpOptions.of(settings);
        String node = Peers.nodeName(Objects.requireNonNullElse(settings.nodeId(), "localhost"));
        AmqpProtocol amqp = new AmqpProtocol(context.engine(), context.gate(), options, node);
        Runnable leaveLog = settings.logsToExchange()
                ? context.log().add(new LogExchange(context.engine(), context.loop(), node, settings.logsJson()))
                : () -> {};
        return new ProtocolService() {
            @Override
            public Protocol protocolFor(Listener listener) {
                return amqp;
            }

            @Override
            public void close() {
                leaveLog.run();
            }
        };
    }
}
