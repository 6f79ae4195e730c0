package dev.braidmq.bench.soak;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import dev.braidmq.bench.amqp.Publisher;
import dev.braidmq.bench.harness.BrokerProcess;
import java.io.IOException;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** RabbitMQ's Java client, on a quorum queue with confirms. */
final class Amqp implements Protocol {
    static final String QUEUE = "soak-amqp";

    private static final int PREFETCH = 2000;

    private final BrokerProcess broker;

    Amqp(BrokerProcess broker) throws IOException, TimeoutException {
        this.broker = broker;
        try (Connection connection = broker.connect()) {
            new Publisher(connection, nanos -> {}).declare(QUEUE);
        }
    }

    @Override
    public String name() {
        return "AMQP";
    }

    @Override
    public Sender sender(LongConsumer acknowledged) throws IOException, TimeoutException {
        Publisher publisher = new Publisher(broker.connect(), acknowledged);
        return (bodies, dueNanos) -> {
            for (byte[] body : bodies) {
                publisher.send("", QUEUE, MessageProperties.MINIMAL_PERSISTENT_BASIC, body, dueNanos);
            }
        };
    }

    @Override
    public void consume(String consumerName, Consumer<byte[]> handler) throws Exception {
        CompletableFuture<String> ended = new CompletableFuture<>();
        Channel channel = broker.connect().createChannel();
        channel.addShutdownListener(ended::completeExceptionally);
        channel.basicQos(PREFETCH);
        channel.basicConsume(
                QUEUE,
                false,
                consumerName,
                (tag, delivery) -> {
                    handler.accept(delivery.getBody());
                    channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
                },
                ended::complete);
        throw new IOException("the broker cancelled the consumer " + ended.get());
    }

    @Override
    public void takeAndDie(Consumer<byte[]> handler) throws Exception {
        CompletableFuture<Socket> opened = new CompletableFuture<>();
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost("127.0.0.1");
        factory.setPort(broker.address("amqp").getPort());
        factory.setAutomaticRecoveryEnabled(false);
        factory.setSocketConfigurator(opened::complete);
        Channel channel = factory.newConnection().createChannel();
        try (Socket socket = opened.get()) {
            socket.setSoLinger(true, 0);
            channel.basicQos(DYING_MESSAGES);
            channel.basicConsume(QUEUE, false, (tag, delivery) -> handler.accept(delivery.getBody()), tag -> {});
            Thread.sleep(DYING_MILLIS);
        }
    }

    @Override
    public void visit(long number) throws IOException, TimeoutException {
        try (Connection connection = broker.connect()) {
            Channel channel = connection.createChannel();
            String exclusive = channel.queueDeclare().getQueue();
            channel.queueBind(exclusive, "amq.topic", "visit." + number);
            channel.basicConsume(exclusive, true, (tag, delivery) -> {}, tag -> {});
        }
    }
}
