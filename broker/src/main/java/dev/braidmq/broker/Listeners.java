package dev.braidmq.broker;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.broker.protocol.Listener;
import dev.braidmq.net.ConnectionLimit;
import dev.braidmq.net.Network;
import dev.braidmq.net.Protocol;
import dev.braidmq.net.Tls;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the ports that the settings ask for. */
public final class Listeners {
    private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);
    private static final int RESERVED_DESCRIPTORS = 96;

    /** The operators' port has a limit of its own, so that health checks get through when the other is reached. */
    private static final int MAX_OPERATOR_CONNECTIONS = 256;

    private final List<Listener> all;
    private final Settings settings;
    private final Network network;
    private final @Nullable Tls tls;
    private final int maxClients;
    private final ConnectionLimit clients;
    private final ConnectionLimit operators;
    private volatile Map<String, InetSocketAddress> addresses = Map.of();

    /** Reads the TLS files, so that a mistake in them shows before the data folder is touched. */
    Listeners(List<Listener> all, Settings settings, Network network, Executor tlsHandshakes, Renewals renewals)
            throws StartupException {
        this.all = all;
        this.settings = settings;
        this.network = network;
        Path certificate = settings.tlsCert();
        Path key = settings.tlsKey();
        try {
            this.tls = certificate == null || key == null
                    ? null
                    : Tls.read(certificate, key, settings.tlsKeyPassword(), settings.tlsClientCa(), tlsHandshakes);
        } catch (IOException e) {
            throw new StartupException("cannot set up TLS: " + e.getMessage(), e);
        }
        if (tls != null) {
            renewals.watch(tls.files());
        }
        // An eighth more of each limit may be connections that are being refused, and the sum stays below the whole.
        // A client that is forwarded takes a second socket.
        long descriptors = descriptorsForSockets() / (settings.cluster() == null ? 1 : 2);
        this.maxClients = (int) Math.min(settings.maxConnections(), descriptors * 3 / 4);
        this.clients = new ConnectionLimit(maxClients);
        this.operators = new ConnectionLimit((int) Math.min(MAX_OPERATOR_CONNECTIONS, descriptors / 16));
        if (maxClients < settings.maxConnections()) {
            LOG.warn(
                    "Serving at most {} connections, for lack of file descriptors; raise ulimit -n for more",
                    maxClients);
        }
    }

    public @Nullable Tls tls() {
        return tls;
    }

    /** Returns those of the listeners that are on, by name. Any thread may ask. */
    public Map<String, InetSocketAddress> addresses() {
        return addresses;
    }

    public ConnectionLimit clients() {
        return clients;
    }

    public int maxClients() {
        return maxClients;
    }

    public ConnectionLimit limitOf(String name) {
        boolean isForOperators = all.stream()
                .anyMatch(
                        listener -> listener.isForOperators() && listener.name().equals(name));
        return isForOperators ? operators : clients;
    }

    /** Clients must never take the descriptors that the store needs, since failing to open a file stops the broker. */
    private static long descriptorsForSockets() {
        return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? Math.max(
                        16, unix.getMaxFileDescriptorCount() - unix.getOpenFileDescriptorCount() - RESERVED_DESCRIPTORS)
                : Integer.MAX_VALUE;
    }

    /** Opens a listener, unless it is off. */
    public void listen(Listener listener, @Nullable Tls secured, Protocol protocol) throws StartupException {
        String name = listener.name();
        OptionalInt port = settings.port(name);
        if (port.isEmpty()) {
            return;
        }
        InetSocketAddress address = new InetSocketAddress(settings.bind(), port.getAsInt());
        try {
            InetSocketAddress bound = network.listen(address, secured, limitOf(name), protocol);
            Map<String, InetSocketAddress> more = new LinkedHashMap<>(addresses);
            more.put(name, bound);
            addresses = Collections.unmodifiableMap(more);
        } catch (IOException e) {
            String reason = String.valueOf(e.getMessage());
            String otherPort = "pass --" + name + "-port N or --" + name + "-port off";
            if (settings.isPortOptional(name)) {
                LOG.warn("Not serving {} on port {} ({}); {}", name, address.getPort(), reason, otherPort);
                return;
            } else if (reason.contains("in use")) {
                throw new StartupException("port " + address.getPort() + " is in use; " + otherPort, e);
            }
            throw new StartupException(
                    "cannot listen on " + Network.show(address) + " (" + reason + "); pass --bind with an address of"
                            + " this machine, or " + otherPort,
                    e);
        }
    }
}
