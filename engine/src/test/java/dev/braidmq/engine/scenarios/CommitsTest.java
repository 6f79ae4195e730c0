package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.disk.SimulatedDisk.Step;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** When the log is synced, by which thread, and over which blocks. */
class CommitsTest {
    private static final int SEGMENT_BYTES = 1 << 20;
    private static final int ENOUGH_TO_JUDGE = 20;
    private static final String ENGINE = "engine";
    private static final String SYNC = "sync";

    private final List<String> syncingThreads = new ArrayList<>();
    private TestBroker broker;
    private long syncMillis;
    private int nextId;

    @BeforeEach
    void start() throws IOException {
        broker = new TestBroker(new SimulatedDisk(1), TestBroker.options(0, SEGMENT_BYTES, 1000));
        broker.declare("work");
        broker.disk.setHook((step, name) -> {
            if (step == Step.SYNC && name.endsWith(".seg")) {
                syncingThreads.add(broker.node().scheduler.isOnEngineThread() ? ENGINE : SYNC);
                broker.node().jump(syncMillis);
            }
        });
        confirm(ENOUGH_TO_JUDGE);
    }

    @Test
    void anAcknowledgementSharesTheSyncOfTheNextPublish() throws IOException {
        acknowledgeAll();
        assertThat(syncingThreads).isEmpty();

        assertThat(confirm(1)).hasSize(1);

        broker.cutPowerAndStart();
        assertThat(broker.drain("work").ids).containsExactly(ENOUGH_TO_JUDGE);
    }

    @Test
    void anAcknowledgementThatNothingFollowsIsDurableAfterFiveMillis() throws IOException {
        acknowledgeAll();
        broker.run(5);

        broker.cutPowerAndStart();
        assertThat(broker.count("work")).isZero();
    }

    @Test
    void theEngineThreadSyncsOnlyWhatIsSmallAndAwaited() {
        assertThat(confirm(1)).containsExactly(ENGINE);

        syncingThreads.clear();
        broker.publish("work", 100, 101);
        assertThat(syncingThreads).containsExactly(SYNC);

        syncingThreads.clear();
        broker.publish("", "work", TestMessage.of(101, 40 << 10));
        awaitCommit();
        assertThat(syncingThreads).containsOnly(SYNC);
    }

    @Test
    void aSlowDiskHoldsUpTheEngineThreadOnce() {
        confirm(ENOUGH_TO_JUDGE);
        syncMillis = 10;
        assertThat(confirm(1)).containsExactly(ENGINE);
        assertThat(confirm(ENOUGH_TO_JUDGE)).containsOnly(SYNC);

        syncMillis = 0;
        assertThat(confirm(ENOUGH_TO_JUDGE)).startsWith(SYNC).endsWith(ENGINE);
    }

    @Test
    void smallCommitsSeldomGrowTheSegmentAndLargeOnesAreNotPadded() throws IOException {
        Set<Long> sizes = new HashSet<>();
        for (int i = 0; i < 100; i++) {
            confirm(1);
            sizes.add(segmentBytes());
        }
        assertThat(sizes).hasSizeBetween(2, 5);

        broker.publish("work", 1000, 1200);
        assertThat(segmentBytes() - broker.engine().committedAddress()).isBetween(0L, 100L);
    }

    @Test
    void aCommitThatFitsNeedsNoRoomForPadding() throws IOException {
        broker.publish("work", 1000, 1200);
        List<String> files = broker.disk.list();
        broker.disk.fill(4 * TestBroker.BODY_BYTES);

        confirm(2);

        assertThat(broker.disk.list()).isEqualTo(files);
    }

    /** Publishes one message at a time, and returns who synced. */
    private List<String> confirm(int count) {
        syncingThreads.clear();
        for (int i = 0; i < count; i++) {
            broker.publish("", "work", TestMessage.of(nextId++, TestBroker.BODY_BYTES));
            awaitCommit();
        }
        return syncingThreads;
    }

    private void awaitCommit() {
        broker.engine().awaited(broker.engine().flush());
        broker.commit();
    }

    private void acknowledgeAll() {
        broker.hold("work");
        syncingThreads.clear();
        broker.leases().settle(0, true, Verdict.ACKNOWLEDGE);
        broker.run(0);
    }

    private long segmentBytes() throws IOException {
        return broker.disk.sizeBytes(broker.disk.list().stream()
                .filter(name -> name.endsWith(".seg"))
                .findFirst()
                .orElseThrow());
    }
}
