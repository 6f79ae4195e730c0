package dev.braidmq.engine.scenarios;

import static dev.braidmq.engine.rig.TestBroker.RECLAIM_MILLIS;
import static dev.braidmq.engine.rig.TestBroker.SEGMENT_BYTES;
import static dev.braidmq.engine.rig.TestBroker.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.Backup;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.store.disk.DiskFile;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.DamageException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A backup is the broker at one moment, however long the copying takes and whatever happens meanwhile. */
class BackupTest {
    private static final Node.Options OPTIONS = TestBroker.options(10L * SEGMENT_BYTES, SEGMENT_BYTES, 100);

    private final TestBroker broker = new TestBroker(new SimulatedDisk(1), OPTIONS);

    BackupTest() throws IOException {
        broker.declare("q");
    }

    /** The delays catch the store before its first checkpoint, and before, within and after a pass of reclamation. */
    @ParameterizedTest
    @ValueSource(longs = {0, 10_100, 20_100, 20_400, RECLAIM_MILLIS})
    void itsFilesOutlastTheMessagesThatTheyHold(long delayMillis) throws IOException {
        broker.publish("q", 0, delayMillis == 0 ? 10 : 1500);
        broker.drain("q");
        broker.publish("q", 0, delayMillis == 0 ? 10 : 2500);
        broker.run(delayMillis);
        broker.publish("", "q", TestMessage.of(9999, 10_000));
        List<Integer> expected = new ArrayList<>(ids(0, delayMillis == 0 ? 10 : 2500));
        expected.add(9999);
        Backup backup = begin().join();

        for (int round = 0; round < 2; round++) {
            broker.drain("q");
            broker.publish("q", 3000, 4000);
            broker.run(RECLAIM_MILLIS);
        }
        SimulatedDisk copy = copy(backup, backup.sizes().size());
        backup.close();

        assertThat(new TestBroker(copy, OPTIONS).drain("q").ids).isEqualTo(expected);
        broker.drain("q");
        broker.run(RECLAIM_MILLIS);
        assertThat(broker.disk.usedBytes()).as("space comes back").isLessThan(11L * SEGMENT_BYTES);
    }

    @Test
    void aCopyThatLacksItsLastFilesDoesNotOpen() throws IOException {
        broker.publish("q", 0, 300);
        broker.run(RECLAIM_MILLIS);
        Backup backup = begin().join();

        for (int count = 1; count < backup.sizes().size(); count++) {
            SimulatedDisk copy = copy(backup, count);
            assertThatThrownBy(() -> new TestBroker(copy, OPTIONS)).isInstanceOf(DamageException.class);
        }
    }

    @Test
    void oneRunsAtATimeAndGivesWayWhenSpaceRunsLow() {
        Backup backup = begin().join();
        assertThatThrownBy(begin()::join).hasMessageContaining("another backup is running");

        broker.disk.fill(SEGMENT_BYTES);
        broker.run(200);

        assertThatThrownBy(() -> backup.read("format", 0, 1)).hasMessageContaining("low on space");
        assertThatThrownBy(begin()::join).hasMessageContaining("low on space");
        broker.disk.free();
        broker.run(200);
        assertThat(begin().join().sizes()).containsKey("format");
    }

    private CompletableFuture<Backup> begin() {
        CompletableFuture<Backup> backup = broker.engine().backUp(Actor.BROKER);
        broker.run(0);
        assertThat(backup).isDone();
        return backup;
    }

    private static SimulatedDisk copy(Backup backup, int fileCount) throws IOException {
        SimulatedDisk copy = new SimulatedDisk(2);
        for (String name : List.copyOf(backup.sizes().keySet()).subList(0, fileCount)) {
            try (DiskFile file = copy.create(name)) {
                file.write(backup.read(name, 0, Math.toIntExact(backup.sizes().get(name))), 0);
            }
        }
        return copy;
    }
}
