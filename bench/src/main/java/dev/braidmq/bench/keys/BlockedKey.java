package dev.braidmq.bench.keys;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import dev.braidmq.bench.amqp.Receiver;
import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Report;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** A long backlog of which every tenth message has one key. That key's first message is held until all others are done. */
record BlockedKey(BrokerProcess broker, Report report, int bodyBytes) {
    private static final int PREFETCH = 1000;

    void measure(int count, int keys, int maxBehind) throws Exception {
        System.out.printf(
                Locale.ROOT, "%n%,d messages over %,d keys, a tenth of them on one that is blocked%n", count, keys);
        int blocked = (count + 9) / 10;
        int behind = Math.min(maxBehind, blocked - 1);
        try (Connection connection = broker.connect()) {
            KeyedQueue queue = new KeyedQueue(connection, "blocked", Map.of("x-order-by", KeyedQueue.KEY));
            long start = System.nanoTime();
            queue.fill(count, keys + 1, bodyBytes, place -> place % 10 == 0 ? keys : (place - place / 10 - 1) % keys);
            report.note("published", count / secondsSince(start), "msg/s");

            KeyOrder order = new KeyOrder(keys + 1);
            Channel holder = connection.createChannel();
            GetResponse first = holder.basicGet(queue.name(), false);
            if (first == null || ByteBuffer.wrap(first.getBody()).getInt() != keys) {
                throw new IOException("the queue's first message did not come first");
            }
            order.begin(keys, 0);
            AtomicLong ofBlocked = new AtomicLong();
            start = System.nanoTime();
            Receiver receiver = new Receiver(connection, queue.name(), PREFETCH, body -> {
                int key = body.getInt();
                int number = body.getInt();
                order.begin(key, number);
                order.end(key, number);
                return key != keys || ofBlocked.incrementAndGet() < behind;
            });
            receiver.await(count - blocked);
            report.note("drained past the blocked key", (count - blocked) / secondsSince(start), "msg/s");
            report.exactly("messages of that key delivered meanwhile", ofBlocked.get(), 0);
            report.exactly("messages that wait behind it", queue.readyCount(), blocked - 1L);

            start = System.nanoTime();
            order.end(keys, 0);
            holder.basicAck(first.getEnvelope().getDeliveryTag(), false);
            receiver.await((long) count - blocked + behind);
            report.note("drained that key, one message at a time", behind / secondsSince(start), "msg/s");
            report.exactly("messages out of order", order.faults(), 0);
            report.exactly("messages left", queue.readyCount(), blocked - 1L - behind);
            report.peakRss("while filling and draining", broker.peakRssBytes());
        }
    }

    private static double secondsSince(long startNanos) {
        return (System.nanoTime() - startNanos) / 1e9;
    }
}
