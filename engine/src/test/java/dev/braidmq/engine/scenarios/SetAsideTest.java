package dev.braidmq.engine.scenarios;

import static dev.braidmq.engine.rig.TestBroker.BODY_BYTES;
import static dev.braidmq.engine.rig.TestBroker.RECLAIM_MILLIS;
import static dev.braidmq.engine.rig.TestBroker.ids;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.backlog.Peek;
import dev.braidmq.engine.backlog.Redrive;
import dev.braidmq.engine.backlog.Selection;
import dev.braidmq.engine.damage.DamageView;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.KnownDamage;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is damaged is set aside and named, all else goes on, and an operator can give it up while the broker runs. */
class SetAsideTest {
    private static final Topics.Name TOPIC = new Topics.Name("t", false);
    private static final Topics.Name CHANNEL = new Topics.Name("c", false);
    private static final Map<String, Value> DIES_TO_DEAD = Map.of(
            "x-message-ttl", new Value.Whole(100_000),
            "x-dead-letter-exchange", new Value.Chars(""),
            "x-dead-letter-routing-key", new Value.Chars("dead"));

    private TestBroker broker;

    @BeforeEach
    void start() throws IOException {
        broker = new TestBroker();
    }

    @Test
    void oneCommandDropsAMessageFromEveryQueueThatHoldsItForGood() throws IOException {
        for (String queue : List.of("a", "b")) {
            broker.declare(queue, Map.of("x-retention", new Value.Chars("1h")));
            broker.session().exchanges().bind("amq.fanout", Exchanges.Target.QUEUE, queue, "", Map.of());
        }
        ids(0, 10).forEach(id -> broker.publish("amq.fanout", "", TestMessage.of(id, BODY_BYTES)));
        restartAfter(() -> flipBody(4));

        assertThat(broker.drain("a").ids).isEqualTo(ids(0, 4));
        DamageView damage = theDamage();
        assertThat(broker.engine().problems(vhost -> true))
                .singleElement()
                .asString()
                .contains("queue 'a' in vhost '/' and 1 more", "braid damage give-up " + damage.id());
        assertThat(broker.engine().problems()).singleElement().asString().doesNotContain("queue 'a'");

        assertThat(broker.giveUp(damage)).isEqualTo(2);
        assertThat(broker.engine().problems()).isEmpty();
        assertThat(broker.engine().catalog().drops("/")).containsEntry(DropReason.DAMAGED, 2L);
        broker.cutPowerAndStart();
        assertThat(broker.await(broker.session().backlogs().replay(Address.parse("queue:a"), 0)))
                .isEqualTo(4);
        assertThat(broker.drain("a").ids).isEqualTo(allBut(10, 4));
        assertThat(broker.drain("b").ids).isEqualTo(allBut(10, 4));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void purgingOrDeletingTheOwnerEndsIt(boolean deletes) throws IOException {
        broker.declare("q");
        broker.publish("q", 0, 10);
        restartAfter(() -> flipBody(4));
        broker.drain("q");
        DamageView damage = theDamage();

        if (deletes) {
            broker.session().queues().delete("q", false, false);
        } else {
            broker.session().queues().purge("q");
        }
        broker.commit();

        assertThat(broker.engine().problems()).isEmpty();
        assertThatThrownBy(() -> broker.giveUp(damage)).hasMessageContaining("nothing is set aside");
    }

    @Test
    void aConsumerFinishesWhatCameBeforeAndIsThenTold() throws IOException {
        broker.declare("q");
        broker.publish("q", 0, 10);
        restartAfter(() -> flipBody(4));
        Inbox inbox = new Inbox(broker.engine());
        broker.session().queues().subscribe(broker.leases(), "q", new ConsumeOptions(0, false, false, Map.of()), inbox);
        broker.run(2000);
        assertThat(inbox.ids).isEqualTo(ids(0, 4));
        assertThat(inbox.failures).isEmpty();

        broker.leases().settle(0, true, Verdict.ACKNOWLEDGE);
        broker.run(1000);

        assertThat(inbox.failures).hasSize(1);
        assertThat(broker.count("q")).isEqualTo(6);
    }

    @Test
    void aDeadLetterWaitsAloneAndIsSentOnceItsFileIsMended() throws IOException {
        broker.declare("dead");
        broker.declare("q", DIES_TO_DEAD);
        broker.publish("q", 0, 10);
        Runnable flip = flipOfBody(4);
        restartAfter(flip);
        broker.node().jump(100_000);
        broker.run(200);

        assertThat(broker.count("q")).isZero();
        assertThat(broker.count("dead")).isEqualTo(9);
        assertThat(theDamage().owner()).isEqualTo("the pending dead letters of queue 'q' in vhost '/'");

        flip.run();
        assertThatThrownBy(() -> broker.giveUp(theDamage())).hasMessageContaining("can be read again");
        assertThat(broker.drain("dead").ids).containsExactlyInAnyOrderElementsOf(ids(0, 10));
        assertThat(broker.engine().problems()).isEmpty();
    }

    @Test
    void purgingDeadLettersReachesThoseThatAreDamaged() throws IOException {
        broker.declare("dead");
        broker.declare("q", DIES_TO_DEAD);
        broker.publish("q", 0, 10);
        restartAfter(() -> flipBody(4));
        broker.node().jump(100_000);
        theDamage();

        assertThat(broker.session().backlogs().purgeDeadLetters(Address.parse("queue:q")))
                .isEqualTo(1);
        broker.run(2000);
        assertThat(broker.engine().problems()).isEmpty();
        assertThat(broker.drain("dead").ids).isEqualTo(allBut(10, 4));
    }

    @Test
    void reclamationGoesOnAndSparesAllThatADamagedPageNames() throws IOException {
        broker.declare("q");
        broker.publish("q", 0, 400);
        restartAfter(this::flipAPage);
        String damaged = pagedFile();
        broker.run(RECLAIM_MILLIS);
        long usedBytes = broker.disk.usedBytes();

        broker.declare("churn");
        broker.publish("churn", 1000, 5000);
        broker.drain("churn");
        broker.run(2 * RECLAIM_MILLIS);

        assertThat(broker.disk.usedBytes() - usedBytes).isLessThan(4000L * BODY_BYTES / 4);
        assertThat(broker.engine().damage().all())
                .isNotEmpty()
                .allMatch(one -> one.kind() == DamageView.Kind.INDEX_PAGE);
        flip(damaged, FileHeader.BYTES);
        broker.run(11_000);
        assertThat(broker.engine().problems()).isEmpty();
        assertThat(broker.drain("q").ids).isEqualTo(ids(0, 400));
    }

    @Test
    void reclamationSparesTheBodyThatADamagedEnvelopeLinksToAndPacksADamagedBody() throws IOException {
        broker.declare("gone");
        broker.declare("large");
        broker.declare("small");
        TestMessage inParts = TestMessage.of(7777, 3 * TestBroker.SEGMENT_BYTES);
        broker.publish("", "large", inParts);
        broker.publish("gone", 1000, 1300);
        broker.publish("small", 0, 3);
        broker.publish("gone", 1000, 1600);
        broker.session().queues().purge("gone");
        Runnable flip = flipOf(inParts.envelope("", "").properties());
        restartAfter(() -> {
            flip.run();
            flipBody(1);
        });
        broker.run(RECLAIM_MILLIS);

        assertThat(broker.engine().damage().all())
                .map(DamageView::cause)
                .anyMatch(cause -> cause.contains(".pack"))
                .hasSize(2);
        flip.run();
        broker.run(11_000);
        broker.giveUp(theDamage());
        Inbox large = broker.drain("large");
        assertThat(large.ids).containsExactly(7777);
        assertThat(large.failures).isEmpty();
        assertThat(broker.drain("small").ids).containsExactly(0, 2);
    }

    @Test
    void givingUpAPageKeepsTheQueuesCountOfBytesExact() throws IOException {
        broker.declare("q", Map.of("x-max-length-bytes", new Value.Whole(1_000_000)));
        ids(0, 150).forEach(id -> broker.publish("", "q", TestMessage.of(id, 1 + 7 * id)));
        restartAfter(this::flipAPage);
        broker.publish("q", 1000, 1003);
        broker.drain("q");

        long dropped = broker.giveUp(theDamage());
        broker.cutPowerAndStart();
        broker.drain("q");
        broker.publish("q", 2000, 2000 + 1_000_000 / BODY_BYTES + 1);

        assertThat(dropped).isBetween(4L, 150L);
        assertThat(broker.count("q")).isEqualTo(1_000_000 / BODY_BYTES);
    }

    @Test
    void aPageOfDelaysHoldsUpNoOtherAndIsCountedAgainstItsExchanges() throws IOException {
        List<String> exchanges = List.of("a", "b");
        exchanges.forEach(broker::declareDelayed);
        ids(0, 150)
                .forEach(id -> broker.publish(
                        exchanges.get(id % 2), "", TestMessage.of(id, 10).delayedBy(600_000)));
        restartAfter(this::flipAPage);
        broker.publish("a", "", TestMessage.of(1000, 10).delayedBy(700_000));
        broker.node().jump(800_000);
        broker.run(200);

        List<Integer> fired = broker.drain("a").ids;
        int firedCount = fired.size() + broker.drain("b").ids.size();
        assertThat(fired).contains(1000);
        assertThat(broker.giveUp(theDamage())).isEqualTo(151 - firedCount);
        broker.cutPowerAndStart();
        assertThat(exchanges).allMatch(name -> broker.session().exchanges().delayedCount(name) == 0);
    }

    @Test
    void deletingTheExchangeEndsADamagedDelay() throws IOException {
        broker.declareDelayed("later");
        broker.publish("later", "", TestMessage.of(1, BODY_BYTES).delayedBy(60_000));
        restartAfter(() -> flipBody(1));
        broker.run(61_000);
        assertThat(theDamage().owner()).isEqualTo("the delays of exchange 'later' in vhost '/'");

        broker.session().exchanges().delete("later", false);

        assertThat(broker.engine().problems()).isEmpty();
    }

    @Test
    void aChannelGoesOnWithoutADamagedRetry() throws IOException {
        ids(0, 3).forEach(id -> send(id, 0));
        Inbox first = subscribe();
        first.tags.forEach(tag -> broker.leases().defer(tag, 60_000));
        restartAfter(() -> flipBody(1));
        broker.run(61_000);
        send(3, 0);

        Inbox second = subscribe();
        broker.run(1000);

        assertThat(second.ids).containsExactlyInAnyOrder(0, 2, 3);
        assertThat(second.failures).isEmpty();
        broker.giveUp(theDamage());
        assertThat(broker.engine().problems()).isEmpty();
    }

    @Test
    void aChannelStopsOnlyInTheDamagedPartition() throws IOException {
        broker.session().batches().begin("t", 2).close();
        ids(0, 8).forEach(id -> send(id, id % 2));
        restartAfter(() -> flipBody(2));

        Inbox inbox = subscribe();
        assertThat(inbox.ids).containsExactlyInAnyOrder(0, 1, 3, 5, 7);
        assertThat(theDamage().owner()).isEqualTo("partition 0 of topic 't' in vhost '/'");
        broker.giveUp(theDamage());

        assertThat(inbox.ids).endsWith(4, 6).hasSize(7);
    }

    @Test
    void retentionGoesOnBeyondADamagedPage() throws IOException {
        broker.declare("t", Map.of("x-queue-type", new Value.Chars("stream"), "x-max-age", new Value.Chars("1h")));
        broker.publish("t", 0, 150);
        restartAfter(this::flipAPage);
        broker.publish("t", 150, 160);
        broker.node().jump(4_000_000);
        broker.run(1000);

        assertThat(broker.count("t")).isEqualTo(theDamage().messageCount()).isLessThanOrEqualTo(150);
        broker.giveUp(theDamage());
        assertThat(broker.count("t")).isZero();
    }

    @Test
    void retentionFindsOneDamagedPageBehindAnother() throws IOException {
        broker.declare("t", Map.of("x-queue-type", new Value.Chars("stream"), "x-max-age", new Value.Chars("1h")));
        broker.publish("t", 0, 1300);
        restartAfter(() -> FileKind.INDEX.among(broker.disk.names()).forEach(name -> {
            flip(name, FileHeader.BYTES);
            flip(name, broker.disk.contents(name).length - 1);
        }));

        broker.run(1000);

        assertThat(broker.engine().damage().all()).hasSizeGreaterThan(1);
    }

    @Test
    void aHalfMessageIsGivenUpAlone() throws IOException {
        for (int id : ids(0, 3)) {
            TestMessage message = TestMessage.of(id, BODY_BYTES);
            TopicBatch batch = broker.session().batches().begin("t", 1);
            batch.add(message.envelope("", ""), message.body());
            batch.prepare(0, "producers", 1000);
        }
        restartAfter(() -> flipBody(1));
        broker.node().jump(Duration.ofDays(4).toMillis());
        broker.run(2000);

        assertThat(theDamage().owner()).isEqualTo("the half messages of topic 't' in vhost '/'");
        assertThat(broker.giveUp(theDamage())).isOne();
        broker.cutPowerAndStart();
        assertThat(broker.session().backlogs().purgeUndeliverable("all")).isEqualTo(2);
        broker.node().jump(Duration.ofDays(4).toMillis());
        broker.run(2000);
        assertThat(broker.engine().problems()).isEmpty();
    }

    @Test
    void aRedriveSaysWhatItSkippedAndAPeekWhereToGoOn() throws IOException {
        broker.declare("to");
        broker.declare("q");
        broker.publish("q", 0, 10);
        restartAfter(() -> flipBody(4));
        Address queue = Address.parse("queue:q");

        Peek.Page before = peek(queue, null);
        assertThat(before.looked()).isEqualTo(4);
        assertThatThrownBy(() -> peek(queue, before.next())).hasMessageContaining("starts at position 0:5");
        Redrive.Page page = broker.await(broker.session().backlogs().redrive(queue, Selection.ALL, "to", 100, null));

        assertThat(page.skipped()).containsExactly(Map.entry("it is damaged; see braid damage", 1L));
        assertThat(broker.drain("to").ids).isEqualTo(allBut(10, 4));
    }

    @Test
    void theListIsBoundedAndTheRestFollow() throws IOException {
        int count = KnownDamage.MAX_KEPT + 10;
        broker.declareDelayed("later");
        ids(0, count + 1)
                .forEach(id -> broker.publish(
                        "later", "", TestMessage.of(id, BODY_BYTES).delayedBy(60_000)));
        restartAfter(() -> ids(0, count).forEach(this::flipBody));
        broker.run(61_000);

        assertThat(broker.drain("later").ids).containsExactly(count);
        assertThat(broker.engine().damage().all()).hasSize(KnownDamage.MAX_KEPT);
        assertThat(broker.engine().problems()).hasSizeLessThan(10).anyMatch(line -> line.contains("more damage than"));
        for (int round = 0; round < 2; round++) {
            broker.engine().damage().all().forEach(broker::giveUp);
            broker.run(11_000);
        }
        assertThat(broker.engine().catalog().drops("/")).containsEntry(DropReason.DAMAGED, (long) count);
        assertThat(broker.engine().problems()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {".idx", ".seg", ".ckp"})
    void aPassingReadErrorIsNoDamageAndStopsNothing(String suffix) throws IOException {
        broker.declare("q");
        broker.declare("gone");
        for (int id : ids(0, 400)) {
            broker.publish("q", id, id + 1);
            broker.publish("gone", 1000, 1003);
        }
        restartAfter(() -> {});
        broker.session().queues().purge("gone");
        broker.disk.setHook((step, name) -> {
            if (step == SimulatedDisk.Step.READ && name.endsWith(suffix)) {
                throw new IOException("cannot read " + name);
            }
        });
        List<Integer> got = suffix.equals(".idx") ? broker.drain("q").ids : new ArrayList<>();
        broker.run(RECLAIM_MILLIS);
        assertThat(broker.engine().problems()).isNotEmpty();
        assertThat(broker.engine().damage().all()).isEmpty();

        broker.disk.setHook((step, name) -> {});
        broker.run(2 * RECLAIM_MILLIS);
        assertThat(FileKind.PACK.among(broker.disk.names())).isNotEmpty();
        got.addAll(broker.drain("q").ids);
        assertThat(got).isEqualTo(ids(0, 400));
        assertThat(broker.engine().problems()).isEmpty();
    }

    private Peek.Page peek(Address address, String position) {
        Peek.Start start = new Peek.Start(position, false, null, 0);
        return broker.await(
                broker.session().backlogs().peek(address, start, Selection.ALL, (one, id, held, note) -> true));
    }

    private void send(int id, int partition) {
        TestMessage message = TestMessage.of(id, BODY_BYTES);
        TopicBatch batch = broker.session().batches().begin(TOPIC);
        batch.add(message.envelope("", ""), message.body());
        batch.commitTo(partition, 0);
        broker.commit();
    }

    private Inbox subscribe() {
        Inbox inbox = new Inbox(broker.engine());
        broker.session()
                .topics()
                .subscribe(broker.leases(), TOPIC, CHANNEL, 0, inbox)
                .setWindow(100);
        broker.run(0);
        return inbox;
    }

    private DamageView theDamage() {
        broker.run(2000);
        assertThat(broker.engine().damage().all()).hasSize(1);
        return broker.engine().damage().all().get(0);
    }

    private void restartAfter(Runnable damage) throws IOException {
        broker.commit();
        broker.stop();
        damage.run();
        broker.start();
    }

    private void flipBody(int id) {
        flipOfBody(id).run();
    }

    private Runnable flipOfBody(int id) {
        return flipOf(TestMessage.of(id, BODY_BYTES).body());
    }

    /** Running it a second time mends the file. */
    private Runnable flipOf(ByteBuffer bytes) {
        String body = ISO_8859_1.decode(bytes).toString();
        for (String name : broker.disk.names()) {
            int position = new String(broker.disk.contents(name), ISO_8859_1).indexOf(body);
            if (position >= 0 && name.startsWith("log-")) {
                return () -> flip(name, position);
            }
        }
        throw new AssertionError("no file has those bytes");
    }

    private void flipAPage() {
        flip(pagedFile(), FileHeader.BYTES);
    }

    /** The newest index file, whose pages are all in use. */
    private String pagedFile() {
        return Collections.max(FileKind.INDEX.among(broker.disk.names()));
    }

    private void flip(String name, int position) {
        byte[] bytes = broker.disk.contents(name);
        bytes[position] ^= 1;
        broker.disk.overwrite(name, bytes);
    }

    private static List<Integer> allBut(int count, int missing) {
        return ids(0, count).stream().filter(id -> id != missing).toList();
    }
}
