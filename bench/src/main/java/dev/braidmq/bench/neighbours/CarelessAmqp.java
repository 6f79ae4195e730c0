package dev.braidmq.bench.neighbours;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import dev.braidmq.bench.harness.BrokerProcess;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/** An AMQP client that sends as fast as its socket takes it, and waits for no answer until it is told to. */
final class CarelessAmqp implements AutoCloseable {
    static final byte[] SMALL_BODY = {'m'};

    final Connection connection;
    final Channel channel;

    CarelessAmqp(BrokerProcess broker) throws IOException, TimeoutException {
        connection = broker.connect();
        channel = connection.createChannel();
    }

    void declare(String queue) throws IOException {
        channel.queueDeclareNoWait(queue, true, false, false, Map.of());
    }

    void bind(String queue, String exchange, String key, Map<String, Object> arguments) throws IOException {
        channel.queueBindNoWait(queue, exchange, key, arguments);
    }

    void publish(String exchange, String key, byte[] body) throws IOException {
        channel.basicPublish(exchange, key, MessageProperties.MINIMAL_PERSISTENT_BASIC, body);
    }

    void publish(String exchange, byte[] body, Map<String, Object> headers) throws IOException {
        AMQP.BasicProperties properties = MessageProperties.MINIMAL_PERSISTENT_BASIC
                .builder()
                .headers(headers)
                .build();
        channel.basicPublish(exchange, "", properties, body);
    }

    /** Returns once the broker has handled all that was sent. */
    void catchUp() throws IOException {
        channel.exchangeDeclarePassive("amq.direct");
    }

    /** Fails unless a queue has so many messages ready, which shows that the load did what it was meant to. */
    void expect(String queue, long messages) throws IOException {
        long found = channel.messageCount(queue);
        if (found != messages) {
            throw new IOException("queue " + queue + " has " + found + " messages, not " + messages);
        }
    }

    @Override
    public void close() {
        connection.abort();
    }
}
