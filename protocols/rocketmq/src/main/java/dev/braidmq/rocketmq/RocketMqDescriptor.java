package dev.braidmq.rocketmq;

import dev.braidmq.broker.config.Setting;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.protocol.EngineSetup;
import dev.braidmq.broker.protocol.Listener;
import dev.braidmq.broker.protocol.ProtocolContext;
import dev.braidmq.broker.protocol.ProtocolDescriptor;
import dev.braidmq.broker.protocol.ProtocolService;
import dev.braidmq.net.Protocol;
import dev.braidmq.rocketmq.connection.RocketMqOptions;
import dev.braidmq.rocketmq.grpc.GrpcProtocol;
import dev.braidmq.rocketmq.message.OwnTopics;
import dev.braidmq.rocketmq.message.RocketMqDialect;
import java.util.List;

/** Describes RocketMQ's remoting protocol to the broker. */
public final class RocketMqDescriptor implements ProtocolDescriptor {
    private static final Listener PORT = Listener.plain(
                    "rocketmq", 9876, "The port of RocketMQ's name server and broker.")
            .namedInRoutes();
    private static final Listener GRPC_PORT = Listener.plain(
                    "rocketmq-grpc", 8081, "The port of RocketMQ's gRPC. The default, 8081, holds only beside 9876.")
            .beside(PORT);
    private static final Setting ADVERTISE_PORT = Setting.count(
                    "rocketmq-advertise-port",
                    "0",
                    0,
                    65535,
                    "The port that RocketMQ's routes name, if it is mapped; 0 for the one reached.")
            .withPlaceholder("NUMBER");

    @Override
    public String name() {
        return "rocketmq";
    }

    @Override
    public String label() {
        return "RocketMQ";
    }

    @Override
    public List<Listener> listeners() {
        return List.of(PORT, GRPC_PORT);
    }

    @Override
    public List<Setting> settings() {
        return List.of(ADVERTISE_PORT);
    }

    @Override
    public void configure(EngineSetup engine, Settings settings) {
        engine.addDialect(new RocketMqDialect(settings.maxMessageBytes()));
        engine.nameGroupTopics(OwnTopics.NAMES);
    }

    @Override
    public ProtocolService open(ProtocolContext context) {
        Settings settings = context.settings();
        RocketMqOptions options = new RocketMqOptions(
                settings.maxMessageBytes(),
                settings.handshakeTimeout(),
                settings.maxLoginBytes(),
                settings.advertise(),
                settings.number(ADVERTISE_PORT),
                reached -> context.detours().addressFor(PORT.name(), reached),
                context.tls());
        RocketMqProtocol rocketMq = new RocketMqProtocol(context.engine(), context.gate(), options);
        GrpcProtocol grpc = new GrpcProtocol(rocketMq.server, context.workers().apply("grpc"));
        return new ProtocolService() {
            @Override
            public Protocol protocolFor(Listener listener) {
                return listener.equals(GRPC_PORT) ? grpc : rocketMq;
            }

            @Override
            public boolean announceHandover() {
                boolean hasGrpcClients = grpc.announceHandover();
                return rocketMq.announceHandover() || hasGrpcClients;
            }

            @Override
            public void close() {
                grpc.close();
            }
        };
    }
}
