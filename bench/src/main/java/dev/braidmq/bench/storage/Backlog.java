package dev.braidmq.bench.storage;

import com.rabbitmq.client.Connection;
import dev.braidmq.bench.amqp.Publisher;
import dev.braidmq.bench.amqp.Receiver;
import dev.braidmq.bench.harness.Bodies;
import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import dev.braidmq.bench.harness.Samples;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;

/** One long queue of numbered messages, through its life: filled, recovered after a kill -9, and drained. */
final class Backlog {
    private static final String QUEUE = "backlog";
    private static final int STRAGGLERS = 40;
    private static final int SMALL_FOLDER_MB = 512;
    private static final int RECLAIM_SECONDS = 60;

    private final Folder folder;
    private final long count;
    private final Report report;

    Backlog(Folder folder, long count, Report report) {
        if (count < STRAGGLERS) {
            throw new IllegalArgumentException("a backlog of " + count + " is too small; raise --count");
        }
        this.folder = folder;
        this.count = count;
        this.report = report;
    }

    void fillAndKill(boolean reported) throws Exception {
        System.out.printf(Locale.ROOT, "%nA backlog of %,d messages%n", count);
        try (BrokerProcess broker = start();
                Connection connection = broker.connect()) {
            Publisher publisher = new Publisher(connection);
            publisher.declare(QUEUE);
            Bodies bodies = new Bodies();
            double[] rates = new double[10];
            for (int tenth = 0; tenth < rates.length; tenth++) {
                long from = count * tenth / 10;
                long to = count * (tenth + 1) / 10;
                long start = System.nanoTime();
                for (long number = from; number < to; number++) {
                    publisher.send(QUEUE, bodies.numbered(number));
                }
                publisher.awaitConfirms();
                rates[tenth] = (to - from) / secondsSince(start);
                if (reported) {
                    report.note("published, tenth " + (tenth + 1), rates[tenth], "msg/s");
                }
            }
            if (reported) {
                report.atMost("last tenth slower than the first by", 100 * (1 - rates[9] / rates[0]), 20, "%");
                report.peakRss("while filling", broker.peakRssBytes());
            }
        }
    }

    /** The time runs from starting the launcher. The message is not acknowledged, so the backlog stays whole. */
    void restartAndKill() throws Exception {
        long start = System.nanoTime();
        try (BrokerProcess broker = start();
                Connection connection = broker.connect()) {
            new Receiver(connection, QUEUE, 1, body -> false).await(1);
            report.atMost("first delivery after a kill -9", secondsSince(start), 5, "s");
            report.exactly("messages recovered", 1 + connection.createChannel().messageCount(QUEUE), count);
        }
    }

    /** Acknowledges all but the stragglers, which lie evenly through the backlog. */
    void drain(boolean cold, boolean reclaim) throws Exception {
        try (BrokerProcess broker = start()) {
            try (Connection connection = broker.connect()) {
                report.note("data folder when full", folder.dataBytes() / 1e6, "MB");
                if (cold) {
                    drainCold(broker, connection);
                } else {
                    consume(connection);
                }
                if (reclaim) {
                    awaitSmallFolder();
                }
            }
            checkStragglers(broker);
            report.peakRss("while draining", broker.peakRssBytes());
        }
    }

    private void drainCold(BrokerProcess broker, Connection connection) throws Exception {
        Callable<?> pause = () -> {
            Thread.sleep(5000);
            return null;
        };
        // The first pass only warms up the new JVM.
        ConfirmProbe.during(broker, pause);
        report.note(
                "p99 confirm at 1,000 msg/s, before the drain",
                ConfirmProbe.during(broker, pause).p99(),
                "ms");
        folder.evictFromPageCache();
        Samples millis = ConfirmProbe.during(broker, () -> {
            consume(connection);
            return null;
        });
        report.under("p99 confirm at 1,000 msg/s, while it drains cold", millis.p99(), 20, "ms");
        report.note("slowest of those confirms", millis.max(), "ms");
    }

    private void consume(Connection connection) throws IOException, InterruptedException {
        AtomicLong next = new AtomicLong();
        AtomicLong misplaced = new AtomicLong();
        long start = System.nanoTime();
        new Receiver(connection, QUEUE, 1000 + STRAGGLERS, body -> {
                    long number = body.getLong();
                    misplaced.addAndGet(number == next.getAndIncrement() ? 0 : 1);
                    return !isStraggler(number);
                })
                .await(count);
        report.note("drained", count / secondsSince(start), "msg/s");
        report.exactly("messages out of order", misplaced.get(), 0);
    }

    private void awaitSmallFolder() throws IOException, InterruptedException {
        long start = System.nanoTime();
        double megabytes = folder.dataBytes() / 1e6;
        while (megabytes >= SMALL_FOLDER_MB && secondsSince(start) < 2 * RECLAIM_SECONDS) {
            Thread.sleep(250);
            megabytes = folder.dataBytes() / 1e6;
        }
        report.under("data folder with 40 messages unacknowledged", megabytes, SMALL_FOLDER_MB, "MB");
        report.atMost("time from the last ack to that size", secondsSince(start), RECLAIM_SECONDS, "s");
    }

    /** A small folder means nothing if the stragglers went with the rest. */
    private void checkStragglers(BrokerProcess broker) throws Exception {
        Bodies bodies = new Bodies();
        AtomicLong intact = new AtomicLong();
        try (Connection connection = broker.connect()) {
            new Receiver(connection, QUEUE, STRAGGLERS, body -> {
                        long number = body.getLong(0);
                        boolean same = isStraggler(number) && body.equals(ByteBuffer.wrap(bodies.numbered(number)));
                        intact.addAndGet(same ? 1 : 0);
                        return false;
                    })
                    .await(STRAGGLERS);
        }
        report.exactly("unacknowledged messages that came back intact", intact.get(), STRAGGLERS);
    }

    private boolean isStraggler(long number) {
        long gap = count / STRAGGLERS;
        return number % gap == gap / 2 && number / gap < STRAGGLERS;
    }

    private BrokerProcess start() throws IOException, InterruptedException {
        return BrokerProcess.braid(folder, BrokerProcess.SMALL_HEAP);
    }

    private static double secondsSince(long startNanos) {
        return (System.nanoTime() - startNanos) / 1e9;
    }
}
