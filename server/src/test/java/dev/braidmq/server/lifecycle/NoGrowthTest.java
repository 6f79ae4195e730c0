package dev.braidmq.server.lifecycle;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Footprint;
import dev.braidmq.server.fixture.WithServer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.Socket;
import org.junit.jupiter.api.Test;

/** Clients that come and go, and queues that sit idle, must cost nothing that adds up. */
class NoGrowthTest extends WithServer {
    private static final int VISITS = 300;

    @Test
    void workersThatSubscribeAndLeaveLeaveNothingBehind() throws Exception {
        client.queue("q");
        visit(10);
        long objects = Footprint.liveBrokerObjects();
        long written = Footprint.loggedBytes(broker.dataDir());

        visit(VISITS);

        assertThat(Footprint.loggedBytes(broker.dataDir()) - written).isLessThan(VISITS);
        eventually(() -> assertThat(Footprint.liveBrokerObjects() - objects).isLessThan(VISITS / 3));
    }

    @Test
    void redisWorkersThatWaitAndLeaveLeaveNothingBehind() throws Exception {
        visitRedis(10);
        long objects = Footprint.liveBrokerObjects();
        long written = Footprint.loggedBytes(broker.dataDir());

        visitRedis(VISITS);

        assertThat(Footprint.loggedBytes(broker.dataDir()) - written).isLessThan(VISITS);
        eventually(() -> assertThat(Footprint.liveBrokerObjects() - objects).isLessThan(VISITS / 3));
    }

    @Test
    void queueTakesNoFileAndNoThreadOfItsOwn() throws Exception {
        int threads = ManagementFactory.getThreadMXBean().getThreadCount();
        int files = Footprint.files(broker.dataDir()).size();

        for (var name : numbers(0, 5000)) {
            channel.queueDeclareNoWait(name, true, false, false, null);
            channel.basicPublish("", name, PERSISTENT, bytes(name));
        }
        client.fill("0", "last");

        assertThat(ManagementFactory.getThreadMXBean().getThreadCount()).isLessThan(threads + 20);
        assertThat(Footprint.files(broker.dataDir())).hasSizeLessThan(files + 20);
        restart();
        assertThat(client.drain("4999")).containsExactly("4999");
    }

    /** Each leaves while it watches one key and waits for another. */
    private void visitRedis(int times) throws IOException {
        for (var name : numbers(0, times)) {
            try (var worker = new Socket()) {
                worker.connect(broker.address("redis"));
                worker.getOutputStream().write(bytes("WATCH w" + name + "\r\nBLPOP q" + name + " 3600\r\n"));
                assertThat(worker.getInputStream().readNBytes(5)).isEqualTo(bytes("+OK\r\n"));
            }
        }
    }

    private void visit(int times) throws IOException {
        for (int i = 0; i < times; i++) {
            try (var worker = broker.rawClient()) {
                worker.consume("q", false);
            }
        }
        eventually(() -> assertThat(channel.consumerCount("q")).isZero());
    }
}
