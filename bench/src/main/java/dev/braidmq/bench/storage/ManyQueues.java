package dev.braidmq.bench.storage;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.braidmq.bench.amqp.Publisher;
import dev.braidmq.bench.harness.Bodies;
import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import java.util.Locale;

/** Many short queues on the small heap, before and after a kill -9. */
record ManyQueues(Folder folder, int queues, Report report) {
    private static final int MESSAGES_EACH = 10;

    /** Room for log segments and thread pools, and a hundredth of what one for each of 50,000 queues would add. */
    private static final int MAX_GROWTH = 500;

    void measure() throws Exception {
        System.out.printf(Locale.ROOT, "%n%,d queues of %d messages%n", queues, MESSAGES_EACH);
        try (BrokerProcess broker = BrokerProcess.braid(folder, BrokerProcess.SMALL_HEAP);
                Connection connection = broker.connect()) {
            long threads = broker.threads();
            long openFiles = broker.openFiles();
            long files = folder.dataFileSizes().size();
            fill(connection);
            report.peakRss("while filling", broker.peakRssBytes());
            report.under("threads added", (double) (broker.threads() - threads), MAX_GROWTH, "");
            report.under("open files added", (double) (broker.openFiles() - openFiles), MAX_GROWTH, "");
            report.under("data files added", (double) (folder.dataFileSizes().size() - files), MAX_GROWTH, "");
        }
        try (BrokerProcess broker = BrokerProcess.braid(folder, BrokerProcess.SMALL_HEAP);
                Connection connection = broker.connect()) {
            Channel channel = connection.createChannel();
            long whole = 0;
            for (int i = 0; i < queues; i++) {
                whole += channel.messageCount(name(i)) == MESSAGES_EACH ? 1 : 0;
            }
            report.exactly("queues with all their messages after a kill -9", whole, queues);
            report.peakRss("after that restart", broker.peakRssBytes());
        }
    }

    private void fill(Connection connection) throws Exception {
        Publisher publisher = new Publisher(connection);
        for (int i = 0; i < queues; i++) {
            publisher.declare(name(i));
        }
        Bodies bodies = new Bodies();
        for (long number = 0; number < (long) queues * MESSAGES_EACH; number++) {
            publisher.send(name(number % queues), bodies.numbered(number));
        }
        publisher.awaitConfirms();
    }

    private static String name(long index) {
        return "queue-" + index;
    }
}
