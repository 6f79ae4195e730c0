package dev.braidmq.engine.pop;

import static dev.braidmq.engine.rig.TestBroker.RECLAIM_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.PasswordHash;
import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.audit.Origin;
import dev.braidmq.engine.group.ConsumeMode;
import dev.braidmq.engine.group.GroupSettings;
import dev.braidmq.engine.rig.TestPopReader;
import dev.braidmq.engine.session.Session;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Leases, receipts, attempts and waiting. */
class PopTest extends WithPops {
    @Test
    void consumersShareOnePartitionAndAMessageComesBackUnlessAcknowledged() {
        send(0, 6);
        List<Got> first = pop(2);
        List<Got> second = pop(ask -> {
            ask.session = broker.node().openSession();
            ask.count = 3;
        });
        assertThat(idsOf(first)).containsExactly(0, 1);
        assertThat(idsOf(second)).containsExactly(2, 3, 4);

        acknowledgeAll(List.of(first.get(1), second.get(0)));
        assertThat(lag()).isEqualTo(4);
        assertThat(view().backlog().unacknowledged()).isEqualTo(3);
        assertThat(view().backlog().ready()).isOne();

        skip(MINUTE);
        assertThat(view().backlog().unacknowledged()).isZero();
        assertThat(popAll())
                .extracting(Got::id, Got::attempt)
                .containsExactly(tuple(0, 2), tuple(3, 2), tuple(4, 2), tuple(5, 1));
    }

    @Test
    void aPopKeepsToItsPartitionItsSizeAndItsFilter() {
        send(0, "red", 0, 2);
        send(1, "blue", 2, 3);
        send(1, "red", 3, 6);

        List<Got> got = pop(ask -> {
            ask.partition = 1;
            ask.maxBytes = 130;
            ask.reader = new TestPopReader("red"::equals);
        });

        assertThat(idsOf(got)).containsExactly(3, 4);
        assertThat(lag()).isEqualTo(5);
        assertThat(idsOf(pop(ask -> ask.maxBytes = 1))).hasSize(1);
    }

    @Test
    void aMessageThatFindsNoRoomInABatchLeadsTheNext() {
        send(0, "", 0, 1);
        send(1, "", 1, 2);
        assertThat(idsOf(pop(ask -> ask.maxBytes = 1))).containsExactly(0);

        send(0, "", 2, 3);

        assertThat(idsOf(pop(ask -> ask.maxBytes = 1))).containsExactly(1);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, RECLAIM_MILLIS})
    void leasesAndReceiptsOutlastAPowerCutWithOrWithoutACheckpoint(long idleMillis) throws IOException {
        send(0, 4);
        pop(4);
        skip(MINUTE);
        List<Got> got = pop(ask -> ask.invisibleMillis = HOUR);
        acknowledgeAll(got.subList(1, 2));
        broker.run(idleMillis);

        broker.cutPowerAndStart();

        assertThat(popAll()).isEmpty();
        acknowledgeAll(got.subList(2, 3));
        skip(HOUR);
        assertThat(popAll()).extracting(Got::id, Got::attempt).containsExactly(tuple(0, 3), tuple(3, 3));
    }

    @Test
    void onlyTheLatestReceiptOfALeaseThatHasNotEndedCounts() {
        send(0, 2);
        Got first = pop(1).get(0);
        Got changed = change(first, 1000);
        assertThat(acknowledge(first)).isEqualTo(Pops.Outcome.STALE);
        assertThat(change(first, 1000)).isNull();

        // No time passes, so only the engine keeps these receipts apart.
        Got ended = change(changed, 0);
        assertThat(acknowledge(ended)).isEqualTo(Pops.Outcome.STALE);
        Got again = pop(1).get(0);
        assertThat(again.id()).isZero();
        assertThat(List.of(first, changed, ended)).allMatch(old -> acknowledge(old) == Pops.Outcome.STALE);

        long popMillis = again.receipt().popMillis();
        assertThat(List.of(
                        new Receipt(false, 0, 1, popMillis),
                        new Receipt(false, 0, 2, popMillis),
                        new Receipt(false, 0, -1, popMillis),
                        new Receipt(false, 9, 0, popMillis),
                        new Receipt(true, 0, 0, popMillis)))
                .allMatch(invented -> acknowledge(new Got(0, 0, invented)) == Pops.Outcome.STALE);
        assertThat(acknowledge(again)).isEqualTo(Pops.Outcome.DONE);
        assertThat(acknowledge(again)).isEqualTo(Pops.Outcome.FINISHED_BEFORE);
    }

    @Test
    void attemptsEndInTheDeadLettersFromWhereARedriveBringsThemBack() {
        broker.session().groups().declare(GROUP, new GroupSettings(true, 1));
        send(0, 2);
        Got forwarded = pop(2).get(1);
        assertThat(broker.await(
                        broker.session().pops().deadLetter(GROUP, TOPIC, forwarded.receipt(), TestPopReader.ALL)))
                .isEqualTo(Pops.Outcome.DONE);
        skip(MINUTE);
        assertThat(popAll()).extracting(Got::id, Got::attempt).containsExactly(tuple(0, 2));
        skip(MINUTE);

        assertThat(popAll()).isEmpty();
        assertThat(lag()).isZero();
        assertThat(idsOf(popAll(ask -> {
                    ask.group = "inspector";
                    ask.topic = DEAD_LETTERS;
                    ask.fromFirst = false;
                })))
                .containsExactly(1, 0);

        broker.await(broker.session().partitions().withMessage(broker.await(locatorOfFirstDeadLetter()), dead -> {
            broker.session().retries().revive(broker.session().rights().vhost(), GROUP, dead.message());
            return true;
        }));
        assertThat(drain()).containsExactly(1);
    }

    @Test
    void aWaitingPollGetsWhatArrivesOrComesBackAndOtherwiseNothing() {
        var first = poll(ask -> ask.waitMillis = 20_000);
        CompletableFuture<Popped> withdrawn = waiting().send();
        var second = poll(ask -> ask.waitMillis = 30_000);
        var third = poll(ask -> ask.waitMillis = 30_000);
        broker.run(5000);
        withdrawn.cancel(false);

        send(0, 1);
        assertThat(idsOf(first.getNow(null))).containsExactly(0);
        change(first.join().get(0), 250);
        broker.run(249);
        assertThat(second).isNotDone();
        broker.run(2);
        assertThat(idsOf(second.getNow(null))).containsExactly(0);

        broker.run(24_000);
        assertThat(third).isNotDone();
        broker.run(1000);
        assertThat(third.getNow(null)).isEmpty();
    }

    @Test
    void aNewGroupStartsAtTheEndOfAllButAYoungPartition() {
        send(0, "", 0, 2);
        skip(HOUR);
        send(1, "", 2, 4);

        assertThat(idsOf(popAll(ask -> ask.fromFirst = false))).containsExactly(2, 3);
    }

    @Test
    void leasesAreRenewedUntilTheyAreChangedOrTheirClientHasGone() {
        send(0, 4);
        Session client = broker.node().openSession();
        List<Got> got = pop(ask -> {
            ask.session = client;
            ask.count = 3;
            ask.renewFor = "one";
        });
        pop(ask -> {
            ask.session = client;
            ask.renewFor = "two";
        });
        change(got.get(1), 2 * MINUTE);
        broker.run(5 * MINUTE);
        assertThat(drain()).containsExactly(1);
        acknowledgeAll(got.subList(0, 1));

        client.pops().release("one");
        broker.run(1000);
        assertThat(drain()).containsExactly(2);

        client.close();
        assertThat(drain()).isEmpty();
        broker.run(MINUTE);
        assertThat(drain()).containsExactly(3);
    }

    @Test
    void leasesAreRenewedForAClientThatIsAwayOnlyIfItIsSoonBack() {
        send(0, 2);
        Session proxy = broker.node().openSession();
        for (String client : List.of("back", "gone")) {
            pop(ask -> {
                ask.session = proxy;
                ask.count = 1;
                ask.renewFor = client;
            });
            proxy.pops().setAway(client, true);
        }

        broker.run(35_000);
        proxy.pops().setAway("back", false);
        broker.run(5 * MINUTE);

        assertThat(drain()).containsExactly(1);
    }

    @Test
    void whatReachedNobodyComesBackAtOnceAndIsNotCounted() {
        readsInOrder = true;
        send(0, 3);
        pop(ask -> ask.attemptId = "a");
        assertThat(pop(ask -> ask.attemptId = "b")).isEmpty();

        List<Got> again = pop(ask -> ask.attemptId = "a");
        assertThat(again).extracting(Got::id, Got::attempt).containsExactly(tuple(0, 1), tuple(1, 1), tuple(2, 1));
        acknowledgeAll(again.subList(0, 1));
        assertThat(pop(ask -> ask.attemptId = "a")).isEmpty();

        broker.session()
                .pops()
                .giveBack(GROUP, TOPIC, again.stream().map(Got::receipt).toList());
        assertThat(pop(3)).extracting(Got::id, Got::attempt).containsExactly(tuple(1, 1), tuple(2, 1));
    }

    @Test
    void badRequestsAreRefusedAndMakeNoGroup() {
        assertThatThrownBy(() -> poll(ask -> ask.topic = "none")).hasMessageContaining("no topic 'none'");
        assertThatThrownBy(() -> poll(ask -> ask.partition = 2)).hasMessageContaining("has partitions 0 to 1");
        assertThatThrownBy(() -> poll(ask -> ask.count = 0)).hasMessageContaining("at least 1");
        assertThatThrownBy(() -> poll(ask -> ask.invisibleMillis = 0)).hasMessageContaining("invisibility");
        assertThatThrownBy(() -> poll(ask -> ask.invisibleMillis = Long.MAX_VALUE))
                .hasMessageContaining("invisibility");

        assertThat(broker.session().groups().status(GROUP)).isEmpty();
    }

    @Test
    void itTakesTheRightToReadTheTopicEvenInTheMiddleOfAWait() {
        send(0, 1);
        Got got = pop(1).get(0);
        Engine engine = broker.engine();
        engine.users()
                .set(new User("ann", PasswordHash.quick("ann", new SplittableRandom(1)), List.of()), Actor.BROKER);
        engine.users().grant("/", "ann", Permission.of("", "", TOPIC), Actor.BROKER);
        Session ann = engine.openSession(
                engine.logins().logIn("ann", "ann", true, Origin.LOCAL).join().orElseThrow(), reason -> {});
        Ask ask = waiting();
        ask.session = ann;
        CompletableFuture<Popped> poll = ask.send();
        assertThatThrownBy(() -> ann.groups().setMode(GROUP, TOPIC, ConsumeMode.DEFAULT))
                .hasMessageContaining("configure access");
        assertThatThrownBy(() -> ann.batches().recall(TOPIC, "1-1-1-1")).hasMessageContaining("write access");

        engine.users().grant("/", "ann", Permission.of("", "", "news"), Actor.BROKER);
        send(1, 2);

        assertThat(poll).isCompletedExceptionally();
        assertThatThrownBy(() -> ann.pops().acknowledge(GROUP, TOPIC, got.receipt()))
                .hasMessageContaining("read access");
        broker.session().groups().declare(GROUP, new GroupSettings(false, 16));
        assertThatThrownBy(() -> pop(1)).hasMessageContaining("is disabled");
    }

    private Ask waiting() {
        Ask ask = new Ask();
        ask.waitMillis = 30_000;
        return ask;
    }

    private CompletableFuture<Long> locatorOfFirstDeadLetter() {
        Ask ask = new Ask();
        ask.group = "finder";
        ask.topic = DEAD_LETTERS;
        return ask.send().thenApply(popped -> popped.messages().get(0).message().locator());
    }
}
