package dev.braidmq.nsq;

import dev.braidmq.broker.config.Setting;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.protocol.EngineSetup;
import dev.braidmq.broker.protocol.Listener;
import dev.braidmq.broker.protocol.ProtocolContext;
import dev.braidmq.broker.protocol.ProtocolDescriptor;
import dev.braidmq.broker.protocol.ProtocolService;
import dev.braidmq.net.http.HttpProtocol;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Describes NSQ to the broker: its TCP protocol, and the HTTP APIs of nsqd and nsqlookupd. */
public final class NsqDescriptor implements ProtocolDescriptor {
    private static final Listener TCP = Listener.plain("nsq", 4150, "The port of NSQ's TCP protocol.");
    private static final Listener HTTP = Listener.plain("nsq-http", 4151, "The port of nsqd's HTTP API.");
    private static final Listener LOOKUP = Listener.plain("nsq-lookup", 4161, "The port of nsqlookupd's HTTP API.");
    private static final Listener HTTPS =
            Listener.tls("nsq-https", 4152, "The port of nsqd's HTTP API over TLS, served when --tls-cert is set.");
    private static final Listener LOOKUP_HTTPS = Listener.tls(
            "nsq-lookup-https", 4162, "The port of nsqlookupd's HTTP API over TLS, served when --tls-cert is set.");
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
        return List.of(TCP, HTTP, HTTPS, LOOKUP, LOOKUP_HTTPS);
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
        Map<Listener, HttpProtocol> apis = new HashMap<>();
        return listener -> {
            if (listener.equals(TCP)) {
                return nsq;
            }
            // An API is made only now, since it names the ports that have been opened before its own.
            HttpProtocol api = apis.computeIfAbsent(
                    listener.equals(HTTP) || listener.equals(HTTPS) ? HTTPS : LOOKUP_HTTPS,
                    https -> context.http(
                            https.equals(HTTPS)
                                    ? nsq.nsqdApi(context.port(TCP))
                                    : nsq.lookupApi(context.port(TCP), context.port(HTTP)),
                            https));
            return listener.port().isTlsPort() ? api.overTls() : api;
        };
    }
}
