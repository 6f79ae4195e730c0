package dev.braidmq.engine.pop;

import static dev.braidmq.engine.rig.TestBroker.RECLAIM_MILLIS;
import static dev.braidmq.engine.rig.TestBroker.ids;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.recovery.DataInspector;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.runtime.HeapPlan;
import dev.braidmq.engine.session.Session;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** POP loses no message to damage, to a full disk or to a full memory budget. */
class PopFaultsTest extends WithPops {
    private static final int MANY = 1500;

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false"})
    void damagedPagesOfLeasesLoseNoMessage(boolean inOrder, boolean salvages) throws IOException {
        readsInOrder = inOrder;
        for (int id = 0; id < MANY; id++) {
            send(TOPIC, 0, "fifo" + id, id, 0);
        }
        assertThat(popAll(ask -> ask.invisibleMillis = HOUR)).hasSize(MANY);
        broker.stop();
        for (String name : FileKind.PAGES.among(broker.disk.names())) {
            for (int quarter = 1; quarter < 4; quarter++) {
                flip(name, (FileHeader.BYTES + broker.disk.contents(name).length) * quarter / 4);
            }
        }
        startAgain(salvages);
        assertThat(lag()).isEqualTo(MANY);

        skip(HOUR);
        List<Integer> all = new ArrayList<>();
        for (int round = 0; round < 4; round++) {
            all.addAll(drain());
            broker.run(10_000);
        }

        assertThat(all.stream().sorted()).isEqualTo(ids(0, MANY));
        broker.run(2 * RECLAIM_MILLIS);
        assertThat(broker.engine().problems()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void aDamagedMessageIsPassedOverUnlessThereIsAnOrderAndCanBeGivenUp(boolean inOrder, boolean salvages)
            throws IOException {
        readsInOrder = inOrder;
        send(0, 3);
        pop(2);
        broker.run(RECLAIM_MILLIS);
        broker.stop();
        String body = ISO_8859_1.decode(TestMessage.of(1, 40).body()).toString();
        for (String name : broker.disk.names()) {
            int position = new String(broker.disk.contents(name), ISO_8859_1).indexOf(body);
            if (position >= 0) {
                flip(name, position);
            }
        }
        startAgain(salvages);
        skip(HOUR);

        assertThat(drain()).isEqualTo(inOrder && !salvages ? List.of(0) : List.of(0, 2));
        if (!salvages) {
            broker.run(2000);
            assertThat(broker.giveUp(broker.engine().damage().all().get(0))).isOne();
            assertThat(drain()).isEqualTo(inOrder ? List.of(2) : List.of());
        }
        assertThat(lag()).isZero();
    }

    @Test
    void inTheReserveConsumersThatAcknowledgeNothingDoNotGoThroughTheBacklog() throws IOException {
        start(TestBroker.options(16L * TestBroker.SEGMENT_BYTES, TestBroker.SEGMENT_BYTES, 100));
        send(0, MANY);
        broker.run(RECLAIM_MILLIS);
        broker.disk.fill(5L * TestBroker.SEGMENT_BYTES);
        broker.run(200);

        assertThat(popAll(ask -> ask.count = 10).size()).isBetween(256, 270);

        skip(MINUTE);
        assertThat(drain()).hasSize(MANY);
    }

    @Test
    void waitingPollsTakeFromTheirSessionsShareOfMemoryAndGiveItBack() throws IOException {
        start(TestBroker.SMALL.withHeap(HeapPlan.of(16L << 20)));
        send(0, 1);
        pop(1);
        long before = broker.engine().memoryUse().usedBytes();
        Session greedy = broker.node().openSession();

        assertThatThrownBy(() -> {
                    for (int i = 0; i < 100_000; i++) {
                        assertThat(poll(ask -> ask.session = greedy)).isNotDone();
                    }
                })
                .hasMessageContaining("no memory for another pop");
        greedy.close();

        send(1, 3);
        acknowledgeAll(pop(ask -> ask.renewFor = "client"));
        assertThat(broker.engine().memoryUse().usedBytes()).isEqualTo(before);
    }

    private void startAgain(boolean salvages) throws IOException {
        if (salvages) {
            SimulatedDisk copy = new SimulatedDisk(2);
            DataInspector inspector = new DataInspector(broker.disk, finding -> {});
            assertThat(inspector.isSound()).isFalse();
            inspector.copyTo(copy);
            broker = new TestBroker(copy, TestBroker.SMALL);
        } else {
            broker.start();
        }
    }

    private void flip(String name, int position) {
        byte[] bytes = broker.disk.contents(name);
        bytes[position] ^= 1;
        broker.disk.overwrite(name, bytes);
    }
}
