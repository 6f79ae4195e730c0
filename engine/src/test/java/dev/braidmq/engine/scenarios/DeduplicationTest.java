package dev.braidmq.engine.scenarios;

import static dev.braidmq.engine.rig.TestBroker.ids;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.publish.Publisher.Outcome;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestDialect;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.value.Value;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The keys that a queue or topic remembers: for how long, through what, and that their space comes back. */
class DeduplicationTest {
    private static final long WINDOW = 60_000;
    private static final long HOUR = 3_600_000;
    private static final int MANY = 3000;

    private TestBroker broker;

    @BeforeEach
    void bindAQueue() throws IOException {
        broker = new TestBroker();
        broker.declare("q");
        broker.session().exchanges().bind("amq.fanout", Exchanges.Target.QUEUE, "q", "", Map.of());
        setWindow(WINDOW);
    }

    @AfterEach
    void checkInvariants() {
        assertThat(broker.engine().invariantsHold()).isTrue();
    }

    @Test
    void theWindowRunsFromTheStoredCopyAndRepeatsDoNotExtendIt() {
        send(1, 7);
        broker.run(WINDOW - 1);
        send(2, 7);
        send(3, 8);
        broker.run(1);
        send(4, 7);
        send(5, 8);
        send(6, 7);

        assertThat(broker.drain("q").ids).containsExactly(1, 3, 4);
        assertThat(broker.engine().catalog().duplicates("/")).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"max-length", "dedup-window"})
    void keysAreForgottenAtOnceWhenTheirWindowOrSelectorGoes(String onlyKey) {
        send(1, 7);
        setPolicy(Map.of(onlyKey, new Value.Whole(WINDOW)));
        setWindow(WINDOW);
        send(2, 7);
        setWindow(2 * WINDOW);
        send(3, 7);

        assertThat(broker.drain("q").ids).containsExactly(1, 2);
    }

    @Test
    void aMessageFromBeforeThePluginsSettingCameBackHoldsNoKey() {
        setPolicy(Map.of("x-message-deduplication", new Value.Flag(true)));
        send(1, 7);
        setWindow(WINDOW);
        setPolicy(Map.of("x-message-deduplication", new Value.Flag(true)));

        assertThat(send(2, 7)).isEqualTo(Outcome.ROUTED);
        assertThat(send(3, 7)).isEqualTo(Outcome.DUPLICATE);
    }

    @Test
    void manyKeysOutlastACheckpointAndAPowerCut() throws IOException {
        sendAll(0, MANY);
        broker.run(20_000);
        sendAll(MANY, MANY + 100);
        assertThat(broker.drain("q").ids).hasSize(MANY + 100);
        broker.cutPowerAndStart();

        sendAll(0, MANY + 200);

        assertThat(broker.drain("q").ids).isEqualTo(ids(MANY + 100, MANY + 200));
    }

    @Test
    void aPublishThatAPowerCutLostLeavesNoKey() throws IOException {
        broker.commit();
        send(1, 7);
        broker.cutPowerAndStart();

        send(2, 7);

        assertThat(broker.drain("q").ids).containsExactly(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void settingTheClockBackNeitherLengthensNorShortensTheWindow(boolean restarts) throws IOException {
        send(1, 7);
        broker.node().stepClock(-HOUR);
        broker.run(WINDOW / 2);
        if (restarts) {
            broker.stop();
            broker.start();
        }
        send(2, 7);
        broker.run(WINDOW / 2);
        send(3, 7);

        assertThat(broker.drain("q").ids).containsExactly(1, 3);
    }

    @Test
    void timeInWhichTheBrokerIsDownCounts() throws IOException {
        send(1, 7);
        broker.stop();
        broker.node().jump(WINDOW);
        broker.start();

        send(2, 7);

        assertThat(broker.drain("q").ids).containsExactly(1, 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"window ends", "policy goes", "queue goes"})
    void theSpaceOfKeysComesBack(String how) {
        setWindow(HOUR);
        sendAll(0, MANY);
        broker.drain("q");
        broker.run(TestBroker.RECLAIM_MILLIS);
        assertThat(pageBytes()).isGreaterThan(MANY * 40L);

        switch (how) {
            case "window ends" -> broker.node().jump(HOUR);
            case "policy goes" -> setPolicy(Map.of("max-length", new Value.Whole(1)));
            default -> broker.session().queues().delete("q", false, false);
        }
        broker.run(2 * TestBroker.RECLAIM_MILLIS);

        assertThat(pageBytes()).isZero();
    }

    @Test
    void aSteadyFlowKeepsTheKeysOfTheLastWindowAndLittleMore() {
        for (int round = 0; round < 30; round++) {
            sendAll(Math.max(0, round - 2) * 100, round * 100 + 100);
            assertThat(broker.drain("q").ids).isEqualTo(ids(round * 100, round * 100 + 100));
            broker.run(WINDOW / 3);
        }

        assertThat(pageBytes()).isLessThan(MANY * 40L);
    }

    @Test
    void aDamagedPageCostsSomeKeysAndNoMessage() throws IOException {
        setWindow(HOUR);
        sendAll(0, MANY);
        broker.drain("q");
        broker.run(TestBroker.RECLAIM_MILLIS);
        broker.stop();
        for (String name : pageFiles()) {
            byte[] bytes = broker.disk.contents(name);
            for (int at = 1000; at < bytes.length - 2000; at += 40_000) {
                bytes[at] ^= 1;
            }
            broker.disk.overwrite(name, bytes);
        }
        broker.start();

        sendAll(MANY, MANY + 500);
        assertThat(broker.drain("q").ids).isEqualTo(ids(MANY, MANY + 500));
        broker.cutPowerAndStart();
        sendAll(0, MANY);
        assertThat(broker.drain("q").ids).hasSizeBetween(1, MANY - 1);
        sendAll(0, MANY);
        assertThat(broker.drain("q").ids).isEmpty();

        broker.run(2000);
        assertThat(broker.engine().problems()).isNotEmpty();
        broker.node().jump(2 * HOUR);
        broker.run(2 * TestBroker.RECLAIM_MILLIS);
        assertThat(broker.engine().problems()).as("once the keys have expired").isEmpty();
    }

    @Test
    void delayedCopiesAreJudgedByWhenTheyWereDue() throws IOException {
        broker.declareDelayed("later");
        for (int id = 1; id <= 3; id++) {
            broker.publish("later", "a", TestMessage.of(id, 10).delayedBy(HOUR));
            broker.run(WINDOW * 2 / 3);
        }
        broker.stop();
        broker.node().jump(2 * HOUR);
        broker.start();
        broker.run(1000);

        assertThat(broker.drain("later").ids).containsExactly(1, 3);
    }

    @Test
    void aHalfMessageIsARepeatOnlyOfOneThatWasCommittedHoweverLateItsOwnCommit() {
        List<Long> halves = ids(1, 4).stream()
                .map(id -> {
                    TopicBatch batch = broker.session().batches().begin("t", 1);
                    TestMessage message = TestMessage.of(id, 10);
                    batch.add(message.envelope("", "a"), message.body());
                    return batch.prepare(0, "senders", 1000).locator();
                })
                .toList();

        broker.await(broker.session().prepared().resolve(halves.get(0), "senders", false));
        broker.await(broker.session().prepared().resolve(halves.get(1), "senders", true));
        assertThat(broker.session().partitions().extent("t", 0).endOffset()).isEqualTo(1);
        broker.run(3 * WINDOW);
        broker.await(broker.session().prepared().resolve(halves.get(2), "senders", true));

        assertThat(broker.session().partitions().extent("t", 0).endOffset()).isEqualTo(1);
    }

    @Test
    void aQueuedMessageHoldsItsKeyWhileThousandsPassItAndTheirSpaceComesBack() throws IOException {
        setPolicy(Map.of("x-message-deduplication", new Value.Flag(true)));
        send(0, 0);
        broker.hold("q");
        for (int from = 1; from < MANY; from += 100) {
            sendAll(from, from + 100);
            assertThat(broker.drain("q").ids).hasSize(100);
            assertThat(send(0, 0)).isEqualTo(Outcome.DUPLICATE);
        }
        broker.run(2 * TestBroker.RECLAIM_MILLIS);
        assertThat(pageBytes()).isLessThan(MANY * 40L);
        broker.cutPowerAndStart();
        assertThat(send(0, 0)).isEqualTo(Outcome.DUPLICATE);

        Inbox held = broker.hold("q");
        broker.leases().settle(held.tags.get(0), false, Verdict.ACKNOWLEDGE);

        assertThat(send(0, 0)).isEqualTo(Outcome.ROUTED);
        broker.drain("q");
        broker.run(2 * TestBroker.RECLAIM_MILLIS);
        assertThat(pageBytes()).isZero();
    }

    @Test
    void aMessageThatWaitsForItsRetryHoldsItsKey() {
        setPolicy(Map.of("x-message-deduplication", new Value.Flag(true)));
        send(1, 7);
        broker.leases().defer(broker.hold("q").tags.get(0), 1000);

        assertThat(send(2, 7)).isEqualTo(Outcome.DUPLICATE);
        broker.run(2000);
        assertThat(send(3, 7)).isEqualTo(Outcome.DUPLICATE);
        assertThat(broker.drain("q").ids).containsExactly(1);
    }

    private void setWindow(long millis) {
        setPolicy(Map.of("dedup-window", new Value.Whole(millis), "dedup-by", new Value.Chars("routing-key")));
    }

    private void setPolicy(Map<String, Value> definition) {
        Policy policy = new Policy("once", NamePattern.of(".*"), Policy.Scope.ALL, 0, definition);
        broker.await(broker.engine().policies().set("/", policy, Actor.BROKER));
    }

    private Outcome send(int id, int key) {
        TestMessage message = TestMessage.of(id, 10);
        Envelope envelope = message.envelope("amq.fanout", TestDialect.UNIQUE_PREFIX + key);
        return broker.session().publisher().publish(Message.of(envelope, message.body()));
    }

    /** Sends messages whose keys are their ids. */
    private void sendAll(int fromId, int toId) {
        for (int id = fromId; id < toId; id++) {
            broker.publish("amq.fanout", TestDialect.UNIQUE_PREFIX + id, TestMessage.of(id, 10));
        }
        broker.commit();
    }

    private List<String> pageFiles() {
        return broker.disk.names().stream()
                .filter(name -> name.endsWith(".pgs"))
                .toList();
    }

    private long pageBytes() {
        return pageFiles().stream()
                .mapToLong(name -> broker.disk.contents(name).length)
                .sum();
    }
}
