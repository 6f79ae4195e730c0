package dev.braidmq.compat.cluster;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** RabbitMQ's Java client, with confirms, on a fanout exchange with two quorum queues. */
final class AmqpClients implements Clients {
    private static final String EXCHANGE = "amq.fanout";
    private static final String LIVE = "live";
    private static final String KEPT = "kept";

    interface Publish {
        void on(Channel channel, byte[] body) throws IOException;
    }

    @Override
    public Protocol protocol() {
        return Protocol.AMQP;
    }

    @Override
    public void prepare(Node node) throws IOException, TimeoutException {
        try (Connection connection = connect(node)) {
            Channel channel = connection.createChannel();
            for (String queue : List.of(LIVE, KEPT)) {
                channel.queueDeclare(queue, true, false, false, Map.of("x-queue-type", "quorum"));
                channel.queueBind(queue, EXCHANGE, "");
            }
        }
    }

    @Override
    public Sender sender(Node node) throws IOException, TimeoutException {
        return confirming(
                node,
                (channel, body) ->
                        channel.basicPublish(EXCHANGE, "", MessageProperties.MINIMAL_PERSISTENT_BASIC, body));
    }

    @Override
    public Resource consume(List<Node> nodes, Consumer<String> names) {
        return resubscribing(
                "AMQP consumer",
                () -> subscribe(nodes.get(ThreadLocalRandom.current().nextInt(nodes.size())), names));
    }

    @Override
    public List<String> kept(Node node) throws Exception {
        return drain(node, KEPT);
    }

    static Sender confirming(Node node, Publish publish) throws IOException, TimeoutException {
        Channel channel = connect(node).createChannel();
        channel.confirmSelect();
        Send send = body -> {
            publish.on(channel, body);
            if (!channel.waitForConfirms(TIMEOUT_MILLIS) || !channel.isOpen()) {
                throw new IOException("not confirmed");
            }
        };
        return new Sender(send, () -> abort(channel));
    }

    static Resource resubscribing(String name, Worker.Connect<Channel> subscribe) {
        return new Worker<>(
                name,
                subscribe,
                channel -> {
                    if (!channel.isOpen()) {
                        throw channel.getCloseReason();
                    }
                },
                AmqpClients::abort);
    }

    static List<String> drain(Node node, String queue) throws Exception {
        List<String> names = Collections.synchronizedList(new ArrayList<>());
        try (Connection connection = connect(node)) {
            Channel channel = connection.createChannel();
            long count = channel.messageCount(queue);
            channel.basicConsume(queue, true, (tag, message) -> names.add(Bodies.nameOf(message.getBody())), tag -> {});
            Waiting.until("the " + count + " messages of " + queue + " on " + node, () -> names.size() >= count);
        }
        return List.copyOf(names);
    }

    private static Channel subscribe(Node node, Consumer<String> names) throws IOException, TimeoutException {
        Channel channel = connect(node).createChannel();
        channel.basicQos(100);
        channel.basicConsume(
                LIVE,
                (tag, message) -> {
                    names.accept(Bodies.nameOf(message.getBody()));
                    channel.basicAck(message.getEnvelope().getDeliveryTag(), false);
                },
                tag -> {});
        return channel;
    }

    static Connection connect(Node node) throws IOException, TimeoutException {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost("127.0.0.1");
        factory.setPort(node.amqpPort);
        factory.setAutomaticRecoveryEnabled(false);
        factory.setChannelRpcTimeout(6 * TIMEOUT_MILLIS);
        return factory.newConnection();
    }

    private static void abort(Channel channel) {
        channel.getConnection().abort(100);
    }
}
