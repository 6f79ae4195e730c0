package dev.braidmq.engine.scenarios.retries;

import static dev.braidmq.engine.rig.TestBroker.BODY_BYTES;
import static dev.braidmq.engine.rig.TestBroker.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.backlog.Peek;
import dev.braidmq.engine.backlog.Selection;
import dev.braidmq.engine.catalog.DelayedView;
import dev.braidmq.engine.catalog.QueueView;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What delayed retries mean to consumers and operators. */
class DelayedRetryTest extends WithRetries {
    private static final Address QUEUE = Address.parse("queue:q");

    @ParameterizedTest
    @CsvSource({
        "all, FAIL, 1",
        "all, REQUEUE, 1",
        "failed, FAIL, 1",
        "failed, REQUEUE, 0",
        "returned, FAIL, 0",
        "returned, REQUEUE, 1",
        "disabled, FAIL, 0"
    })
    void theTypeSaysWhichReturnsWait(String type, Verdict verdict, int waiting) {
        broker.declare("q", retries(type, 1000));
        broker.publish("q", 0, 1);

        giveBack(verdict);

        assertThat(backlog().deferred()).isEqualTo(waiting);
        assertThat(backlog().ready()).isEqualTo(1 - waiting);
        assertThat(backlog().unfinished()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "quorum"})
    void eachFailureWaitsLongerAndAReturnDoesNot(String type) {
        broker.declare("q", retries("all", 1000, "x-delayed-retry-max", 2500, "x-queue-type", type));
        broker.publish("q", 0, 1);

        assertWaits(Verdict.REQUEUE, 1000);
        assertWaits(Verdict.FAIL, 1000);
        assertWaits(Verdict.FAIL, 2000);
        assertWaits(Verdict.REQUEUE, 2000);
        assertWaits(Verdict.FAIL, 2500);

        assertThat(broker.hold("q").returnCounts).containsExactly(5);
    }

    @Test
    void aFactorSpreadsMessagesThatCameBackTogether() {
        broker.declare("q", retries("all", 1000, "x-delayed-retry-factor", 4));
        broker.publish("q", 0, 100);
        giveBack(Verdict.REQUEUE);
        broker.run(1250);

        assertThat(giveBack(Verdict.REQUEUE).ids).isEqualTo(ids(0, 100));

        broker.run(3999);
        assertThat(broker.count("q")).isZero();
        broker.run(501);
        assertThat(broker.count("q")).isBetween(25L, 75L);
        broker.run(500);
        assertThat(broker.count("q")).isEqualTo(100);
    }

    @Test
    void whatAClosedChannelHeldWaitsAndComesBackToItsOldPlace() {
        broker.declare("q", retries("failed", 1000));
        broker.publish("q", 0, 1);
        Leases leaving = broker.session().consumers().open((tag, timeoutMillis) -> {});
        broker.session().queues().get(leaving, "q", false, new Inbox(broker.engine()));
        broker.run(0);
        leaving.close();
        broker.publish("q", 1, 3);
        assertThat(backlog().ready()).isEqualTo(2);
        QueueView view = broker.engine().catalog().queue("/", "q");
        assertThat(List.of(view.bodyBytes(), view.readyBytes(), view.heldBytes()))
                .containsExactly(3L * BODY_BYTES, 2L * BODY_BYTES, 0L);

        broker.run(1000);

        assertThat(broker.drain("q").ids).isEqualTo(ids(0, 3));
    }

    @Test
    void onlyFailuresCountTowardsTheDeliveryLimitAndTheLastDoesNotWait() {
        broker.declare("dead");
        broker.declare(
                "q",
                retries(
                        "all",
                        10,
                        "x-queue-type",
                        "quorum",
                        "x-delivery-limit",
                        1,
                        "x-dead-letter-exchange",
                        "",
                        "x-dead-letter-routing-key",
                        "dead"));
        broker.publish("q", 0, 1);
        for (Verdict verdict : List.of(Verdict.REQUEUE, Verdict.FAIL, Verdict.REQUEUE, Verdict.REQUEUE)) {
            assertThat(giveBack(verdict).ids).containsExactly(0);
            broker.run(10);
        }
        assertThat(broker.count("dead")).isZero();

        giveBack(Verdict.FAIL);

        assertThat(broker.count("dead")).isOne();
        assertThat(backlog().unfinished()).isZero();
    }

    @Test
    void aMessageExpiresOnlyOnceItIsBack() {
        broker.declare("q", retries("all", 1000, "x-message-ttl", 500));
        broker.publish("q", 0, 1);
        giveBack(Verdict.FAIL);

        broker.run(999);
        assertThat(backlog().deferred()).isOne();
        broker.run(1);
        assertThat(backlog().unfinished()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"x-max-length, 3", "x-max-length-bytes, 1500"})
    void waitingMessagesCountTowardsALimitButOnlyReadyOnesAreDropped(String limit, int value) {
        broker.declare("q", retries("all", 1000, limit, value));
        broker.publish("q", 0, 2);
        giveBack(Verdict.FAIL);

        broker.publish("q", 2, 5);
        broker.run(1000);

        assertThat(broker.drain("q").ids).containsExactly(0, 1, 4);
    }

    @Test
    void aPurgeTakesThemAndAReplayBringsThemBackWithoutTheirCounts() {
        broker.declare("q", retries("all", 1000, "x-retention", "1h"));
        broker.publish("q", 0, 2);
        giveBack(Verdict.FAIL);
        assertThatThrownBy(() -> broker.session().queues().delete("q", false, true))
                .hasMessageContaining("not empty");
        broker.publish("q", 2, 3);

        assertThat(broker.session().queues().purge("q")).isEqualTo(3);
        broker.run(2000);
        assertThat(backlog().unfinished()).isZero();

        assertThat(broker.await(broker.session().backlogs().replay(QUEUE, 0))).isEqualTo(3);
        assertThat(broker.engine().catalog().queue("/", "q").readyBytes()).isEqualTo(3L * BODY_BYTES);
        assertThat(broker.hold("q").returnCounts).containsExactly(0, 0, 0);
    }

    @Test
    void operatorsSeeAndDropThemAsDelayedMessages() {
        broker.declare("q", retries("all", 1000));
        broker.publish("q", 0, 4);
        long startMillis = broker.node().nowMillis();
        List<Long> tags = broker.hold("q").tags;
        broker.leases().settle(tags.get(2), false, Verdict.FAIL);
        broker.run(10);
        broker.leases().settle(tags.get(0), false, Verdict.FAIL);
        broker.leases().defer(tags.get(1), HOUR);
        broker.commit();

        assertThat(broker.engine().catalog().delayedCounts()).containsExactly(Map.entry("/", 3L));
        assertThat(broker.engine().catalog().delayed(List.of("/")).view(0))
                .isEqualTo(new DelayedView("/", QUEUE, 3, 3L * BODY_BYTES));
        assertThat(peekDelayed(0, startMillis)).containsExactly("2 in 1000", "0 in 1010", "1 in " + (HOUR + 10));
        assertThat(peekDelayed(1, startMillis)).containsExactly("0 in 1010", "1 in " + (HOUR + 10));
        assertThat(peekDelayed(2, startMillis)).containsExactly("1 in " + (HOUR + 10));
        broker.declare("other");
        assertThat(broker.await(broker.session().backlogs().redrive(QUEUE, Selection.ALL, "other", 10, null))
                        .skipped())
                .containsEntry("it waits to be retried", 2L);

        assertThat(broker.session().backlogs().purgeDelayed(QUEUE)).isEqualTo(3);
        broker.run(2000);
        assertThat(backlog().unfinished()).isEqualTo(backlog().unacknowledged()).isOne();
    }

    @Test
    void aMessageKeepsItsTimeWhenThePolicyGoes() {
        broker.declare("q");
        broker.publish("q", 0, 1);
        Map<String, Value> definition =
                Map.of("delayed-retry-type", new Value.Chars("all"), "delayed-retry-min", new Value.Whole(5000));
        broker.await(broker.engine()
                .policies()
                .set("/", new Policy("p", NamePattern.of("q"), Policy.Scope.QUEUES, 0, definition), Actor.BROKER));
        giveBack(Verdict.FAIL);

        broker.await(broker.engine().policies().delete("/", Policy.Kind.REGULAR, "p", Actor.BROKER));
        broker.run(4900);
        assertThat(broker.count("q")).isZero();
        broker.run(100);

        assertThat(giveBack(Verdict.FAIL).ids).containsExactly(0);
        assertThat(broker.count("q")).isOne();
    }

    @Test
    void aChannelFollowsItsTopicAndCountsEveryAttempt() {
        broker.declare("t", retries("all", 1000, "x-queue-type", "stream", "x-delayed-retry-max", HOUR));
        Inbox inbox = subscribeToChannel();
        broker.publish("t", 0, 1);

        for (int failures = 1; failures <= 4; failures++) {
            broker.leases().defer(inbox.tags.get(0), 0);
            broker.run(1000L * failures - 1);
            assertThat(deferredInChannel()).isOne();
            broker.run(1);
        }

        assertThat(inbox.returnCounts).isEqualTo(ids(0, 5));
    }

    @Test
    void aLimitOnTheTopicRemovesAWaitingMessageAndSoDoesEmptyingTheChannel() {
        broker.declare("t", retries("all", HOUR, "x-queue-type", "stream", "x-max-length-bytes", 3 * BODY_BYTES));
        Inbox inbox = subscribeToChannel();
        broker.publish("t", 0, 3);
        broker.leases().settle(0, true, Verdict.FAIL);

        broker.publish("t", 3, 4);
        broker.run(2000);
        assertThat(deferredInChannel()).isEqualTo(2);
        skip(HOUR);
        assertThat(inbox.ids).containsExactly(0, 1, 2, 3, 1, 2);

        broker.leases().settle(0, true, Verdict.FAIL);
        broker.session().topics().emptyChannel("t", "c");
        assertThat(deferredInChannel()).isZero();
        skip(HOUR);
        assertThat(inbox.ids).hasSize(6);
    }

    @Test
    void underOrderByAConsumersOwnDelayKeepsThePlaceAndIsNoFailure() throws IOException {
        broker.declare(
                "q",
                Map.of(
                        "x-order-by",
                        new Value.Chars("routing-key"),
                        "x-queue-type",
                        new Value.Chars("quorum"),
                        "x-delivery-limit",
                        new Value.Whole(0)));
        broker.publish("q", 0, 1);
        broker.leases().defer(broker.hold("q").tags.get(0), 5000);
        broker.publish("q", 1, 2);
        broker.cutPowerAndStart();
        assertThat(backlog().deferred()).isOne();

        broker.run(5000);

        Inbox inbox = broker.drain("q");
        assertThat(inbox.ids).containsExactly(0, 1);
        assertThat(inbox.returnCounts).containsExactly(1, 0);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, TestBroker.RECLAIM_MILLIS})
    void aMessageThatBacksOffHoldsItsKeyAndThoseThatWerePassedOverAreNotCounted(long idleMillis) throws IOException {
        broker.declare("q", retries("all", HOUR, "x-order-by", "routing-key", "x-queue-type", "quorum"));
        broker.session().exchanges().bind("amq.fanout", Exchanges.Target.QUEUE, "q", "", Map.of());
        ids(0, 3).forEach(id -> broker.publish("amq.fanout", id < 2 ? "a" : "b", TestMessage.of(id, BODY_BYTES)));
        Inbox first = broker.hold("q");
        assertThat(first.ids).containsExactly(0, 2);
        broker.leases().settle(first.tags.get(0), false, Verdict.FAIL);
        broker.commit();
        broker.run(idleMillis);

        broker.cutPowerAndStart();

        Inbox second = broker.drain("q");
        assertThat(second.ids).containsExactly(2);
        assertThat(second.returnCounts).containsExactly(1);
        skip(HOUR);
        Inbox third = broker.drain("q");
        assertThat(third.ids).containsExactly(0, 1);
        assertThat(third.returnCounts).containsExactly(1, 0);
    }

    private void assertWaits(Verdict verdict, long millis) {
        assertThat(giveBack(verdict).ids).containsExactly(0);
        broker.run(millis - 1);
        assertThat(broker.count("q")).isZero();
        broker.run(1);
        assertThat(broker.count("q")).isOne();
    }

    /** Asks for one message a page. */
    private List<String> peekDelayed(long skipCount, long startMillis) {
        List<String> seen = new ArrayList<>();
        Peek.DelayedViewer viewer = (one, id, dueMillis) -> {
            seen.add(TestMessage.in(one.message().envelope()).id() + " in " + (dueMillis - startMillis));
            return false;
        };
        for (Peek.Start start = new Peek.Start(null, false, null, skipCount); ; ) {
            Peek.Page page = broker.await(broker.session().backlogs().peekDelayed(QUEUE, start, Selection.ALL, viewer));
            if (page.atEnd()) {
                return seen;
            }
            start = new Peek.Start(page.next(), false, null, 0);
        }
    }
}
