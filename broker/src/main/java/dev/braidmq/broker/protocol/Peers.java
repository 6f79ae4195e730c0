package dev.braidmq.broker.protocol;

import dev.braidmq.engine.session.Peer;
import dev.braidmq.engine.session.SocketStatus;
import dev.braidmq.engine.stats.Flow;
import dev.braidmq.engine.value.Value;
import dev.braidmq.net.ByteMeter;
import dev.braidmq.net.Connection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Describes a connection's client to the engine, which knows no sockets. */
public final class Peers {
    private Peers() {}

    public static Peer of(String protocol, Connection connection, Map<String, Value> properties) {
        return of(protocol, connection, properties, null);
    }

    public static Peer of(
            String protocol,
            Connection connection,
            Map<String, Value> properties,
            SocketStatus.@Nullable Negotiated negotiated) {
        return new Peer(
                protocol,
                connection.peer(),
                connection.local(),
                connection.hasTls(),
                properties,
                () -> new SocketStatus(
                        count(connection.received()),
                        count(connection.outbox().sent()),
                        connection.isBlocked(),
                        negotiated));
    }

    private static Flow.Count count(ByteMeter meter) {
        return new Flow.Count(meter.total(), meter.perSecond(System.nanoTime()));
    }

    /** Returns the name of one of Braid's nodes, in the two parts that RabbitMQ's tools expect. */
    public static String nodeName(String id) {
        return "braid@" + id;
    }
}
