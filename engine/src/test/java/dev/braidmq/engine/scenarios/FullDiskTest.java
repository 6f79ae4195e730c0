package dev.braidmq.engine.scenarios;

import static dev.braidmq.engine.rig.TestBroker.BODY_BYTES;
import static dev.braidmq.engine.rig.TestBroker.RECLAIM_MILLIS;
import static dev.braidmq.engine.rig.TestBroker.SEGMENT_BYTES;
import static dev.braidmq.engine.rig.TestBroker.ids;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.store.disk.DiskFullException;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A disk that is full or slow holds publishers back, and nobody else. */
class FullDiskTest {
    private static final long WATERMARK_BYTES = 10L * SEGMENT_BYTES;

    private final SimulatedDisk disk = new SimulatedDisk(1);

    @Test
    void blocksPublishersBelowTheWatermarkAndSaysWhy() throws IOException {
        TestBroker broker = brokerWithBacklog(WATERMARK_BYTES);

        disk.fill(WATERMARK_BYTES + SEGMENT_BYTES);
        broker.run(200);
        assertThat(broker.engine().admit(Admission.Work.PUBLISH).refuses()).isFalse();

        disk.fill(WATERMARK_BYTES - 1);
        broker.run(200);
        assertThat(broker.engine().admit(Admission.Work.PUBLISH).refuses()).isTrue();
        assertThat(broker.engine().admit(Admission.Work.OTHER).waits()).isFalse();
        assertThat(broker.engine().problems())
                .singleElement()
                .asString()
                .contains("low on disk space", "--disk-free-min");

        disk.free();
        broker.run(200);
        assertThat(broker.engine().admit(Admission.Work.PUBLISH).refuses()).isFalse();
        assertThat(broker.engine().problems()).isEmpty();
    }

    @Test
    void servesConsumersOnAFullDiskAndResumesWhenAnOperatorFreesSpace() throws IOException {
        TestBroker broker = brokerWithBacklog(0);
        disk.setHook((step, name) -> disk.fill(0));
        broker.publish("jobs", 2000, 2010);
        broker.run(200);
        assertThat(broker.engine().admit(Admission.Work.PUBLISH).refuses()).isTrue();
        assertThat(broker.engine().problems()).isNotEmpty();

        assertThat(broker.drain("jobs").ids).isEqualTo(ids(0, 2010));
        broker.commit();
        broker.run(RECLAIM_MILLIS);
        assertThat(broker.engine().admit(Admission.Work.PUBLISH).refuses()).isTrue();

        disk.setHook((step, name) -> {});
        disk.free();
        broker.run(200);
        assertThat(broker.engine().admit(Admission.Work.PUBLISH).refuses()).isFalse();
        broker.publish("jobs", 2010, 3000);
        broker.cutPowerAndStart();
        assertThat(broker.drain("jobs").ids).isEqualTo(ids(2010, 3000));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2 * SEGMENT_BYTES})
    void consumersAloneFreeADiskThatTheBacklogFilled(int freeMinBytes) throws IOException {
        disk.setCapacity(30L * SEGMENT_BYTES);
        TestBroker broker = new TestBroker(disk, TestBroker.options(freeMinBytes, SEGMENT_BYTES, 100));
        broker.declare("jobs");

        for (int round = 0; round < 3; round++) {
            int count = 0;
            for (; !broker.engine().admit(Admission.Work.PUBLISH).refuses(); count += 20) {
                broker.publish("jobs", count, count + 20);
                broker.run(count % 500 == 0 ? 100 : 0);
            }
            broker.run(RECLAIM_MILLIS);

            assertThat(broker.drain("jobs").ids).hasSizeGreaterThan(1000).isEqualTo(ids(0, count));
            broker.run(RECLAIM_MILLIS);
            assertThat(broker.engine().admit(Admission.Work.PUBLISH).refuses()).isFalse();
        }
    }

    @Test
    void restartsOnAFullDiskHoweverOften() throws IOException {
        TestBroker broker = brokerWithBacklog(0);
        disk.setHook((step, name) -> disk.fill(0));
        for (int restart = 0; restart < 60; restart++) {
            broker.cutPowerAndStart();
            broker.run(200);
        }
        broker.declare("x".repeat(SimulatedDisk.SECTOR_BYTES));
        long address = broker.engine().flush();
        broker.run(3000);
        assertThat(broker.engine().committedAddress())
                .as("with no reserve left")
                .isLessThan(address);

        disk.setHook((step, name) -> {});
        disk.free();
        broker.run(2000);

        assertThat(broker.engine().committedAddress()).isGreaterThanOrEqualTo(address);
        assertThat(broker.drain("jobs").ids).isEqualTo(ids(0, 2000));
    }

    @Test
    void aCheckpointThatFindsNoSpaceLeavesNothingBehind() throws IOException {
        TestBroker broker = brokerWithBacklog(0);
        broker.run(RECLAIM_MILLIS);
        List<String> indexFiles = FileKind.INDEX.among(disk.names());
        disk.setHook((step, name) -> {
            if (step == SimulatedDisk.Step.WRITE && name.contains(".ckp")) {
                throw new DiskFullException(name, null);
            }
        });

        broker.publish("jobs", 2000, 2150);
        broker.run(30_000);

        assertThat(FileKind.INDEX.among(disk.names())).isEqualTo(indexFiles);
    }

    @Test
    void aStalledDiskSlowsPublishersAndRejectsNothing() throws IOException {
        TestBroker broker = brokerWithBacklog(0);
        long committed = broker.engine().committedAddress();
        broker.node().scheduler.sync.setSpeed(0);
        int count = 2000;
        for (int millis = 0; millis < 300; millis++) {
            if (!broker.engine().admit(Admission.Work.FINISH_PUBLISH).waits()) {
                broker.publish("", "jobs", TestMessage.of(count++, BODY_BYTES));
            }
            broker.run(1);
        }

        assertThat((count - 2000) * BODY_BYTES).isBetween(BODY_BYTES, SEGMENT_BYTES / 4);
        assertThat(broker.engine().committedAddress()).isEqualTo(committed);
        assertThat(broker.engine().admit(Admission.Work.OTHER).waits()).isFalse();
        assertThat(broker.engine().problems()).isEmpty();

        broker.node().scheduler.sync.setSpeed(1);
        broker.commit();
        assertThat(broker.engine().admit(Admission.Work.FINISH_PUBLISH).waits()).isFalse();
        broker.cutPowerAndStart();
        assertThat(broker.drain("jobs").ids).isEqualTo(ids(0, count));
    }

    private TestBroker brokerWithBacklog(long freeMinBytes) throws IOException {
        TestBroker broker = new TestBroker(disk, TestBroker.options(freeMinBytes, SEGMENT_BYTES, 100));
        broker.declare("jobs");
        broker.publish("jobs", 0, 2000);
        return broker;
    }
}
