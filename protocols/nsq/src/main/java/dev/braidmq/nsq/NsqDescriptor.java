package dev.braidmq.nsq;

import dev.braidmq.broker.config.Setting;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.protocol.EngineSetup;
import dev.braidmq.broker.protocol.Listener;
import dev.braidmq.broker.protocol.ProtocolContext;
import dev.braidmq.broker.protocol.ProtocolDescriptor;
import dev.braidmq.broker.protocol.ProtocolService;
import java.util.List;

/** Describes NSQ to the broker: its TCP protocol, and the HTTP APIs of nsqd and nsqlookupd. */
public final class NsqDescriptor implements ProtocolDescriptor {
    private static final Listener TCP = Listener.plain("nsq", 4150, "The port of NSQ's TCP protocol.");
    private static final Listener HTTP = Listener.plain("nsq-http", 4151, "The port of nsqd's HTTP API.");
    private static final Listener LOOKUP = Listener.plain("nsq-lookup", 4161, "The port of nsqlookupd's HTTP API.");
    private static final Setting MAX_MESSAGE_SIZE = Setting.size(
            "nsq-max-message-size", "1MiB", 1, 16L << 20, "The largest body that NSQ clients may publish.");

    @Override
    public String name() {
        return "nsq";
    }

    @Override
    public String label() {
        return "NSQ";
    }

    @Override
    public List<Listener> listeners() {
        return List.of(TCP, HTTP, LOOKUP);
    }

    @Override
    public List<Setting> settings() {
        return List.of(MAX_MESSAGE_SIZE);
    }

    @Override
    public void configure(EngineSetup engine, Settings settings) {
        engine.addDialect(new NsqDialect());
    }

    @Override
    public ProtocolService open(ProtocolContext context) {
        Settings settings = context.settings();
        NsqOptions options = new NsqOptions(
                Math.min(settings.number(MAX_MESSAGE_SIZE), settings.maxMessageBytes()),
                settings.handshakeTimeout(),
                settings.maxLoginBytes(),
                settings.advertise(),
                context.tls());
        NsqProtocol nsq = new NsqProtocol(context.engine(), context.gate(), options);
        return listener -> {
            if (listener.name().equals(HTTP.name())) {
                return context.http(nsq.nsqdApi(context.port(TCP)));
            } else if (listener.name().equals(LOOKUP.name())) {
                return context.http(nsq.lookupApi(context.port(TCP), context.port(HTTP)));
            }
            return nsq;
        };
    }
}
