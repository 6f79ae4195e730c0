package dev.braidmq.bench.amqp;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;

/** Publishes with confirms, keeping a bounded number unconfirmed. One thread publishes; a nack fails the run. */
public final class Publisher {
    private static final int WINDOW = 2000;

    private final Channel channel;
    private final Semaphore window = new Semaphore(WINDOW);
    private final ConcurrentNavigableMap<Long, Long> startNanosByTag = new ConcurrentSkipListMap<>();
    private volatile boolean refused;

    public Publisher(Connection connection) throws IOException {
        this(connection, nanos -> {});
    }

    /** Tells {@code confirmNanos}, on the connection's thread, how long each confirm took. */
    public Publisher(Connection connection, LongConsumer confirmNanos) throws IOException {
        channel = connection.createChannel();
        channel.confirmSelect();
        channel.addConfirmListener(
                (tag, multiple) -> {
                    long now = System.nanoTime();
                    Map<Long, Long> confirmed = startNanosByTag.subMap(multiple ? 0 : tag, true, tag, true);
                    int count = confirmed.size();
                    confirmed.values().forEach(start -> confirmNanos.accept(now - start));
                    confirmed.clear();
                    window.release(count);
                },
                (tag, multiple) -> refused = true);
    }

    public void declare(String queue) throws IOException {
        channel.queueDeclare(queue, true, false, false, Map.of("x-queue-type", "quorum"));
    }

    public void send(String queue, byte[] body) throws IOException, InterruptedException {
        send("", queue, MessageProperties.MINIMAL_PERSISTENT_BASIC, body, System.nanoTime());
    }

    /** Times the confirm from when the message was meant to leave, so that a wait for the window counts too. */
    public void send(String exchange, String key, AMQP.BasicProperties properties, byte[] body, long startNanos)
            throws IOException, InterruptedException {
        acquire(1);
        startNanosByTag.put(channel.getNextPublishSeqNo(), startNanos);
        channel.basicPublish(exchange, key, properties, body);
    }

    public void awaitConfirms() throws IOException, InterruptedException {
        acquire(WINDOW);
        window.release(WINDOW);
    }

    private void acquire(int permits) throws IOException, InterruptedException {
        for (int seconds = 0; !window.tryAcquire(permits, 1, TimeUnit.SECONDS); seconds++) {
            if (refused) {
                throw new IOException("the broker refused a message");
            }
            if (!channel.isOpen() || seconds == 60) {
                throw new IOException("confirms have stopped; is the disk full?", channel.getCloseReason());
            }
        }
    }
}
