package dev.braidmq.server.lifecycle;

import static dev.braidmq.server.fixture.Messages.PERSISTENT;
import static dev.braidmq.server.fixture.Messages.bytes;
import static dev.braidmq.server.fixture.Messages.numbers;
import static dev.braidmq.server.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.server.fixture.WithClient;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

/** Clients that come and go, and queues that sit idle, must cost nothing that adds up. */
class NoGrowthTest extends WithClient {
    private static final int VISITS = 300;

    @Test
    void workersThatSubscribeAndLeaveLeaveNothingBehind() throws Exception {
        client.queue("q");
        visit(10);
        long objects = liveBrokerObjects();
        long written = nonZeroBytesOnDisk();

        visit(VISITS);

        assertThat(nonZeroBytesOnDisk() - written).isLessThan(VISITS);
        eventually(() -> assertThat(liveBrokerObjects() - objects).isLessThan(VISITS / 3));
    }

    @Test
    void queueTakesNoFileAndNoThreadOfItsOwn() throws Exception {
        int threads = ManagementFactory.getThreadMXBean().getThreadCount();
        int files = files().size();

        for (var name : numbers(0, 5000)) {
            channel.queueDeclareNoWait(name, true, false, false, null);
            channel.basicPublish("", name, PERSISTENT, bytes(name));
        }
        client.fill("0", "last");

        assertThat(ManagementFactory.getThreadMXBean().getThreadCount()).isLessThan(threads + 20);
        assertThat(files()).hasSizeLessThan(files + 20);
        restart();
        assertThat(client.drain("4999")).containsExactly("4999");
    }

    private void visit(int times) throws IOException {
        for (int i = 0; i < times; i++) {
            try (var worker = broker.rawClient()) {
                worker.consume("q", false);
            }
        }
        eventually(() -> assertThat(channel.consumerCount("q")).isZero());
    }

    private List<Path> files() throws IOException {
        try (var paths = Files.walk(broker.dataDir())) {
            return paths.filter(Files::isRegularFile).toList();
        }
    }

    /** Files are allocated ahead of their use, so their sizes would hide what is written. */
    private long nonZeroBytesOnDisk() throws IOException {
        long count = 0;
        for (var file : files()) {
            for (byte next : Files.readAllBytes(file)) {
                count += next == 0 ? 0 : 1;
            }
        }
        return count;
    }

    /** Counts the reachable instances of the broker's own classes, as jcmd GC.class_histogram does. */
    private static long liveBrokerObjects() throws Exception {
        var histogram = (String) ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "gcClassHistogram",
                        new Object[] {new String[0]},
                        new String[] {String[].class.getName()});
        return histogram
                .lines()
                .filter(line -> line.contains(" dev.braidmq.") && !line.contains(".fixture."))
                .mapToLong(line -> Long.parseLong(line.strip().split(" +", -1)[1]))
                .sum();
    }
}
