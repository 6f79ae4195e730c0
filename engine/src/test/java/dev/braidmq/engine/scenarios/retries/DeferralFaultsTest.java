package dev.braidmq.engine.scenarios.retries;

import static dev.braidmq.engine.rig.TestBroker.BODY_BYTES;
import static dev.braidmq.engine.rig.TestBroker.RECLAIM_MILLIS;
import static dev.braidmq.engine.rig.TestBroker.SEGMENT_BYTES;
import static dev.braidmq.engine.rig.TestBroker.ids;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.backlog.Peek;
import dev.braidmq.engine.backlog.Selection;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.recovery.DataInspector;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.value.Address;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages that wait in their places outlast crashes and damage, and leave nothing behind. */
class DeferralFaultsTest extends WithRetries {
    /** More than a dispatcher wakes in one run. */
    private static final int MANY = 1500;

    @ParameterizedTest
    @ValueSource(longs = {0, RECLAIM_MILLIS})
    void timesAndCountsOutlastAPowerCutWithOrWithoutACheckpoint(long idleMillis) throws IOException {
        broker.declare("q", retries("all", HOUR, "x-delayed-retry-max", 9 * HOUR));
        broker.publish("q", 0, MANY);
        giveBack(Verdict.FAIL);
        skip(HOUR);
        giveBack(Verdict.FAIL);
        broker.publish("q", MANY, MANY + 1);
        giveBack(Verdict.FAIL);
        broker.run(idleMillis);

        broker.cutPowerAndStart();

        assertThat(backlog().deferred()).isEqualTo(MANY + 1);
        skip(HOUR);
        assertThat(broker.drain("q").ids).containsExactly(MANY);
        skip(HOUR);
        assertThat(broker.engine().catalog().queue("/", "q").readyBytes()).isEqualTo((long) MANY * BODY_BYTES);
        Inbox inbox = broker.drain("q");
        assertThat(inbox.ids).isEqualTo(ids(0, MANY));
        assertThat(inbox.returnCounts).containsOnly(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"drain", "purge", "delete"})
    void theirPagesGoWithThem(String how) {
        deferMany();
        broker.run(RECLAIM_MILLIS);
        assertThat(pageFiles()).isNotEmpty();

        switch (how) {
            case "purge" -> broker.session().queues().purge("q");
            case "delete" -> broker.session().queues().delete("q", false, false);
            default -> {
                skip(HOUR);
                broker.drain("q");
            }
        }
        broker.run(2 * RECLAIM_MILLIS);

        assertThat(pageFiles()).isEmpty();
    }

    @Test
    void aStepBackOfTheClockHoldsUpNoLaterRetry() {
        broker.declare("q", retries("all", 1000));
        broker.publish("q", 0, 1);
        giveBack(Verdict.FAIL);

        broker.node().stepClock(-HOUR);
        broker.publish("q", 1, 2);
        giveBack(Verdict.FAIL);
        broker.run(1200);
        assertThat(broker.drain("q").ids).containsExactly(1);

        broker.node().stepClock(HOUR);
        broker.run(200);
        assertThat(broker.drain("q").ids).containsExactly(0);
    }

    @Test
    void aQueueWhoseDispatcherHasRetiredStillWakesThem() {
        broker.declare("q", retries("all", 1000));
        broker.publish("q", 0, 1);
        giveBack(Verdict.FAIL);
        for (int other = 0; other < 1100; other++) {
            broker.declare("idle" + other);
            broker.drain("idle" + other);
        }

        broker.run(1000);

        assertThat(backlog().ready()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void damagedPagesLoseNoMessageAndLaterRetriesStillWait(boolean salvages) throws IOException {
        deferMany();
        broker.stop();
        for (String name : pageFiles()) {
            flip(name, (FileHeader.BYTES + broker.disk.contents(name).length) * 3 / 4);
        }
        startAgain(salvages);
        assertThat(backlog().unfinished()).isEqualTo(MANY);

        skip(HOUR);
        assertThat(giveBack(Verdict.FAIL).ids).isEqualTo(ids(0, MANY));
        broker.cutPowerAndStart();
        assertThat(backlog().deferred()).isEqualTo(MANY);

        skip(HOUR);
        assertThat(broker.drain("q").ids).isEqualTo(ids(0, MANY));
        broker.run(2 * RECLAIM_MILLIS);
        assertThat(broker.engine().problems()).isEmpty();
        assertThat(pageFiles()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDamagedMessageThatWaitsCanBeGivenUpOrSalvagedAround(boolean salvages) throws IOException {
        broker.declare("q", retries("all", HOUR));
        broker.publish("q", 0, 3);
        giveBack(Verdict.FAIL);
        broker.run(RECLAIM_MILLIS);
        broker.stop();
        String body = ISO_8859_1.decode(TestMessage.of(1, BODY_BYTES).body()).toString();
        for (String name : broker.disk.names()) {
            int position = new String(broker.disk.contents(name), ISO_8859_1).indexOf(body);
            if (position >= 0) {
                flip(name, position);
            }
        }
        startAgain(salvages);

        if (!salvages) {
            broker.await(broker.session()
                    .backlogs()
                    .peek(Address.parse("queue:q"), Peek.Start.FIRST, Selection.ALL, (one, id, held, note) -> true));
            broker.run(2000);
            assertThat(broker.giveUp(broker.engine().damage().all().get(0))).isOne();
            assertThat(backlog().deferred()).isEqualTo(2);
        }
        skip(HOUR);

        assertThat(broker.engine().catalog().queue("/", "q").readyBytes()).isEqualTo(2L * BODY_BYTES);
        assertThat(broker.drain("q").ids).containsExactly(0, 2);
    }

    @Test
    void inTheReserveConsumersThatFailEverythingDoNotGoThroughTheBacklog() throws IOException {
        broker = new TestBroker(new SimulatedDisk(1), TestBroker.options(16L * SEGMENT_BYTES, SEGMENT_BYTES, 100));
        broker.declare("q", retries("all", 10_000));
        broker.publish("q", 0, MANY);
        broker.run(RECLAIM_MILLIS);
        broker.disk.fill(5L * SEGMENT_BYTES);
        broker.run(200);
        Inbox inbox = new Inbox(broker.engine());
        broker.session()
                .queues()
                .subscribe(broker.leases(), "q", new ConsumeOptions(10, false, false, Map.of()), inbox);

        answerAll(Verdict.FAIL);
        assertThat(backlog().deferred()).isBetween(256L, 270L);

        broker.run(10_000);
        answerAll(Verdict.ACKNOWLEDGE);
        assertThat(backlog().unfinished()).isZero();
    }

    private void answerAll(Verdict verdict) {
        for (broker.commit(); broker.leases().heldCount() > 0; broker.commit()) {
            broker.leases().settle(0, true, verdict);
        }
    }

    private void deferMany() {
        broker.declare("q", retries("all", HOUR));
        broker.publish("q", 0, MANY);
        giveBack(Verdict.FAIL);
    }

    private void startAgain(boolean salvages) throws IOException {
        if (salvages) {
            SimulatedDisk copy = new SimulatedDisk(2);
            DataInspector inspector = new DataInspector(broker.disk, finding -> {});
            assertThat(inspector.isSound()).isFalse();
            inspector.copyTo(copy);
            broker = new TestBroker(copy, TestBroker.SMALL);
        } else {
            broker.start();
        }
    }

    private List<String> pageFiles() {
        return FileKind.PAGES.among(broker.disk.names());
    }

    private void flip(String name, int position) {
        byte[] bytes = broker.disk.contents(name);
        bytes[position] ^= 1;
        broker.disk.overwrite(name, bytes);
    }
}
