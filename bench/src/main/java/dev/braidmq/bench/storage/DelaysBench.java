package dev.braidmq.bench.storage;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import dev.braidmq.bench.amqp.Publisher;
import dev.braidmq.bench.amqp.Receiver;
import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import dev.braidmq.bench.harness.Samples;
import dev.braidmq.bench.harness.Workspace;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Publishes delayed messages, kills the broker while all are pending, times a few short delays on the restarted and
 * idle broker, and then takes delivery of the rest.
 *
 * <p>A body holds its number and its due time, counted from just before the publish. The broker counts from a little
 * later, so lateness here includes the trip to the broker and back.
 */
@Command(name = "delays", description = "Measure millions of pending delays on a 256 MB heap.")
public final class DelaysBench implements Callable<Integer> {
    private static final String EXCHANGE = "delayed";
    private static final String BULK = "bulk";
    private static final String TIMED = "timed";
    private static final String DISTANT = "distant";
    private static final int TIMED_COUNT = 200;
    private static final int DISTANT_COUNT = 1000;
    private static final int BODY_BYTES = 100;

    @Mixin
    private Workspace workspace = new Workspace();

    @Option(names = "--count", description = "Pending delays. The targets are set for the default.")
    private int count = 5_000_000;

    @Option(
            names = "--horizon",
            description = "Seconds from the first publish until the first falls due. Default: 30 + count / 25,000.")
    private @Nullable Integer horizonSeconds;

    private final Report report = new Report();
    private final Random random = new Random(1);

    @Override
    public Integer call() throws Exception {
        long horizonMillis = 1000L * (horizonSeconds != null ? horizonSeconds : 30 + count / 25_000);
        System.out.printf(Locale.ROOT, "%,d delays, the first due in %d s%n", count, horizonMillis / 1000);
        try (Folder folder = workspace.newFolder()) {
            long firstDueMillis;
            try (BrokerProcess broker = BrokerProcess.braid(folder, BrokerProcess.SMALL_HEAP);
                    Connection connection = broker.connect()) {
                firstDueMillis = System.currentTimeMillis() + horizonMillis;
                publishAll(connection, firstDueMillis);
                report.peakRss("with all pending", broker.peakRssBytes());
            }
            long start = System.nanoTime();
            try (BrokerProcess broker = BrokerProcess.braid(folder, BrokerProcess.SMALL_HEAP);
                    Connection connection = broker.connect()) {
                report.note("restart after a kill -9", (System.nanoTime() - start) / 1e9, "s");
                receiveAll(connection, firstDueMillis);
                report.peakRss("from the restart until all had fired", broker.peakRssBytes());
            }
        }
        return report.exitCode();
    }

    private void publishAll(Connection connection, long firstDueMillis) throws IOException, InterruptedException {
        Publisher publisher = new Publisher(connection);
        Channel channel = connection.createChannel();
        channel.exchangeDeclare(EXCHANGE, "x-delayed-message", true, false, Map.of("x-delayed-type", "direct"));
        for (String queue : List.of(BULK, TIMED, DISTANT)) {
            publisher.declare(queue);
            channel.queueBind(queue, EXCHANGE, queue);
        }
        for (int i = 0; i < DISTANT_COUNT; i++) {
            publish(
                    publisher,
                    DISTANT,
                    i,
                    System.currentTimeMillis() + Duration.ofDays(30).toMillis());
        }
        // They fall due in random order, at about 25,000 a second.
        int spreadMillis = 1000 + count / 25;
        long start = System.nanoTime();
        for (int i = 0; i < count; i++) {
            publish(publisher, BULK, i, firstDueMillis + random.nextInt(spreadMillis));
        }
        publisher.awaitConfirms();
        report.note("published", count / ((System.nanoTime() - start) / 1e9), "msg/s");
    }

    private void receiveAll(Connection connection, long firstDueMillis) throws IOException, InterruptedException {
        Arrivals bulk = new Arrivals();
        Receiver receiver = new Receiver(connection, BULK, 1000, bulk);
        timeShortDelays(connection);
        long waitMillis = firstDueMillis - System.currentTimeMillis();
        if (waitMillis < 0) {
            throw new IOException("delays fell due before the idle broker had been measured; raise --horizon");
        }
        receiver.tryAwait(count, Duration.ofMillis(waitMillis).plusMinutes(1));
        report.exactly("distinct messages delivered after the restart", bulk.numbers.cardinality(), count);
        report.exactly("delivered early", bulk.early, 0);
        report.exactly("30-day delays that fired", connection.createChannel().messageCount(DISTANT), 0);
        report.note("greatest lateness while the rest fired", (double) bulk.maxLateMillis, "ms");
    }

    private void timeShortDelays(Connection connection) throws IOException, InterruptedException {
        Arrivals timed = new Arrivals();
        DoubleStream.Builder lateMillis = DoubleStream.builder();
        Receiver receiver = new Receiver(connection, TIMED, 1000, body -> {
            lateMillis.add((double) Arrivals.lateMillis(body));
            return timed.accept(body);
        });
        Publisher publisher = new Publisher(connection);
        // One message makes the trip first and is left out, as it pays for loading classes at both ends.
        publish(publisher, TIMED, TIMED_COUNT, System.currentTimeMillis() + 100);
        receiver.await(1);
        for (int i = 0; i < TIMED_COUNT; i++) {
            publish(publisher, TIMED, i, System.currentTimeMillis() + 1000 + random.nextInt(5000));
            publisher.awaitConfirms();
        }
        receiver.await(1 + TIMED_COUNT);
        Samples samples = new Samples(lateMillis.build().skip(1));
        report.note("median lateness on the idle broker", samples.median(), "ms");
        report.atMost("greatest lateness on the idle broker, of " + TIMED_COUNT, samples.max(), 50, "ms");
        report.exactly("of those, delivered early", timed.early, 0);
    }

    private static void publish(Publisher publisher, String queue, int number, long dueMillis)
            throws IOException, InterruptedException {
        byte[] body = ByteBuffer.allocate(BODY_BYTES)
                .putLong(dueMillis)
                .putInt(number)
                .array();
        AMQP.BasicProperties properties = MessageProperties.MINIMAL_PERSISTENT_BASIC
                .builder()
                .headers(Map.of("x-delay", dueMillis - System.currentTimeMillis()))
                .build();
        publisher.send(EXCHANGE, queue, properties, body, System.nanoTime());
    }

    private static final class Arrivals implements Receiver.Handler {
        final BitSet numbers = new BitSet();
        long early;
        long maxLateMillis;

        static long lateMillis(ByteBuffer body) {
            return System.currentTimeMillis() - body.getLong(0);
        }

        @Override
        public boolean accept(ByteBuffer body) {
            long lateMillis = lateMillis(body);
            early += lateMillis < 0 ? 1 : 0;
            maxLateMillis = Math.max(maxLateMillis, lateMillis);
            numbers.set(body.getInt(Long.BYTES));
            return true;
        }
    }
}
