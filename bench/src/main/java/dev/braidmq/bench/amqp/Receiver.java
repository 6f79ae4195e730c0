package dev.braidmq.bench.amqp;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.Envelope;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Consumes a queue on a channel of its own, and lets another thread wait for a number of deliveries. */
public final class Receiver {
    /** Called on one thread at a time. Returns whether to acknowledge the message. */
    public interface Handler {
        boolean accept(ByteBuffer body) throws IOException;
    }

    private final Channel channel;
    private final AtomicLong received = new AtomicLong();

    public Receiver(Connection connection, String queue, int prefetch, Handler handler) throws IOException {
        channel = connection.createChannel();
        channel.basicQos(prefetch);
        channel.basicConsume(queue, new DefaultConsumer(channel) {
            @Override
            public void handleDelivery(String tag, Envelope envelope, AMQP.BasicProperties properties, byte[] body)
                    throws IOException {
                if (handler.accept(ByteBuffer.wrap(body))) {
                    channel.basicAck(envelope.getDeliveryTag(), false);
                }
                received.incrementAndGet();
            }
        });
    }

    /** Waits for this many deliveries in all. What the handler did for them is then visible to the caller. */
    public void await(long count) throws IOException, InterruptedException {
        if (!tryAwait(count, Duration.ofMinutes(1))) {
            throw new IOException("deliveries stopped at " + received + " of " + count);
        }
    }

    /** Returns false if nothing arrives for as long as the patience lasts. */
    public boolean tryAwait(long count, Duration patience) throws IOException, InterruptedException {
        long seen = -1;
        long deadline = 0;
        for (long now = received.get(); now < count; now = received.get()) {
            if (!channel.isOpen()) {
                throw new IOException("the channel closed after " + now + " deliveries", channel.getCloseReason());
            }
            if (now != seen) {
                seen = now;
                deadline = System.nanoTime() + patience.toNanos();
            } else if (System.nanoTime() > deadline) {
                return false;
            }
            Thread.sleep(10);
        }
        return true;
    }
}
