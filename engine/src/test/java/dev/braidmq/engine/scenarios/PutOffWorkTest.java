package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Value;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Work that the broker has taken on, and that waits for the disk or for its time, outlives the thing that it belongs to. */
class PutOffWorkTest {
    private static final int COUNT = 1500;

    private final TestBroker broker = new TestBroker();

    PutOffWorkTest() throws IOException {}

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rejectionsOutliveTheirQueueAndAPowerCut(boolean durable) throws IOException {
        declareWork(durable, Map.of());
        broker.publish("work", 0, COUNT);
        broker.hold("work");
        stallReads();

        broker.leases().settle(0, true, Verdict.REJECT);
        if (durable) {
            broker.session().queues().delete("work", false, false);
        }
        broker.run(TestBroker.RECLAIM_MILLIS);
        assertThat(broker.count("dead")).isLessThan(COUNT);
        broker.cutPowerAndStart();

        assertThat(broker.drain("dead").ids).isEqualTo(TestBroker.ids(0, COUNT));
        assertThat(broker.engine().catalog().queues(List.of("/")).size()).isOne();
    }

    @Test
    void whatHadExpiredWhenItsQueueWasDeletedIsDeadLetteredAndTheRestIsNot() throws IOException {
        declareWork(true, Map.of("x-message-ttl", new Value.Whole(100_000)));
        broker.publish("work", 0, COUNT);
        broker.run(50_000);
        broker.publish("work", COUNT, COUNT + 10);
        stallReads();
        broker.run(60_000);

        broker.session().queues().delete("work", false, false);
        broker.run(100_000);
        assertThat(broker.count("dead")).isLessThan(COUNT);
        broker.cutPowerAndStart();

        assertThat(broker.drain("dead").ids).isEqualTo(TestBroker.ids(0, COUNT));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPurgeWaitsForWhatHasExpiredUnlessItsQueueIsDeleted(boolean deleted) throws IOException {
        declareWork(true, Map.of("x-message-ttl", new Value.Whole(100_000)));
        broker.publish("work", 0, COUNT);
        broker.run(50_000);
        broker.publish("work", COUNT, COUNT + 10);
        stallReads();
        broker.run(60_000);

        var prepared = broker.session().queues().prepareToPurge("work");
        assertThat(prepared).isNotDone();
        if (deleted) {
            broker.session().queues().delete("work", false, false);
            assertThat(prepared).isDone();
        }
        broker.node().scheduler.reads.setSpeed(1);
        broker.run(10_000);

        assertThat(prepared).isDone();
        assertThat(broker.drain("dead").ids).isEqualTo(TestBroker.ids(0, COUNT));
    }

    @Test
    void anUnusedQueueDeadLettersWhatHasExpiredBeforeItGoes() throws IOException {
        declareWork(true, Map.of("x-message-ttl", new Value.Whole(5000), "x-expires", new Value.Whole(6000)));
        broker.publish("work", 0, COUNT);

        broker.node().jump(7000);
        broker.run(1000);

        assertThat(broker.drain("dead").ids).isEqualTo(TestBroker.ids(0, COUNT));
        assertThat(broker.engine().catalog().queues(List.of("/")).size()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"channel deleted", "topic deleted", "topic purged"})
    void whatAHandlerGaveUpOutlivesItsChannel(String fate) throws IOException {
        Topics.Name topic = new Topics.Name("orders", false);
        for (int id = 0; id < 3; id++) {
            TestMessage message = TestMessage.of(id, 100);
            TopicBatch batch = broker.session().batches().begin(topic);
            batch.add(message.envelope("", ""), message.body());
            batch.commit(0);
        }
        Inbox inbox = new Inbox(broker.engine());
        broker.session()
                .topics()
                .subscribe(broker.leases(), topic, new Topics.Name("billing", false), 0, inbox)
                .setWindow(10);
        broker.run(0);

        inbox.tags.forEach(broker.leases()::giveUp);
        switch (fate) {
            case "channel deleted" -> broker.session().topics().deleteChannel("orders", "billing");
            case "topic deleted" -> broker.session().topics().delete("orders");
            default -> broker.session().topics().purge("orders");
        }
        broker.run(0);

        assertThat(broker.drain("orders.billing.dead").ids).containsExactly(0, 1, 2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void delaysOutliveAnExchangeThatGoesByItself(boolean declaredAgain) throws IOException {
        broker.declare("due");
        declareFleetingDelays();
        broker.publish("later", "", TestMessage.of(1, 100).delayedBy(100_000));
        broker.commit();

        broker.cutPowerAndStart();
        broker.stop();
        broker.start();
        if (declaredAgain) {
            declareFleetingDelays();
            assertThat(broker.session().exchanges().delayedCount("later")).isOne();
        }
        broker.run(101_000);

        assertThat(broker.drain("due").ids).hasSize(declaredAgain ? 1 : 0);
        assertThat(broker.engine()
                        .catalog()
                        .undeliverable("/", "delayed_no_route")
                        .count())
                .isEqualTo(declaredAgain ? 0 : 1);
    }

    private void declareFleetingDelays() {
        Map<String, Value> arguments = Map.of(ExchangeType.DELAYED_TYPE, new Value.Chars("fanout"));
        broker.session()
                .exchanges()
                .declare("later", new ExchangeSpec(ExchangeType.DELAYED, false, false, false, arguments));
        broker.session().exchanges().bind("later", Exchanges.Target.QUEUE, "due", "", Map.of());
    }

    private void declareWork(boolean durable, Map<String, Value> more) {
        Map<String, Value> arguments = new HashMap<>(more);
        arguments.put("x-dead-letter-exchange", new Value.Chars(""));
        arguments.put("x-dead-letter-routing-key", new Value.Chars("dead"));
        broker.declare("dead");
        broker.session().queues().declare("work", new QueueSpec(durable, false, false, arguments));
    }

    private void stallReads() {
        broker.node().scheduler.reads.setSpeed(0);
    }
}
