package dev.braidmq.engine.scenarios;

import static dev.braidmq.engine.rig.TestBroker.BODY_BYTES;
import static dev.braidmq.engine.rig.TestBroker.RECLAIM_MILLIS;
import static dev.braidmq.engine.rig.TestBroker.SEGMENT_BYTES;
import static dev.braidmq.engine.rig.TestBroker.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.backlog.Peek;
import dev.braidmq.engine.backlog.Selection;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.link.LinkSpec;
import dev.braidmq.engine.link.job.ListFormat;
import dev.braidmq.engine.message.Upload;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.routing.MovesInReserve;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Whatever would fill the disk, the last of it is kept for consuming and deleting. */
class ReserveTest {
    private static final long WATERMARK_BYTES = 16L * SEGMENT_BYTES;
    private static final long IN_RESERVE_BYTES = 5L * SEGMENT_BYTES;
    private static final int BACKLOG = 2000;

    /** The dead letters that go before any waits, and the first that had to, which finds its target backed up. */
    private static final int SENT_AT_ONCE = 1024 + 1;

    private final SimulatedDisk disk = new SimulatedDisk(1);
    private final TestBroker broker = new TestBroker(disk, TestBroker.options(WATERMARK_BYTES, SEGMENT_BYTES, 100));

    ReserveTest() throws IOException {}

    @Test
    void deadLettersMoveOnlyAsFastAsTheyAreConsumedAndNoneIsLost() {
        expireBacklogInReserve();

        assertThat(broker.count("dead")).isEqualTo(SENT_AT_ONCE);
        assertThat(broker.engine().catalog().waitingDeadLetters(List.of("/")))
                .singleElement()
                .satisfies(letters -> assertThat(letters.obstacle()).contains("the disk is almost full"));
        assertThat(drainSlowly("dead")).isEqualTo(ids(0, BACKLOG));
    }

    @Test
    void deadLettersThatWaitHoldUpNoConsumerOfTheirQueue() {
        expireBacklogInReserve();

        broker.publish("brief", BACKLOG, BACKLOG + 1);

        assertThat(broker.drain("brief").ids).containsExactly(BACKLOG);
    }

    @Test
    void anOperatorCanDropTheDeadLettersOfADeletedQueue() throws IOException {
        expireBacklogInReserve();
        broker.session().queues().delete("brief", false, false);

        assertThat(broker.session().backlogs().purgeDeadLetters(Address.parse("queue:brief")))
                .isEqualTo(BACKLOG - SENT_AT_ONCE);

        broker.commit();
        broker.cutPowerAndStart();
        assertThat(broker.drain("dead").ids).isEqualTo(ids(0, SENT_AT_ONCE));
        assertPublishersGoOn();
        assertThat(broker.count("dead")).isZero();
    }

    @Test
    void aLinkMovesOnlyAsFastAsItsDestinationIsConsumed() {
        broker.declare("in");
        broker.declare("out");
        broker.publish("in", 0, BACKLOG);
        enterReserve();

        broker.session()
                .links()
                .add(new LinkSpec(Address.parse("queue:in"), Address.parse("queue:out"), "", Side.LEFT));
        broker.run(2000);

        assertThat(broker.count("out")).isEqualTo(MovesInReserve.MAX_WAITING);
        assertThat(drainSlowly("out")).isEqualTo(ids(0, BACKLOG));
    }

    @Test
    void aLinkMakesJobsOnlyAsFastAsWorkersTakeThem() {
        broker.declare("in");
        broker.publish("in", 0, 100);
        enterReserve();
        Keys keys = broker.session().keys();
        Supplier<List<byte[]>> worker = () -> keys.lists().pop(Bytes.of("celery"), Side.RIGHT, 100);

        broker.session()
                .links()
                .add(new LinkSpec(
                        Address.parse("queue:in"),
                        Address.parse("list:celery"),
                        "",
                        Side.LEFT,
                        ListFormat.parse("celery:t")));

        for (int left = 100; left > 0; left -= MovesInReserve.MAX_WAITING) {
            broker.run(2000);
            assertThat(keys.run(false, worker)).hasSize(Math.min(left, MovesInReserve.MAX_WAITING));
        }
        assertThat(broker.count("in")).isZero();
    }

    @Test
    void delayedBroadcastsWaitUntilThereIsSpace() {
        broker.declareDelayed("later");
        broker.declare("other");
        broker.session().exchanges().bind("later", Exchanges.Target.QUEUE, "other", "", Map.of());
        for (int id = 0; id < BACKLOG; id++) {
            broker.publish("later", "", TestMessage.of(id, BODY_BYTES).delayedBy(60_000));
        }
        enterReserve();

        broker.run(60_000);
        assertThat(broker.count("other")).isEqualTo(MovesInReserve.MAX_WAITING);

        disk.free();
        broker.run(2000);
        assertThat(broker.drain("other").ids).isEqualTo(ids(0, BACKLOG));
    }

    @Test
    void aDelayedBroadcastThatWaitsHoldsUpOnlyItsOwnExchangeAlsoAfterARestart() throws IOException {
        broker.declareDelayed("later");
        broker.declareDelayed("apart");
        broker.declare("other");
        broker.session().exchanges().bind("later", Exchanges.Target.QUEUE, "other", "", Map.of());
        for (int id = 0; id < 200; id++) {
            broker.publish("later", "", TestMessage.of(id, BODY_BYTES).delayedBy(60_000 + 200 * id));
            broker.publish("apart", "", TestMessage.of(id, BODY_BYTES).delayedBy(60_000 + 200 * id));
        }
        enterReserve();

        broker.run(40_000);
        broker.commit();
        broker.cutPowerAndStart();
        broker.run(21_000);

        assertThat(broker.drain("apart").ids).isEqualTo(ids(0, 200));
        assertThat(broker.count("other")).isBetween(1L, MovesInReserve.MAX_WAITING + 1L);
        assertThat(broker.session().exchanges().delayedCount("later")).isEqualTo(200 - broker.count("other"));
        Peek.Page page = broker.await(broker.session()
                .backlogs()
                .peekDelayed(
                        Address.parse("exchange:later"),
                        Peek.Start.FIRST,
                        Selection.ALL,
                        (one, id, dueMillis) -> true));
        assertThat(page.looked()).isEqualTo(200 - broker.count("other"));
        List<Integer> got = new ArrayList<>();
        for (int round = 0; round < 10; round++) {
            broker.drain("later");
            got.addAll(broker.drain("other").ids);
            broker.run(600);
        }
        assertThat(got).isEqualTo(ids(0, 200));
    }

    @Test
    void delayedBroadcastsThatWaitGoWithTheirExchange() {
        broker.declareDelayed("later");
        broker.declare("other");
        broker.session().exchanges().bind("later", Exchanges.Target.QUEUE, "other", "", Map.of());
        ids(0, BACKLOG)
                .forEach(id -> broker.publish(
                        "later", "", TestMessage.of(id, BODY_BYTES).delayedBy(60_000)));
        enterReserve();
        broker.run(60_000);

        broker.session().exchanges().delete("later", false);

        assertPublishersGoOn();
        assertThat(broker.count("other")).isEqualTo(MovesInReserve.MAX_WAITING);
    }

    @Test
    void aLargeBodyThatMeetsTheReserveIsRefusedAndKeepsNothing() {
        try (Upload upload = broker.engine().upload(20 * SEGMENT_BYTES)) {
            upload.append(ByteBuffer.allocate(SEGMENT_BYTES / 8));
            enterReserve();
            long address = broker.engine().flush();

            upload.append(ByteBuffer.allocate(upload.missingBytes()));

            assertThat(broker.engine().flush() - address).isLessThan(1000);
            assertThat(broker.engine().catalog().stagedBytes()).isZero();
            assertThatThrownBy(() -> upload.toMessage(TestMessage.of(0, 0).envelope("", "q")))
                    .isInstanceOf(Refusal.class)
                    .hasMessageContaining("no disk space");
        }
    }

    @Test
    void publishersStopAtTheWatermarkEvenBetweenTwoLooksAtTheDisk() {
        broker.declare("jobs");
        disk.fill(WATERMARK_BYTES + SEGMENT_BYTES);
        broker.run(200);

        int count = 0;
        for (; count < BACKLOG && !broker.engine().admit(Admission.Work.PUBLISH).refuses(); count++) {
            broker.publish("jobs", count, count + 1);
        }

        assertThat(count * BODY_BYTES).isBetween(SEGMENT_BYTES / 2, SEGMENT_BYTES);
    }

    @Test
    void aLoopThatOnlyMakesGarbageIsPacedAndNeverFillsTheDisk() throws IOException {
        broker.declare("jobs");
        broker.publish("jobs", 0, BACKLOG);
        Keys keys = broker.session().keys();
        Bytes key = Bytes.of("k".repeat(2000));
        keys.run(false, () -> keys.lists().push(key, Side.LEFT, new byte[1]));
        enterReserve();

        int turns = 0;
        for (int millis = 0; millis < 5000; millis++) {
            for (; !broker.engine().admit(Admission.Work.OTHER).waits(); turns++) {
                keys.run(false, () -> keys.lists().move(key, Side.LEFT, key, Side.RIGHT));
            }
            broker.engine().flush();
            broker.run(1);
            assertThat(disk.freeBytes()).isPositive();
        }

        assertThat(turns * 4000L).as("all that it logged").isGreaterThan(10 * IN_RESERVE_BYTES);
        broker.run(2000);
        assertThat(broker.drain("jobs").ids).isEqualTo(ids(0, BACKLOG));
    }

    @Test
    void publishersLeaveRoomForTheCheckpointsOfALargeState() throws IOException {
        addBindings(3000);
        broker.declare("jobs");
        broker.run(RECLAIM_MILLIS);
        disk.fill(3 * WATERMARK_BYTES);
        broker.run(200);

        for (int id = 0; !broker.engine().admit(Admission.Work.PUBLISH).refuses(); id += 10) {
            broker.publish("jobs", id, id + 10);
            broker.run(10);
        }

        assertThat(disk.freeBytes()).isGreaterThan(3000L * BODY_BYTES);
        broker.cutPowerAndStart();
        broker.session().queues().purge("jobs");
        assertPublishersGoOn();
    }

    @Test
    void aPurgeFreesADiskThatAnotherProgramFilledThoughNoCheckpointFits() throws IOException {
        addBindings(1000);
        broker.declare("jobs");
        broker.publish("jobs", 0, 4 * BACKLOG);
        broker.run(RECLAIM_MILLIS);
        broker.declare("another");
        disk.fill(0);
        broker.cutPowerAndStart();

        broker.session().queues().purge("jobs");

        assertPublishersGoOn();
        assertThat(FileKind.CHECKPOINT.among(disk.names())).hasSize(2);
        broker.cutPowerAndStart();
        broker.publish("amq.direct", "key999", TestMessage.of(0, BODY_BYTES));
        assertThat(broker.count("bound")).isOne();
    }

    @Test
    void sparesThatOnlyServeSpeedGoWhenSpaceIsLow() {
        broker.declare("jobs");
        broker.publish("jobs", 0, BACKLOG);
        broker.session().queues().purge("jobs");
        broker.run(RECLAIM_MILLIS);
        assertThat(FileKind.SPARE.among(disk.names())).hasSize(8);

        disk.fill(WATERMARK_BYTES - SEGMENT_BYTES);

        assertPublishersGoOn();
    }

    private void expireBacklogInReserve() {
        broker.declare("dead");
        broker.declare(
                "brief",
                Map.of(
                        "x-message-ttl", new Value.Whole(60_000),
                        "x-dead-letter-exchange", new Value.Chars(""),
                        "x-dead-letter-routing-key", new Value.Chars("dead")));
        broker.publish("brief", 0, BACKLOG);
        enterReserve();
        broker.run(30_000);
    }

    private void enterReserve() {
        broker.run(RECLAIM_MILLIS);
        disk.fill(IN_RESERVE_BYTES);
        broker.run(200);
        assertThat(broker.engine().problems()).singleElement().asString().contains("kept for consuming and deleting");
    }

    /** Each checkpoint has all of them. */
    private void addBindings(int count) {
        broker.declare("bound");
        Map<String, Value> arguments = Map.of("note", new Value.Chars("n".repeat(BODY_BYTES)));
        for (int i = 0; i < count; i++) {
            broker.session().exchanges().bind("amq.direct", Exchanges.Target.QUEUE, "bound", "key" + i, arguments);
            broker.commit();
        }
    }

    private List<Integer> drainSlowly(String queue) {
        List<Integer> ids = new ArrayList<>();
        for (int round = 0; round < BACKLOG && ids.size() < BACKLOG; round++) {
            ids.addAll(broker.drain(queue).ids);
            broker.run(100);
        }
        return ids;
    }

    private void assertPublishersGoOn() {
        broker.run(RECLAIM_MILLIS);
        assertThat(broker.engine().problems()).isEmpty();
        assertThat(broker.engine().admit(Admission.Work.PUBLISH)).isEqualTo(Admission.GO);
    }
}
