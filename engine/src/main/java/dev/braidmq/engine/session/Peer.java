package dev.braidmq.engine.session;

import dev.braidmq.engine.value.Value;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The client at the other end of a session.
 *
 * @param protocol the name in its protocol's descriptor
 * @param remote the client's address, as {@code host:port}
 * @param local the address that it reached, likewise
 * @param properties what it says of itself. Tools show {@code connection_name} and {@code product}.
 * @param socket says how its socket is doing at the moment of asking
 */
public record Peer(
        String protocol,
        String remote,
        String local,
        boolean tls,
        Map<String, Value> properties,
        Supplier<SocketStatus> socket) {
    /** Returns the connection's name, in RabbitMQ's form. */
    public String name() {
        return remote + " -> " + local;
    }
}
