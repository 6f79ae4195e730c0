package dev.braidmq.engine.scenarios;

import static dev.braidmq.engine.rig.TestBroker.RECLAIM_MILLIS;
import static dev.braidmq.engine.rig.TestBroker.SEGMENT_BYTES;
import static dev.braidmq.engine.rig.TestBroker.SMALL;
import static dev.braidmq.engine.rig.TestBroker.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.recovery.DataInspector;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.StoreOptions;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a crash leaves behind never stops a start, and never costs more than the unfinished write. */
class RecoveryTest {
    private final TestBroker broker = new TestBroker();

    RecoveryTest() throws IOException {
        broker.declare("jobs");
    }

    @Test
    void appendsRightAfterTheLastRecordOfAPreallocatedFile() throws IOException {
        broker.publish("jobs", 0, 2000);
        broker.drain("jobs");
        broker.run(RECLAIM_MILLIS);
        broker.publish("jobs", 0, 150);
        String newest = newest(FileKind.SEGMENT);
        long recordBytes = broker.engine().committedAddress() - FileKind.number(newest);
        assertThat(broker.disk.sizeBytes(newest)).as("a recycled file").isGreaterThan(recordBytes + 10_000);

        broker.cutPowerAndStart();
        broker.publish("jobs", 150, 160);
        broker.cutPowerAndStart();

        assertThat(broker.drain("jobs").ids).isEqualTo(ids(0, 160));
    }

    @Test
    void dropsOnlyTheTornBatchWhereverItEnds() throws IOException {
        broker.publish("jobs", 0, 10);
        String segment = newest(FileKind.SEGMENT);
        int soundBytes = broker.disk.contents(segment).length;
        broker.publish("jobs", 10, 11);
        byte[] whole = broker.disk.contents(segment);

        for (int length = soundBytes; length < whole.length; length += 7) {
            SimulatedDisk torn = broker.disk.copy();
            torn.overwrite(segment, Arrays.copyOf(whole, length));
            TestBroker restarted = new TestBroker(torn, SMALL);
            restarted.publish("jobs", 11, 12);
            restarted.cutPowerAndStart();

            assertThat(restarted.drain("jobs").ids).containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11);
        }
    }

    @ParameterizedTest
    @EnumSource(value = FileKind.class, names = "IDENTITY", mode = EnumSource.Mode.EXCLUDE)
    void startsWithAnEmptyNewestFile(FileKind kind) throws IOException {
        broker.publish("jobs", 0, 1000);
        broker.disk.kill();
        long end = broker.engine().committedAddress();
        String name = switch (kind) {
            case SEGMENT -> kind.fileName(end);
            case PACK -> kind.fileName(0, FileKind.number(newest(FileKind.SEGMENT)));
            case PAGES -> kind.fileName(1);
            default -> kind.fileName(FileKind.number(newest(kind)) + 1);
        };
        broker.disk.overwrite(name, new byte[0]);

        broker.start();
        broker.publish("jobs", 1000, 2000);
        broker.cutPowerAndStart();

        assertThat(broker.drain("jobs").ids).isEqualTo(ids(0, 2000));
        assertThat(broker.engine().problems()).isEmpty();
    }

    @Test
    void startsAfreshWithNothingButAnEmptyIdentityFile() throws IOException {
        SimulatedDisk disk = new SimulatedDisk(1);
        disk.overwrite(FileKind.IDENTITY.fileName(), new byte[0]);

        assertThat(new TestBroker(disk, SMALL).engine().vhosts().names()).containsExactly("/");
    }

    @Test
    void readsOnlyTheCheckpointAndWhatFollowsIt() throws IOException {
        broker.publish("jobs", 0, 20_000);
        broker.run(RECLAIM_MILLIS);
        long checkpointAddress = broker.engine().committedAddress();
        broker.publish("jobs", 20_000, 20_050);
        long newBytes = broker.engine().committedAddress() - checkpointAddress;
        long checkpointBytes = broker.disk.sizeBytes(newest(FileKind.CHECKPOINT));
        broker.disk.cutPower();
        long before = broker.disk.bytesRead();

        Node recovered = new Node(broker.disk, SMALL, 1, Node.START_MILLIS);

        // The rest of a preallocated segment is searched too, and the unvouched end is read again to be rewritten.
        assertThat(broker.disk.bytesRead() - before).isLessThan(checkpointBytes + 2 * newBytes + SEGMENT_BYTES);
        assertThat(checkpointBytes).isLessThan(20_000);
        recovered.engine.start();
        assertThat(recovered.openSession().queues().check("jobs").messages()).isEqualTo(20_050);
    }

    @Test
    void aLargeCheckpointIsNeverInMemoryWhole() throws IOException {
        for (int i = 0; i < 600; i++) {
            // The first record is larger than the window through which the file is read.
            broker.declare("q" + i, Map.of("note", new Value.Chars("n".repeat(i == 0 ? 300_000 : 5500))));
        }
        broker.run(RECLAIM_MILLIS);

        broker.cutPowerAndStart();

        assertThat(broker.count("q0")).isZero();
        assertThat(broker.count("q599")).isZero();
        broker.stop();
        assertThat(new DataInspector(broker.disk, finding -> {}).isSound()).isTrue();
        assertThat(broker.disk.sizeBytes(newest(FileKind.CHECKPOINT))).isGreaterThan(3 << 20);
        assertThat(broker.disk.largestReadBytes()).isLessThanOrEqualTo(1 << 20);
    }

    @Test
    void anErrorInsideACommandCommitsNoneOfIt() throws IOException {
        Bytes key = Bytes.of("list");
        Error error = new InternalError("halfway");
        Keys keys = broker.session().keys();
        keys.run(false, () -> keys.lists().push(key, Side.RIGHT, new byte[1]));
        broker.commit();

        assertThatThrownBy(() -> keys.run(false, () -> {
                    keys.lists().pop(key, Side.LEFT, 1);
                    throw error;
                }))
                .isSameAs(error);
        broker.node().run(1000);

        assertThat(broker.node().failure()).isSameAs(error);
        broker.cutPowerAndStart();
        Keys recovered = broker.session().keys();
        assertThat(recovered.run(false, () -> recovered.lists().size(key))).isEqualTo(1);
    }

    @Test
    void fiftyThousandQueuesShareAFewFiles() throws IOException {
        TestBroker large = new TestBroker(new SimulatedDisk(1), TestBroker.options(0, 4 << 20, 20_000));
        for (int queue = 0; queue < 50_000; queue++) {
            large.declare("q" + queue);
            for (int id = 4 * queue; id < 4 * queue + 4; id++) {
                large.publish("", "q" + queue, TestMessage.of(id, 10));
            }
        }
        large.commit();

        large.cutPowerAndStart();

        assertThat(large.disk.names()).hasSizeLessThan(50);
        assertThat(large.disk.openFiles()).isEqualTo(1);
        for (int queue = 0; queue < 50_000; queue += 499) {
            assertThat(large.drain("q" + queue).ids).isEqualTo(ids(4 * queue, 4 * queue + 4));
        }
    }

    @Test
    void asyncDurabilityLosesNothingOlderThanASecond() throws IOException {
        Node.Options async = new Node.Options(new StoreOptions(false, 0, SEGMENT_BYTES, 100), 2048, false);
        for (int seed = 0; seed < 10; seed++) {
            TestBroker quick = new TestBroker(new SimulatedDisk(seed), async);
            quick.declare("jobs");
            quick.publish("jobs", 0, 10);
            quick.run(1000);

            quick.cutPowerAndStart();

            assertThat(quick.drain("jobs").ids).isEqualTo(ids(0, 10));
        }
    }

    private String newest(FileKind kind) {
        List<String> names = kind.among(broker.disk.names());
        return names.get(names.size() - 1);
    }
}
