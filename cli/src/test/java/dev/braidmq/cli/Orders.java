package dev.braidmq.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A durable queue behind an exchange, used through the real client. */
final class Orders {
    static final String NAME = "orders";

    private Orders() {}

    /** Declares the topology and returns a channel in confirm mode. */
    static Channel open(Connection connection) throws IOException {
        Channel channel = connection.createChannel();
        channel.exchangeDeclare(NAME, "topic", true);
        channel.queueDeclare(NAME, true, false, false, Map.of());
        channel.queueBind(NAME, NAME, "order.*");
        channel.confirmSelect();
        return channel;
    }

    static void send(Channel channel, String body) throws IOException {
        channel.basicPublish(NAME, "order.new", MessageProperties.PERSISTENT_BASIC, body.getBytes(UTF_8));
    }

    /** Waits for each confirm before the next publish, so that every message is a commit of its own. */
    static void publish(BraidProcess broker, String... bodies) throws Exception {
        try (Connection connection = broker.connect()) {
            Channel channel = open(connection);
            for (String body : bodies) {
                send(channel, body);
                channel.waitForConfirmsOrDie(BraidProcess.PATIENCE.toMillis());
            }
        }
    }

    /** Returns every message in the queue, and leaves them there. */
    static List<String> read(BraidProcess broker) throws IOException, TimeoutException, InterruptedException {
        try (Connection connection = broker.connect()) {
            Channel channel = connection.createChannel();
            long count = channel.messageCount(NAME);
            BlockingQueue<byte[]> deliveries = new LinkedBlockingQueue<>();
            channel.basicConsume(NAME, (tag, delivery) -> deliveries.add(delivery.getBody()), tag -> {});
            List<String> bodies = new ArrayList<>();
            while (bodies.size() < count) {
                byte[] body = deliveries.poll(BraidProcess.PATIENCE.toSeconds(), TimeUnit.SECONDS);
                if (body == null) {
                    throw new TimeoutException("only " + bodies.size() + " of " + count + " messages arrived");
                }
                bodies.add(new String(body, UTF_8));
            }
            return bodies;
        }
    }
}
