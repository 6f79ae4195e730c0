package dev.braidmq.admin;

import dev.braidmq.admin.cluster.ClusterControl;
import dev.braidmq.admin.node.LocalNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.broker.protocol.Listener;
import dev.braidmq.broker.protocol.ProtocolContext;
import dev.braidmq.broker.protocol.ProtocolDescriptor;
import dev.braidmq.broker.protocol.ProtocolService;
import dev.braidmq.broker.protocol.StartupTask;
import dev.braidmq.net.http.HttpProtocol;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Describes the HTTP port to the broker: both APIs, the health checks, the metrics and the console. */
public final class AdminDescriptor implements ProtocolDescriptor {
    public static final Listener HTTPS = Listener.tls(
                    "https", 15671, "The same over TLS, served when --tls-cert is set.")
            .forOperators();

    private static final Listener PORT = Listener.plain(
                    "http", 15672, "The port of the HTTP API and the health checks.")
            .forOperators();

    private final @Nullable ClusterControl cluster;

    /** Makes it for a single node. */
    public AdminDescriptor() {
        this(null);
    }

    public AdminDescriptor(@Nullable ClusterControl cluster) {
        this.cluster = cluster;
    }

    @Override
    public String name() {
        return "http";
    }

    @Override
    public String label() {
        return "HTTP";
    }

    @Override
    public List<Listener> listeners() {
        return List.of(PORT, HTTPS);
    }

    @Override
    public StartupTask prepare(Settings settings) throws StartupException {
        Path file = settings.definitions();
        return file == null ? engine -> {} : new StartupDefinitions(file);
    }

    @Override
    public ProtocolService open(ProtocolContext context) {
        AdminContext broker = new AdminContext(
                context.engine(),
                context.gate(),
                context.loop(),
                context.workers().apply("admin"),
                context.protocols(),
                context.addresses(),
                context.isReady(),
                context.settings().maxMessageBytes());
        LocalNode node = new LocalNode(
                () -> Optional.of(context.engine()),
                cluster,
                context.addresses(),
                context.clients(),
                context.tls(),
                context.isReady());
        HttpProtocol http = context.http(new AdminService(broker, node), HTTPS);
        return listener -> listener.equals(HTTPS) ? http.overTls() : http;
    }
}
