package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.catalog.DiskView;
import dev.braidmq.engine.damage.DamageView;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.Replica;
import dev.braidmq.store.Replicator;
import dev.braidmq.store.Store;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.log.Batch;
import dev.braidmq.store.log.BlobRef;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A leader and a follower on simulated disks, with the test in the place of the majority. */
class ReplicaTest {
    private static final Node.Options OPTIONS =
            new Node.Options(TestBroker.SMALL.store().asReplica(), 2048, false);

    private final SimulatedDisk leaderDisk = new SimulatedDisk(1);
    private final SimulatedDisk followerDisk = new SimulatedDisk(2);
    private final Member leader = new Member(leaderDisk);
    private Member follower = new Member(followerDisk);

    ReplicaTest() throws IOException {
        leader.lead();
        leader.session.queues().declare("work", new QueueSpec(true, false, false, Map.of()));
        leader.commit();
    }

    @Test
    void aFollowerThatTakesTheLeadHasAllThatCommitted() {
        leader.publish(0, 1000);
        follow(0, leader.sent.size());
        follower.node.run(TestBroker.RECLAIM_MILLIS);

        assertThat(checkpointsOf(followerDisk)).hasSize(2);
        assertThat(follower.leadAndDrain()).isEqualTo(TestBroker.ids(0, 1000));
    }

    @Test
    void aFollowerThatTakesTheLeadWakesDeferredMessagesOnTime() {
        Map<String, Value> retries =
                Map.of("x-delayed-retry-type", new Value.Chars("all"), "x-delayed-retry-min", new Value.Whole(100_000));
        leader.session.queues().delete("work", false, false);
        leader.session.queues().declare("work", new QueueSpec(true, false, false, retries));
        leader.publish(0, 3);
        Leases leases = leader.session.consumers().open((tag, timeoutMillis) -> {});
        ConsumeOptions acknowledging = new ConsumeOptions(0, false, false, Map.of());
        leader.session.queues().subscribe(leases, "work", acknowledging, new Inbox(leader.node.engine));
        leader.commit();
        leases.settle(2, false, Verdict.FAIL);
        leader.commit();
        follow(0, leader.sent.size());
        follower.node.run(TestBroker.RECLAIM_MILLIS);

        List<Integer> delivered = follower.leadAndDrain();
        follower.node.run(50_000);
        assertThat(delivered).containsExactly(0, 2);

        follower.node.run(20_000);
        assertThat(delivered).containsExactly(0, 2, 1);
    }

    @Test
    void aFollowerPagesKeysToFilesOfItsOwn() throws IOException {
        Keys keys = leader.session.keys();
        for (int n = 0; n < 500; n++) {
            Bytes key = Bytes.of("key" + n);
            keys.run(false, () -> keys.sets().add(key, key));
            leader.commit();
        }
        follow(0, leader.sent.size());
        follower.node.run(TestBroker.RECLAIM_MILLIS);
        assertThat(FileKind.PAGES.among(followerDisk.names())).isNotEmpty();

        followerDisk.cutPower();
        Member restarted = new Member(followerDisk);
        restarted.lead();

        Keys taken = restarted.session.keys();
        Bytes key = Bytes.of("key321");
        assertThat(taken.size()).isEqualTo(500);
        assertThat(taken.run(false, () -> taken.sets().contains(key, key))).isTrue();
    }

    @Test
    void aFollowerGoesOnWithoutADamagedPageAndGivesErrorsForItsKeysOnceItLeads() throws IOException {
        leader.add("old", "kept");
        follow(0, leader.sent.size());
        int followed = leader.sent.size();
        follower = withItsPagesDamaged(follower, followerDisk);

        leader.add("old", "old", "new");
        leader.session.queues().declare("later", QueueSpec.PLAIN);
        leader.publish(0, 3);
        follow(followed, leader.sent.size());

        assertThat(follower.node.engine.damage().all())
                .singleElement()
                .satisfies(view -> assertThat(view.problem(true))
                        .contains("key 'old'", "empty data folder")
                        .doesNotContain("give-up"));
        assertThat(follower.leadAndDrain()).isEqualTo(TestBroker.ids(0, 3));
        assertThat(follower.size("new")).isOne();
        assertThatThrownBy(() -> follower.size("old")).hasMessageContaining("is damaged");
        assertThatThrownBy(() -> follower.size("kept")).hasMessageContaining("is damaged");
    }

    @Test
    void keysWhoseNamesTheLeaderHasLostAreGivenUpOnTheFollowerToo() throws IOException {
        leader.add("first", "second");
        while (FileKind.PAGES.among(leaderDisk.names()).isEmpty()) {
            leader.commit();
        }
        follow(0, leader.sent.size());
        Member damaged = withItsPagesDamaged(leader, leaderDisk);
        damaged.lead();
        DamageView view = damaged.node.engine.damage().all().get(0);
        assertThat(view.owner()).startsWith("2 keys of unknown name");

        CompletableFuture<Long> dropped = damaged.node.engine.damage().giveUp(view.id(), Actor.BROKER);
        damaged.commit();
        damaged.add("second");
        damaged.sent.forEach(sent -> follower.replica.receive(sent.address, sent.bytes, sent.rest));
        follower.lead();

        assertThat(dropped).isCompletedWithValue(2L);
        for (Member member : List.of(damaged, follower)) {
            assertThat(List.of(member.size("first"), member.size("second"))).containsExactly(0L, 1L);
            assertThat(member.node.engine.problems()).isEmpty();
        }
    }

    @Test
    void aFollowerCountsTheSameMemoryAsItsLeader() {
        for (int n = 0; n < 10; n++) {
            leader.session.queues().declare("q" + n, QueueSpec.PLAIN);
            leader.session.exchanges().bind("amq.topic", Exchanges.Target.QUEUE, "q" + n, "a." + n, Map.of());
        }
        leader.session.queues().delete("q3", false, false);
        leader.commit();

        follow(0, leader.sent.size());

        Map<String, Long> expected =
                new HashMap<>(leader.node.engine.memoryUse().bytesByKind());
        expected.put("clients", 0L);
        assertThat(follower.node.engine.memoryUse().bytesByKind()).isEqualTo(expected);
    }

    @Test
    void aFollowerKeepsTheSameRoomForItsNextCheckpointsAsItsLeaderAlsoAfterARestart() throws IOException {
        long beforeBytes = leader.reserveBytes();
        for (int n = 0; n < 200; n++) {
            leader.session.queues().declare(n + "q".repeat(200), QueueSpec.PLAIN);
        }
        leader.commit();
        long wantedBytes = leader.reserveBytes();
        assertThat(wantedBytes - beforeBytes).isGreaterThan(2 * 200 * 200);

        follow(0, leader.sent.size());

        // The leader counts the headers of batches too.
        assertThat(follower.reserveBytes()).isBetween(wantedBytes - 500, wantedBytes);
        followerDisk.kill();
        assertThat(new Member(followerDisk).reserveBytes()).isBetween(wantedBytes - 500, wantedBytes);
    }

    @Test
    void whatNoMajorityHasNeverReachesTheLeadersLog() throws IOException {
        leader.publish(0, 10);
        leader.publishOne(10);
        long address = leader.node.engine.flush();
        leader.node.run(TestBroker.RECLAIM_MILLIS);
        assertThat(leader.node.engine.committedAddress()).isLessThan(address);

        leaderDisk.kill();
        assertThat(new Member(leaderDisk).leadAndDrain()).isEqualTo(TestBroker.ids(0, 10));
    }

    @Test
    void aFollowerTakesNoCheckpointWithinALeadersTask() {
        int before = leader.sent.size();
        try (TopicBatch batch = leader.session.batches().begin(new Topics.Name("events", false))) {
            for (int id = 0; id < 20; id++) {
                TestMessage message = TestMessage.of(id, 1000);
                batch.add(message.envelope("", ""), message.body());
            }
            batch.commit(0);
        }
        leader.commit();

        follow(0, before + 3);
        follower.node.run(TestBroker.RECLAIM_MILLIS);
        assertThat(checkpointsOf(followerDisk)).isEmpty();

        follow(before + 3, leader.sent.size());
        follower.node.run(TestBroker.RECLAIM_MILLIS);
        assertThat(checkpointsOf(followerDisk)).isNotEmpty();
    }

    @Test
    void aPowerCutCostsAFollowerOnlyWhatItIsSentAgain() throws IOException {
        for (int id = 0; id < 300; id++) {
            leader.publish(id, id + 1);
            leader.node.run(id % 3 == 0 ? 1000 : 0);
        }
        for (int cut = 20; cut < leader.sent.size(); cut += 37) {
            follow(0, cut);
            followerDisk.cutPower();
            follower = new Member(followerDisk);
        }
        follow(0, leader.sent.size());

        assertThat(follower.leadAndDrain()).isEqualTo(TestBroker.ids(0, 300));
    }

    @Test
    void aBlobThatIsPinnedTwiceIsSoInACheckpoint() {
        Index index = new Index();
        BlobRef part = new BlobRef(40, 100);
        index.pin(part);
        index.pin(part);
        Index restored = new Index();
        index.pinned().forEach(restored::pin);

        restored.unpin(part);

        assertThat(restored.pinned()).containsExactly(part);
    }

    @Test
    void aReadWaitsForABatchThatLeavesAfterIt() {
        long read = leader.replica.barrier();
        assertThat(leader.replica.barrier()).as("a second read in the turn").isEqualTo(read);
        leader.node.run(0);
        assertThat(leader.node.engine.committedAddress()).isLessThan(read);
        assertThat(leader.replica.barrier())
                .as("a read after that batch has left")
                .isGreaterThan(read);
    }

    @Test
    void refusesABatchOfAnotherHistory() {
        follow(0, leader.sent.size());
        follower.lead();
        follower.publish(0, 1);
        leader.publish(0, 1);
        Sent last = leader.sent.get(leader.sent.size() - 1);

        assertThatThrownBy(() -> follower.replica.committed(last.address + last.bytes.remaining() + 1, last.checksum))
                .hasMessageContaining("is not this leader's");
    }

    private void follow(int from, int to) {
        for (Sent sent : leader.sent.subList(from, to)) {
            follower.replica.receive(sent.address, sent.bytes, sent.rest);
            follower.node.run(0);
        }
        assertThat(follower.node.failure()).isNull();
    }

    /** Starts a member again after a checkpoint. Its few keys are in one page. */
    private static Member withItsPagesDamaged(Member member, SimulatedDisk disk) throws IOException {
        member.node.run(TestBroker.RECLAIM_MILLIS);
        disk.cutPower();
        for (String name : FileKind.PAGES.among(disk.names())) {
            byte[] bytes = disk.contents(name);
            bytes[bytes.length - 1] ^= 1;
            disk.overwrite(name, bytes);
        }
        return new Member(disk);
    }

    private static List<String> checkpointsOf(SimulatedDisk disk) {
        return FileKind.CHECKPOINT.among(disk.names());
    }

    private record Sent(long address, ByteBuffer bytes, int checksum, boolean rest) {}

    private static final class Member implements Replicator {
        final List<Sent> sent = new ArrayList<>();
        final Node node;
        final Replica replica;
        Session session;
        private Batch last;

        Member(SimulatedDisk disk) throws IOException {
            if (!Folder.holdsData(disk)) {
                Folder.create(disk, 7);
            }
            node = new Node(disk, OPTIONS, 1, Node.START_MILLIS);
            replica = node.engine.follow();
        }

        void lead() {
            replica.settle();
            node.run(0);
            replica.lead(this);
            node.engine.start();
            session = node.openSession();
            commit();
        }

        void add(String... lists) {
            try (Keys keys = session.keys()) {
                for (String list : lists) {
                    keys.run(false, () -> keys.lists().push(Bytes.of(list), Side.LEFT, new byte[1]));
                }
            }
            commit();
        }

        long size(String list) {
            try (Keys keys = session.keys()) {
                return keys.run(false, () -> keys.lists().size(Bytes.of(list)));
            }
        }

        void publishOne(int id) {
            TestMessage message = TestMessage.of(id, TestBroker.BODY_BYTES);
            session.publisher().publish(Message.of(message.envelope("", "work"), message.body()));
        }

        void publish(int fromId, int toId) {
            for (int id = fromId; id < toId; id++) {
                publishOne(id);
                commit();
            }
        }

        /** Lets a tick pass, and with it a rest. */
        void commit() {
            node.run(Store.TICK_MILLIS);
            replica.committed(last.endAddress(), last.checksum());
            node.run(0);
            assertThat(node.failure()).isNull();
        }

        long reserveBytes() {
            CompletableFuture<DiskView> disk = node.engine.catalog().disk();
            node.run(0);
            return disk.join().reserveBytes();
        }

        List<Integer> leadAndDrain() {
            lead();
            Inbox inbox = new Inbox(node.engine);
            session.queues()
                    .subscribe(
                            session.consumers().open((tag, timeoutMillis) -> {}),
                            "work",
                            new ConsumeOptions(0, true, false, Map.of()),
                            inbox);
            commit();
            assertThat(inbox.failures).isEmpty();
            return inbox.ids;
        }

        @Override
        public void propose(Batch batch) {
            ByteBuffer bytes = ByteBuffer.allocate(batch.sizeBytes());
            batch.spans().forEach(span -> bytes.put(span.bytes()));
            sent.add(new Sent(batch.address(), bytes.flip(), batch.checksum(), false));
            last = batch;
        }

        @Override
        public void rest() {
            sent.add(new Sent(last.endAddress(), ByteBuffer.allocate(0), last.checksum(), true));
        }

        @Override
        public boolean hasUnsent() {
            return false;
        }
    }
}
