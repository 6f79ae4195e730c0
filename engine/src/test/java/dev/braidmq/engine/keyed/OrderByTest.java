package dev.braidmq.engine.keyed;

import static dev.braidmq.engine.keyed.Jobs.NAME;
import static dev.braidmq.engine.keyed.Jobs.ORDER;
import static dev.braidmq.engine.keyed.Jobs.with;
import static dev.braidmq.engine.rig.TestBroker.ids;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.keyed.Jobs.Worker;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OrderByTest {
    private final Jobs jobs = new Jobs();
    private final TestBroker broker = jobs.broker;

    OrderByTest() throws IOException {}

    @Test
    void oneMessageOfAKeyIsOutWhileOthersAndThoseWithoutOneGoOn() {
        jobs.declare(ORDER);
        jobs.publish("a", "a", "b", "", "", "b");
        Worker worker = jobs.consume(0, false);
        assertThat(worker.ids).containsExactly(0, 2, 3, 4);
        assertThat(jobs.get().hasEnded).isTrue();

        jobs.settle(worker, 0, Verdict.REQUEUE);
        jobs.settle(worker, 2, Verdict.REJECT);
        jobs.settle(worker, 0, Verdict.ACKNOWLEDGE);

        assertThat(worker.ids).containsExactly(0, 2, 3, 4, 0, 5, 1);
    }

    @Test
    void aRetryHoldsItsKeyThroughAPowerCut() throws IOException {
        jobs.declare(ORDER);
        jobs.publish("a", "a", "b");
        Worker before = jobs.get();
        before.leases.defer(before.tags.get(0), 60_000);
        broker.commit();
        broker.cutPowerAndStart();

        Worker worker = jobs.consume(0, true);
        assertThat(worker.ids).containsExactly(2);
        broker.node().jump(61_000);
        broker.run(100);

        assertThat(worker.ids).containsExactly(2, 0, 1);
    }

    @Test
    void evenATransientMessageWaitsUntilTheVerdictsBeforeItAreSafe() {
        jobs.declare(Map.of());
        ids(0, 2).forEach(id -> broker.publish("", NAME, new TestMessage(id, 10, 0, false, Envelope.NO_TTL, 0)));
        assertThat(jobs.get().lastWaitsForCommit).isFalse();

        jobs.setPolicy(ORDER);

        assertThat(jobs.get().lastWaitsForCommit).isTrue();
    }

    @Test
    void aBacklogBehindABlockedKeyIsPagedOutAndHoldsUpNoOther() {
        jobs.declare(ORDER);
        jobs.publish(3000, id -> id % 100 == 99 ? "other" + id : "blocked");
        Worker holder = jobs.get();

        Worker worker = jobs.consume(0, true);
        assertThat(worker.ids).hasSize(30);
        broker.run(TestBroker.RECLAIM_MILLIS);
        assertThat(FileKind.PAGES.among(broker.disk.names())).isNotEmpty();
        jobs.settle(holder, 0, Verdict.ACKNOWLEDGE);

        assertThat(worker.ids.subList(30, worker.ids.size())).hasSize(2969).isSorted();
    }

    @Test
    void withinAKeyArrivalBeatsPriorityEvenIfTheClockIsSetBack() {
        jobs.declare(with(ORDER, "max-priority", 5));
        jobs.publish("a", "", 0, 0);
        broker.node().stepClock(-60_000);
        broker.run(1);
        jobs.publish("a", "", 5, 0);
        jobs.publish("b", "", 3, 0);

        assertThat(jobs.consume(0, true).ids).containsExactly(2, 0, 1);
    }

    @Test
    void aPolicyOnALiveQueueWaitsForWhatIsOutAndCanBeTakenOff() {
        jobs.declare(Map.of());
        jobs.publish("a", "a", "a", "b");
        Worker first = jobs.get();
        Worker second = jobs.get();
        jobs.setPolicy(ORDER);
        jobs.settle(first, 0, Verdict.REQUEUE);

        Worker worker = jobs.consume(0, false);
        assertThat(worker.ids).containsExactly(3);
        jobs.settle(second, 1, Verdict.REQUEUE);
        assertThat(worker.ids).containsExactly(3, 0);
        jobs.deletePolicy();

        assertThat(worker.ids).containsExactly(3, 0, 1, 2);
    }

    @Test
    void limitsOnLengthAndAgeReachWhatWaitsBehindAKey() {
        jobs.declare(with(with(ORDER, "max-length", 5), "message-ttl", 60_000));
        Worker worker = jobs.consume(0, false);
        for (int id = 0; id < 500; id++) {
            jobs.publish("a");
            broker.run(0);
        }
        assertThat(broker.count(NAME)).isEqualTo(5);
        jobs.settle(worker, 0, Verdict.ACKNOWLEDGE);
        assertThat(worker.ids).containsExactly(0, 495);

        broker.node().jump(61_000);
        broker.run(100);
        assertThat(broker.count(NAME)).isZero();
        jobs.publish("a");
        jobs.settle(worker, 495, Verdict.ACKNOWLEDGE);
        assertThat(worker.ids).containsExactly(0, 495, 500);
    }

    @Test
    void theDeliveryLimitFreesAKey() {
        jobs.declare(with(with(ORDER, "delivery-limit", 1), Map.of("queue-type", new Value.Chars("quorum"))));
        jobs.publish("a", "a");
        Worker worker = jobs.consume(0, false);

        jobs.settle(worker, 0, Verdict.REQUEUE);
        jobs.settle(worker, 0, Verdict.REQUEUE);

        assertThat(worker.ids).containsExactly(0, 0, 1);
    }

    @Test
    void aReplayGoesBeforeWhatWaitsAndAfterWhatIsOut() {
        jobs.declare(with(ORDER, Map.of("retention", new Value.Chars("1h"))));
        jobs.publish("a", "a", "a");
        Worker worker = jobs.consume(0, false);
        jobs.settle(worker, 0, Verdict.ACKNOWLEDGE);

        broker.await(broker.session().backlogs().replay(Address.parse("queue:jobs"), 0));
        assertThat(worker.ids).containsExactly(0, 1);
        jobs.settle(worker, 1, Verdict.ACKNOWLEDGE);

        assertThat(worker.ids).containsExactly(0, 1, 0);
    }

    @Test
    void keysMayBeVeryLongAndAtTheEndOfALargeBody() throws IOException {
        jobs.declare(ORDER);
        String start = "k".repeat(5000);
        List.of("1", "2", "1").forEach(end -> jobs.publish(start + end, "", 0, 30_000));
        broker.commit();
        broker.cutPowerAndStart();

        assertThat(jobs.consume(0, false).ids).containsExactly(0, 1);
    }

    @Test
    void aChannelKeepsOrderAcrossPartitionsHoweverOftenAMessageComesBack() {
        jobs.send(1, "a");
        jobs.send(0, "a");
        jobs.send(0, "b");
        jobs.setPolicy(ORDER);
        Worker worker = jobs.consumeChannel();
        assertThat(worker.ids).containsExactly(0, 2);

        ids(0, 4).forEach(attempt -> jobs.settle(worker, 0, Verdict.REQUEUE));
        jobs.settle(worker, 0, Verdict.ACKNOWLEDGE);

        assertThat(worker.ids).containsExactly(0, 2, 0, 0, 0, 0, 1);
    }

    @Test
    void aKeyIsFreedWhenItsTopicDropsARetry() {
        jobs.declareChannel();
        jobs.setPolicy(with(ORDER, Map.of("max-age", new Value.Chars("60s"))));
        jobs.send(0, "a");
        Worker worker = jobs.consumeChannel();
        worker.leases.defer(worker.tags.get(0), 3_600_000);
        broker.node().jump(50_000);
        broker.run(1);
        ids(0, 10).forEach(id -> jobs.send(0, "a"));
        broker.run(0);
        assertThat(worker.ids).containsExactly(0);

        broker.session().topics().purge(NAME);
        jobs.send(0, "a");
        broker.run(0);

        assertThat(worker.ids).containsExactly(0, 11);
    }

    @Test
    void aGetReadsNothingAgainThoughManyQueuesWentIdleSince() throws IOException {
        jobs.declare(ORDER);
        jobs.publish(2000, id -> id < 1998 ? "blocked" : "other" + id);
        Worker holder = jobs.get();
        holder.leases.defer(holder.tags.get(0), 3_600_000);
        broker.stop();
        broker.start();
        jobs.settle(jobs.get(), 1998, Verdict.ACKNOWLEDGE);
        for (int i = 0; i < 1100; i++) {
            broker.declare("idle" + i);
            broker.session().queues().get(broker.leases(), "idle" + i, true, new Inbox(broker.engine()));
            broker.run(0);
        }
        long before = broker.disk.bytesRead();

        assertThat(jobs.get().ids).containsExactly(1999);
        assertThat(broker.disk.bytesRead() - before).isLessThan(10_000);
    }
}
