package dev.braidmq.bench.keys;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.function.IntUnaryOperator;

/** A queue of messages with a random id and a key in a header. A body starts with that key and its number within it. */
final class KeyedQueue {
    static final String KEY = "header:k";

    private static final int CONFIRM_EVERY = 5000;
    private static final long CONFIRM_MILLIS = 120_000;

    private final Channel channel;
    private final String name;

    KeyedQueue(Connection connection, String name, Map<String, Object> arguments) throws IOException {
        this.channel = connection.createChannel();
        this.name = name;
        channel.confirmSelect();
        channel.queueDeclare(name, true, false, false, arguments);
    }

    String name() {
        return name;
    }

    /** Publishes messages, each with the key below {@code keys} that its place gives, and waits until they are stored. */
    void fill(int count, int keys, int bodyBytes, IntUnaryOperator keyAt)
            throws IOException, InterruptedException, TimeoutException {
        int[] sent = new int[keys];
        ByteBuffer body = ByteBuffer.allocate(bodyBytes);
        for (int place = 0; place < count; place++) {
            int key = keyAt.applyAsInt(place);
            body.putInt(0, key).putInt(Integer.BYTES, sent[key]++);
            channel.basicPublish("", name, propertiesOf(key, place), body.array());
            if (place % CONFIRM_EVERY == CONFIRM_EVERY - 1) {
                channel.waitForConfirmsOrDie(CONFIRM_MILLIS);
            }
        }
        channel.waitForConfirmsOrDie(CONFIRM_MILLIS);
    }

    long readyCount() throws IOException {
        return channel.messageCount(name);
    }

    void delete() throws IOException, TimeoutException {
        channel.queueDelete(name);
        channel.close();
    }

    /** An odd factor scatters the ids as random ones are, repeats none, and costs the load next to nothing. */
    private static AMQP.BasicProperties propertiesOf(int key, int place) {
        return new AMQP.BasicProperties.Builder()
                .deliveryMode(2)
                .messageId(new UUID(place * 0x9E3779B97F4A7C15L, place * 0xC2B2AE3D27D4EB4FL).toString())
                .headers(Map.of("k", "key-" + key))
                .build();
    }
}
