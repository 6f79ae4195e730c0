package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.rig.Format3Counter;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.store.Replica;
import dev.braidmq.store.Replicator;
import dev.braidmq.store.StoreOptions;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FormatRange;
import dev.braidmq.store.format.NewerFormatException;
import dev.braidmq.store.format.NewerRecordException;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.log.Batch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A later release, which has a record of format 3, takes over a folder of format 2. */
class FormatLevelTest {
    private static final int LEVEL_RAISED = 112;
    private static final StoreOptions ALONE = TestBroker.SMALL.store().withFormats(Format3Counter.FORMATS);

    private final SimulatedDisk disk = new SimulatedDisk(1);
    private final List<Batch> proposed = new ArrayList<>();
    private Format3Counter counter;
    private Replica replica;

    FormatLevelTest() throws IOException {
        TestBroker earlier = new TestBroker(disk, TestBroker.SMALL);
        earlier.declare("work");
        earlier.stop();
    }

    @Test
    void aSingleNodeRaisesTheLevelAsItStartsAndTheEarlierReleaseThenCallsTheFolderNewer() throws IOException {
        TestBroker later = new TestBroker(disk, later(ALONE));
        later.run(100);
        later.commit();
        long counted = counter.count();
        assertThat(counted).isPositive();

        disk.cutPower();

        assertThatThrownBy(() -> new TestBroker(disk, TestBroker.SMALL)).isInstanceOf(NewerFormatException.class);
        open(ALONE);
        assertThat(counter.count()).isEqualTo(counted);
    }

    @Test
    void aLeaderWritesNothingOfALevelUntilItIsRaised() throws IOException {
        Node leader = lead();
        commit(leader);
        assertThat(counter.count()).isZero();
        assertThat(proposed).extracting(Batch::format).containsOnly(2);

        proposed.clear();
        leader.engine.raiseFormatLevel(3);
        commit(leader);

        assertThat(counter.count()).isPositive();
        assertThat(proposed).extracting(Batch::format).containsOnly(3);
        assertThat(replica.formatLevel()).isEqualTo(3);
    }

    @Test
    void aRaiseThatNeverCommitsLeavesAFolderThatTheEarlierReleaseOpens() throws IOException {
        Node leader = lead();
        commit(leader);
        leader.engine.raiseFormatLevel(3);
        leader.run(TestBroker.RECLAIM_MILLIS);
        assertThat(counter.count()).isPositive();

        disk.kill();

        assertThat(new TestBroker(disk, TestBroker.SMALL).count("work")).isZero();
    }

    @Test
    void aCheckpointKeepsTheLevel() throws IOException {
        new TestBroker(disk, later(ALONE)).stop();
        long counted = counter.count();

        commit(lead());

        assertThat(counter.count()).isGreaterThan(counted);
    }

    @Test
    void aRecordThatComesTooEarlyStopsTheEngineAndIsNotLogged() throws IOException {
        Node leader = lead();
        commit(leader);
        proposed.clear();

        assertThatThrownBy(counter::add).hasMessage("record type 254 needs format level 3, and the level is 2");

        leader.run(1000);
        assertThat(leader.failure()).isNotNull();
        assertThat(proposed).isEmpty();
    }

    @Test
    void aCheckpointTakesNoPartOfAHigherLevel() {
        Format3Counter early = new Format3Counter();
        BrokerState state = new BrokerState(new Index(), Format3Counter.FORMATS, List.of(early));
        early.addWithoutRecord();

        assertThatThrownBy(state::snapshot).hasMessageContaining("needs format level 3");
    }

    @Test
    void aTypeNeedsAReleaseThatSupportsItsLevel() {
        assertThatThrownBy(() -> new BrokerState(new Index(), FormatRange.CURRENT, List.of(new Format3Counter())))
                .hasMessageContaining("raise FileHeader.VERSION");
    }

    @Test
    void aLevelThatTheReleaseLacksIsNewer() {
        FieldReader level = new FieldReader(ByteBuffer.wrap(new byte[] {3}), 0, 1);

        assertThatThrownBy(() -> new BrokerState(new Index()).types().read(LEVEL_RAISED, level))
                .isInstanceOf(NewerRecordException.class);
    }

    private Node.Options later(StoreOptions store) {
        return new Node.Options(
                store,
                TestBroker.SMALL.partBytes(),
                TestBroker.SMALL.access(),
                List.of(() -> counter = new Format3Counter()));
    }

    private Node open(StoreOptions store) throws IOException {
        return new Node(disk, later(store), 1, Node.START_MILLIS);
    }

    private Node lead() throws IOException {
        Node node = open(ALONE.asReplica());
        replica = node.engine.follow();
        replica.settle();
        node.run(0);
        replica.lead(new Replicator() {
            @Override
            public void propose(Batch batch) {
                proposed.add(batch);
            }

            @Override
            public void rest() {}

            @Override
            public boolean hasUnsent() {
                return false;
            }
        });
        node.engine.start();
        return node;
    }

    private void commit(Node leader) {
        leader.run(1000);
        Batch last = proposed.get(proposed.size() - 1);
        replica.committed(last.endAddress(), last.checksum());
        leader.run(1000);
        assertThat(leader.failure()).isNull();
    }
}
