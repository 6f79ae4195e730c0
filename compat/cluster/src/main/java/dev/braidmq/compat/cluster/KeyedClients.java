package dev.braidmq.compat.cluster;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * RabbitMQ's Java client on two queues that drop repeats. One is ordered by key, and has a consumer at each node. Those take
 * some time for a message, and give some back, which then back off.
 */
final class KeyedClients implements Clients {
    private static final String EXCHANGE = "keyed";
    private static final String LIVE = "keyed-live";
    private static final String KEPT = "keyed-kept";
    private static final long HANDLING_NANOS = 5_000_000;

    private final History history;

    KeyedClients(History history) {
        this.history = history;
    }

    @Override
    public Protocol protocol() {
        return Protocol.KEYED;
    }

    @Override
    public void prepare(Node node) throws IOException, TimeoutException {
        Map<String, Object> kept = Map.of("x-dedup-window", 86_400_000);
        Map<String, Object> live = new HashMap<>(kept);
        live.putAll(Map.of("x-order-by", "routing-key", "x-delayed-retry-type", "all", "x-delayed-retry-min", 50));
        try (Connection connection = AmqpClients.connect(node)) {
            Channel channel = connection.createChannel();
            channel.exchangeDeclare(EXCHANGE, "fanout", true);
            for (String queue : List.of(LIVE, KEPT)) {
                channel.queueDeclare(queue, true, false, false, queue.equals(LIVE) ? live : kept);
                channel.queueBind(queue, EXCHANGE, "");
            }
        }
    }

    @Override
    public Sender sender(Node node) throws IOException, TimeoutException {
        return AmqpClients.confirming(node, (channel, body) -> {
            String name = Bodies.nameOf(body);
            AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                    .deliveryMode(2)
                    .messageId(name)
                    .build();
            channel.basicPublish(EXCHANGE, Numbered.parse(name).orElseThrow().key(), properties, body);
        });
    }

    /** A name is reported when its message is about to be acknowledged. */
    @Override
    public Resource consume(List<Node> nodes, Consumer<String> names) {
        List<Resource> consumers = new ArrayList<>();
        for (Node node : nodes) {
            consumers.add(AmqpClients.resubscribing("KEYED consumer at " + node, () -> subscribe(node, names)));
        }
        return () -> {
            for (Resource consumer : consumers) {
                consumer.close();
            }
        };
    }

    @Override
    public List<String> kept(Node node) throws Exception {
        return AmqpClients.drain(node, KEPT);
    }

    private Channel subscribe(Node node, Consumer<String> names) throws IOException, TimeoutException {
        long sinceNanos = history.nowNanos();
        Channel channel = AmqpClients.connect(node).createChannel();
        channel.basicQos(10);
        channel.basicConsume(LIVE, (tag, message) -> handle(channel, message, sinceNanos, names), tag -> {});
        return channel;
    }

    private void handle(Channel channel, Delivery message, long sinceNanos, Consumer<String> names) throws IOException {
        String name = Bodies.nameOf(message.getBody());
        history.leased(name, sinceNanos);
        LockSupport.parkNanos(HANDLING_NANOS);
        if (ThreadLocalRandom.current().nextInt(10) == 0) {
            channel.basicNack(message.getEnvelope().getDeliveryTag(), false, true);
        } else {
            names.accept(name);
            channel.basicAck(message.getEnvelope().getDeliveryTag(), false);
        }
    }
}
