package dev.braidmq.bench.keys;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.braidmq.bench.amqp.Receiver;
import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Report;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** How far more consumers help an ordered queue whose handlers are slow. Each has a channel and a thread of its own. */
record SlowHandlers(BrokerProcess broker, Report report, int bodyBytes, int prefetch) {
    private static final int KEYS = 1000;
    private static final int HANDLER_MILLIS = 10;

    private static final double TARGET_SHARE = 50.0 / 64;

    void measure(int consumers, int seconds) throws Exception {
        System.out.printf(Locale.ROOT, "%n%,d keys, and handlers that take %d ms%n", KEYS, HANDLER_MILLIS);
        double one = rateOf(1, seconds);
        double many = rateOf(consumers, seconds);
        report.atLeast(consumers + " consumers against one", many / one, TARGET_SHARE * consumers, "times");
    }

    private double rateOf(int consumers, int seconds) throws Exception {
        int count = consumers * seconds * (1000 / HANDLER_MILLIS);
        ConnectionFactory factory = new ConnectionFactory();
        factory.setUri(broker.uri());
        factory.setAutomaticRecoveryEnabled(false);
        ExecutorService threads = Executors.newFixedThreadPool(consumers);
        try (Connection connection = factory.newConnection(threads)) {
            KeyedQueue queue = new KeyedQueue(connection, "slow", Map.of("x-order-by", KeyedQueue.KEY));
            Random random = new Random(1);
            queue.fill(count, KEYS, bodyBytes, place -> random.nextInt(KEYS));
            KeyOrder order = new KeyOrder(KEYS);
            CountDownLatch left = new CountDownLatch(count);
            long start = System.nanoTime();
            for (int i = 0; i < consumers; i++) {
                new Receiver(connection, queue.name(), prefetch, body -> {
                    handle(order, body.getInt(), body.getInt());
                    left.countDown();
                    return true;
                });
            }
            if (!left.await(60 + 20L * seconds, TimeUnit.SECONDS)) {
                throw new IOException(left.getCount() + " of " + count + " messages were not handled in time");
            }
            double rate = count * 1e9 / (System.nanoTime() - start);
            report.note("handled by " + consumers, rate, "msg/s");
            report.exactly("messages out of order, or beside another of their key", order.faults(), 0);
            queue.delete();
            return rate;
        } finally {
            threads.shutdown();
        }
    }

    private static void handle(KeyOrder order, int key, int number) throws IOException {
        order.begin(key, number);
        try {
            Thread.sleep(HANDLER_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw (IOException) new InterruptedIOException().initCause(e);
        }
        order.end(key, number);
    }
}
