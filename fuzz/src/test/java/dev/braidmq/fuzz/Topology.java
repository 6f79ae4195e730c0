package dev.braidmq.fuzz;

import static dev.braidmq.fuzz.Client.CHANNEL;

import dev.braidmq.amqp.wire.Methods;
import dev.braidmq.amqp.wire.Properties;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** One of each kind of queue and exchange, for inputs to start from. */
final class Topology {
    static final String QUEUES = "plain ranked quorum stream";
    static final String EXCHANGES = "all later";

    private static final int DURABLE = 2;
    private static final int MODE_AND_PRIORITY = 0x1800;

    private Topology() {}

    static void declare(Client client) {
        Value deadLetters = new Value.Chars("amq.fanout");
        exchange(client, "all", "topic", Map.of());
        exchange(client, "later", "x-delayed-message", Map.of("x-delayed-type", new Value.Chars("topic")));
        queue(client, "plain", Map.of());
        queue(client, "ranked", Map.of("x-max-priority", new Value.Whole(2), "x-dead-letter-exchange", deadLetters));
        queue(
                client,
                "quorum",
                Map.of("x-queue-type", new Value.Chars("quorum"), "x-dead-letter-exchange", deadLetters));
        queue(client, "stream", Map.of("x-queue-type", new Value.Chars("stream")));
        bind(client, Methods.QUEUE_BIND, "plain", "amq.fanout");
        bind(client, Methods.EXCHANGE_BIND, "all", "later");
    }

    static void queue(Client client, String name, Map<String, Value> arguments) {
        client.about(CHANNEL, Methods.QUEUE_DECLARE, name)
                .octet(DURABLE)
                .table(new TreeMap<>(arguments))
                .end();
        bind(client, Methods.QUEUE_BIND, name, "all");
    }

    /** Publishes a persistent message, which is delayed if the exchange is one that delays. */
    static void publish(Client client, String exchange, String key, int bodyBytes) {
        Map<String, Value> headers = Map.of("x-delay", new Value.Whole(600_000));
        client.about(CHANNEL, Methods.BASIC_PUBLISH, exchange)
                .shortString(key)
                .octet(0)
                .end();
        client.content(CHANNEL, properties(2, 1).withHeaders(Set.of(), headers).bytes(), bodyBytes);
    }

    static void get(Client client, String queue) {
        client.about(CHANNEL, Methods.BASIC_GET, queue).octet(0).end();
    }

    static Properties properties(int deliveryMode, int priority) {
        return Properties.stored(
                ByteBuffer.allocate(4).putInt(0, MODE_AND_PRIORITY << 16 | deliveryMode << 8 | priority));
    }

    private static void exchange(Client client, String name, String type, Map<String, Value> arguments) {
        client.about(CHANNEL, Methods.EXCHANGE_DECLARE, name)
                .shortString(type)
                .octet(DURABLE)
                .table(arguments)
                .end();
    }

    private static void bind(Client client, int method, String destination, String source) {
        client.about(CHANNEL, method, destination)
                .shortString(source)
                .shortString("#")
                .octet(0)
                .table(Map.of())
                .end();
    }
}
