package dev.braidmq.broker.protocol;

import dev.braidmq.broker.config.Settings;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.runtime.EngineLoop;
import dev.braidmq.net.CommitGate;
import dev.braidmq.net.ConnectionLimit;
import dev.braidmq.net.Tls;
import dev.braidmq.net.http.HttpProtocol;
import dev.braidmq.net.http.HttpService;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the broker gives a protocol to serve one engine with. The engine and the gate are for the engine thread.
 *
 * @param loop runs tasks on the engine thread
 * @param tls the broker's certificate, if it has one, for a protocol that starts TLS on its plain port
 * @param workers makes a thread with a name, which runs one task at a time and ends with the engine
 * @param addresses gives the listeners that are open, by name
 * @param clients counts the connections of every listener that is not for operators
 * @param isReady says whether every listener serves
 * @param protocols all that the broker speaks
 * @param cluster gives the nodes of the cluster, or none on a single node
 */
public record ProtocolContext(
        Engine engine,
        CommitGate gate,
        EngineLoop loop,
        Settings settings,
        @Nullable Tls tls,
        Function<String, Executor> workers,
        Supplier<Map<String, InetSocketAddress>> addresses,
        ConnectionLimit clients,
        BooleanSupplier isReady,
        Replicas replicas,
        Protocols protocols,
        Supplier<List<ClusterHost>> cluster,
        Detours detours,
        LogFeed log) {

    /** Returns the port of a listener that comes earlier in the descriptor than the one being opened, or 0 if it is off. */
    public int port(Listener listener) {
        InetSocketAddress address = addresses.get().get(listener.name());
        return address == null ? 0 : address.getPort();
    }

    /** Returns what serves an HTTP API on its plain port, and through {@link HttpProtocol#overTls} on its HTTPS port. */
    public HttpProtocol http(HttpService service, Listener https) {
        return new HttpProtocol(https.guard(service, settings, addresses), gate, settings.handshakeTimeout());
    }
}
