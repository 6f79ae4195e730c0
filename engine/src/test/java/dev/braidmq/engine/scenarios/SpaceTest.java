package dev.braidmq.engine.scenarios;

import static dev.braidmq.engine.rig.TestBroker.BODY_BYTES;
import static dev.braidmq.engine.rig.TestBroker.RECLAIM_MILLIS;
import static dev.braidmq.engine.rig.TestBroker.SEGMENT_BYTES;
import static dev.braidmq.engine.rig.TestBroker.ids;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.Scheduler;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Space comes back while the broker runs, however messages leave. */
class SpaceTest {
    /** The spares, the open segment with the one before it, and the small files. */
    private static final long AT_REST_BYTES = 11L * SEGMENT_BYTES;

    private static final int BACKLOG = 10_000;
    private static final long MONTH_MILLIS = 30L * 24 * 3_600_000;

    private final TestBroker broker = new TestBroker(new SimulatedDisk(1), TestBroker.options(0, SEGMENT_BYTES, 4000));

    SpaceTest() throws IOException {}

    @Test
    void oldUnacknowledgedMessagesPinNothingElse() throws IOException {
        broker.declare("busy");
        List<Integer> stuck = new ArrayList<>();
        for (int from = 0; from < BACKLOG; from += 100) {
            broker.publish("busy", from, from + 100);
            Inbox inbox = broker.hold("busy");
            stuck.add(inbox.ids.get(0));
            inbox.tags.subList(1, 100).forEach(tag -> broker.leases().settle(tag, false, Verdict.ACKNOWLEDGE));
            broker.run(100);
        }

        assertThat(broker.disk.usedBytes()).as("while busy").isLessThan(BACKLOG * BODY_BYTES / 3);
        broker.run(RECLAIM_MILLIS);
        assertThat(broker.disk.usedBytes()).isLessThan(AT_REST_BYTES + 4L * SEGMENT_BYTES);
        broker.cutPowerAndStart();
        assertThat(broker.drain("busy").ids).isEqualTo(stuck);
    }

    @Test
    void oldUnacknowledgedMessagesPinNoIndexPages() throws IOException {
        broker.declare("busy");
        broker.publish("busy", 0, 2 * BACKLOG);
        broker.run(RECLAIM_MILLIS);
        Inbox inbox = broker.hold("busy");
        List<Integer> stuck = inbox.ids.stream().filter(id -> id % 500 < 2).toList();
        inbox.ids.stream()
                .filter(id -> !stuck.contains(id))
                .forEach(id -> broker.leases().settle(inbox.tags.get(id), false, Verdict.ACKNOWLEDGE));
        broker.run(10 * RECLAIM_MILLIS);

        assertThat(FileKind.INDEX.among(broker.disk.names()).stream()
                        .mapToLong(name -> broker.disk.contents(name).length)
                        .sum())
                .isLessThan(SEGMENT_BYTES);
        broker.leases().settle(0, true, Verdict.REQUEUE);
        assertThat(broker.hold("busy").ids).isEqualTo(stuck);
        broker.cutPowerAndStart();
        assertThat(broker.drain("busy").ids).isEqualTo(stuck);
    }

    @Test
    void aBroadcastPinsOnlyItself() throws IOException {
        broker.declare("churn");
        for (int user = 0; user < 100; user++) {
            broker.declare("user" + user);
            broker.session().exchanges().bind("amq.fanout", Exchanges.Target.QUEUE, "user" + user, "", Map.of());
        }
        for (int id = 0; id < 40; id++) {
            broker.publish("churn", 0, 100);
            broker.publish("amq.fanout", "", TestMessage.of(id, BODY_BYTES));
            broker.session().queues().purge("churn");
        }
        broker.run(RECLAIM_MILLIS);

        assertThat(logBytes()).isLessThan(3L * SEGMENT_BYTES);
        broker.cutPowerAndStart();
        assertThat(broker.drain("user99").ids).isEqualTo(ids(0, 40));
    }

    @Test
    void delaysGoWithTheirExchangeAndLeaveTheOthers() throws IOException {
        broker.declareDelayed("doomed");
        broker.declareDelayed("kept");
        for (int id = 0; id < BACKLOG; id++) {
            broker.publish(
                    id % 100 == 0 ? "kept" : "doomed",
                    "",
                    TestMessage.of(id, BODY_BYTES).delayedBy(MONTH_MILLIS));
        }
        broker.run(RECLAIM_MILLIS);
        broker.session().exchanges().delete("doomed", false);
        broker.run(RECLAIM_MILLIS);

        assertThat(logBytes()).isLessThan(4L * SEGMENT_BYTES);
        broker.cutPowerAndStart();
        broker.node().jump(MONTH_MILLIS);
        broker.run(200);
        assertThat(broker.drain("kept").ids)
                .isEqualTo(ids(0, BACKLOG).stream().filter(id -> id % 100 == 0).toList());
    }

    @Test
    void delaysWhoseExchangeWentJustBeforeACrashGoAfterIt() throws IOException {
        broker.declareDelayed("doomed");
        for (int id = 0; id < BACKLOG; id++) {
            broker.publish("doomed", "", TestMessage.of(id, BODY_BYTES).delayedBy(MONTH_MILLIS));
        }
        broker.session().exchanges().delete("doomed", false);
        broker.commit();
        broker.cutPowerAndStart();

        broker.run(RECLAIM_MILLIS);

        assertThat(broker.disk.usedBytes()).isLessThan(AT_REST_BYTES);
    }

    @Test
    void retriesGoWithTheirQueue() {
        broker.declare("jobs");
        broker.publish("jobs", 0, BACKLOG);
        broker.hold("jobs").tags.forEach(tag -> broker.leases().defer(tag, MONTH_MILLIS));
        broker.run(RECLAIM_MILLIS);
        assertThat(logBytes()).isGreaterThan(BACKLOG * BODY_BYTES);

        broker.session().queues().delete("jobs", false, false);
        broker.run(RECLAIM_MILLIS);

        assertThat(broker.disk.usedBytes()).isLessThan(AT_REST_BYTES);
    }

    @Test
    void theLastItemOfAListDoesNotPinThoseThatWerePopped() {
        Keys keys = broker.session().keys();
        for (int list = 0; list < 300; list++) {
            Bytes key = Bytes.of("list" + list);
            for (int item = 0; item < 21; item++) {
                keys.run(false, () -> keys.lists().push(key, Side.LEFT, new byte[200]));
            }
            for (int item = 0; item < 20; item++) {
                keys.run(false, () -> keys.lists().pop(key, Side.RIGHT, 1));
            }
            broker.commit();
        }
        broker.run(RECLAIM_MILLIS);

        assertThat(logBytes()).isLessThan(300L * 21 * 200 / 2);
        assertThat(keys.run(false, () -> keys.lists().pop(Bytes.of("list0"), Side.RIGHT, 9)))
                .containsExactly(new byte[200]);
    }

    @Test
    void expiryFreesSpace() {
        broker.declare("brief", Map.of("x-message-ttl", new Value.Whole(5000)));
        broker.publish("brief", 0, BACKLOG);
        assertThat(broker.disk.usedBytes()).isGreaterThan(BACKLOG * BODY_BYTES);

        broker.run(5000 + RECLAIM_MILLIS);

        assertThat(broker.disk.usedBytes()).isLessThan(AT_REST_BYTES);
    }

    @Test
    void deadLettersKeepTheirBodiesUntilTheyLeaveToo() {
        declareDeadLettering();
        broker.publish("brief", 0, BACKLOG);
        broker.run(5000 + RECLAIM_MILLIS);

        assertThat(broker.drain("dead").ids).isEqualTo(ids(0, BACKLOG));
        broker.run(RECLAIM_MILLIS);
        assertThat(broker.disk.usedBytes()).isLessThan(AT_REST_BYTES);
    }

    @Test
    void deadLetteringGoesOnByItselfAfterAReadError() {
        declareDeadLettering();
        broker.publish("brief", 0, 1000);

        failReadsDuring(6000);

        assertThat(broker.count("dead")).isEqualTo(1000);
    }

    @Test
    void retentionGoesOnByItselfAfterAReadError() {
        broker.declare("topic", Map.of("x-queue-type", new Value.Chars("stream"), "x-max-age", new Value.Chars("5s")));
        broker.publish("topic", 0, BACKLOG);

        failReadsDuring(6000);

        assertThat(broker.disk.usedBytes()).isLessThan(AT_REST_BYTES);
    }

    @Test
    void workersThatComeAndGoLeaveNothingBehind() throws IllegalAccessException {
        broker.declare("jobs");
        churn(5000);
        int objects = ObjectCount.from(broker.engine());

        churn(20_000);

        assertThat(broker.disk.usedBytes()).isLessThan(AT_REST_BYTES);
        assertThat(ObjectCount.from(broker.engine())).isLessThan(objects + 200);
    }

    @Test
    void aLinkedCopyOfAStoppedFolderNeverChanges() throws IOException {
        broker.declare("kept");
        broker.publish("kept", 0, 10);
        broker.stop();
        List<byte[]> before =
                broker.disk.names().stream().map(broker.disk::contents).toList();
        List<Supplier<byte[]>> copy =
                broker.disk.names().stream().map(broker.disk::hardLink).toList();

        broker.start();
        broker.publish("kept", 10, 20);
        broker.cutPowerAndStart();

        assertThat(broker.drain("kept").ids).isEqualTo(TestBroker.ids(0, 20));
        assertThat(copy.stream().map(Supplier::get)).containsExactlyElementsOf(before);
    }

    @Test
    void aSegmentWithAHardLinkIsNeverRecycled() {
        broker.declare("busy");
        broker.publish("busy", 0, 1000);
        List<String> sealed = FileKind.SEGMENT.among(broker.disk.names()).subList(0, 5);
        List<byte[]> before = sealed.stream().map(broker.disk::contents).toList();
        List<Supplier<byte[]>> backup =
                sealed.stream().map(broker.disk::hardLink).toList();

        for (int round = 0; round < 4; round++) {
            broker.drain("busy");
            broker.run(RECLAIM_MILLIS);
            broker.publish("busy", 0, 2000);
        }

        assertThat(broker.disk.names()).doesNotContainAnyElementsOf(sealed);
        assertThat(backup.stream().map(Supplier::get)).containsExactlyElementsOf(before);
    }

    private long logBytes() {
        return broker.disk.names().stream()
                .filter(name -> FileKind.SEGMENT.matches(name) || FileKind.PACK.matches(name))
                .mapToLong(name -> broker.disk.contents(name).length)
                .sum();
    }

    private void declareDeadLettering() {
        broker.declare("dead");
        broker.declare(
                "brief",
                Map.of(
                        "x-message-ttl", new Value.Whole(5000),
                        "x-dead-letter-exchange", new Value.Chars(""),
                        "x-dead-letter-routing-key", new Value.Chars("dead")));
    }

    /** Fails the reads of messages and index pages for a while, then leaves the broker alone. */
    private void failReadsDuring(long millis) {
        Scheduler.Lane reads = broker.node().scheduler.reads;
        broker.disk.setHook((step, name) -> {
            if (step == SimulatedDisk.Step.READ && reads.isRunning()) {
                throw new IOException("cannot read " + name);
            }
        });
        broker.run(millis);
        assertThat(broker.engine().problems()).anyMatch(problem -> problem.startsWith("cannot read"));
        broker.disk.setHook((step, name) -> {});
        broker.run(2 * RECLAIM_MILLIS);
    }

    /** Each worker waits on the shared queue, and on one of its own as many client libraries do. */
    private void churn(int workers) {
        ConsumeOptions options = new ConsumeOptions(1, false, false, Map.of());
        for (int worker = 0; worker < workers; worker++) {
            Session session = broker.node().openSession();
            Leases leases = session.consumers().open((tag, timeoutMillis) -> {});
            QueueSpec own = new QueueSpec(false, true, false, Map.of("x-expires", new Value.Whole(3_600_000)));
            String name = session.queues().declare("", own).name();
            session.exchanges().bind("amq.topic", Exchanges.Target.QUEUE, name, "worker." + worker, Map.of());
            broker.run(0);
            session.queues().subscribe(leases, "jobs", options, new Inbox(broker.engine()));
            session.queues().subscribe(leases, name, options, new Inbox(broker.engine()));
            broker.run(10);
            session.close();
        }
        broker.run(RECLAIM_MILLIS);
    }
}
