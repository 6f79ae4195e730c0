package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.group.Offsets;
import dev.braidmq.engine.partition.Partitions;
import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.prepared.PreparedMessages;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestDialect;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.engine.topic.TopicStatus;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What the simulator does not reach of topics that are used by partition: timers, other readers, and lazy commits. */
class PartitionsTest {
    private static final String TOPIC = "orders";
    private static final Offsets.Place PLACE = new Offsets.Place("billing", TOPIC, 0);
    private static final long HOUR = 3_600_000;

    private final TestBroker broker;

    PartitionsTest() throws IOException {
        broker = new TestBroker();
        partitions().declare(TOPIC, TopicShape.open(2));
    }

    @Test
    void aDelayedMessageKeepsItsPartitionAndIsIndexedWhenItArrives() throws IOException {
        batchOf(1).commitTo(1, HOUR);
        broker.commit();
        broker.cutPowerAndStart();
        assertThat(search(1)).isEmpty();

        pass(HOUR);

        assertThat(partitions().extent(TOPIC, 0).endOffset()).isZero();
        assertThat(search(1)).extracting(TopicMessage::partition).containsExactly(1);
    }

    @Test
    void channelsAndStreamConsumersFollowAWidening() throws IOException {
        Inbox stream = new Inbox(broker.engine());
        broker.session()
                .queues()
                .subscribe(broker.leases(), TOPIC, new ConsumeOptions(10, false, false, Map.of()), stream);
        broker.session().topics().createChannel(TOPIC, new Topics.Name("mail", false));

        partitions().declare(TOPIC, TopicShape.open(4));
        batchOf(7).commitTo(3, 0);
        broker.commit();

        assertThat(stream.ids).containsExactly(7);
        broker.stop();
        broker.start();
        assertThat(broker.session().topics().status(TOPIC).orElseThrow().channels())
                .extracting(TopicStatus.ChannelStatus::ready)
                .containsExactly(1L);
        assertThatThrownBy(() -> partitions().declare(TOPIC, TopicShape.open(3)))
                .hasMessageContaining("has 4 partitions");
    }

    @Test
    void aSizeLimitIsOnAllPartitionsTogether() {
        Map<String, Value> limit = Map.of("max-length-bytes", new Value.Whole(5L * TestBroker.BODY_BYTES));
        Policy policy = new Policy("cap", NamePattern.of(TOPIC), Policy.Scope.ALL, 0, limit);
        assertThat(broker.engine().policies().set("/", policy, Actor.BROKER)).isDone();
        batchOf(1, 2, 3, 4, 5).commitTo(1, 0);
        partitions().declare(TOPIC, TopicShape.open(4));
        broker.commit();
        assertThat(partitions().extent(TOPIC, 1).startOffset()).isZero();

        batchOf(6).commitTo(0, 0);
        broker.commit();

        assertThat(partitions().extent(TOPIC, 0).startOffset()).isZero();
        assertThat(partitions().extent(TOPIC, 1).startOffset()).isOne();
    }

    @Test
    void aCommitThatWasHeldBackIsLoggedSoonAndAtAStop() throws IOException {
        batchOf(1, 2, 3).commitTo(0, 0);
        broker.session().offsets().commit(PLACE, 0);
        broker.session().offsets().commitSoon(PLACE, 1);
        broker.run(300);
        broker.cutPowerAndStart();
        assertThat(broker.session().offsets().committed(PLACE)).isEqualTo(1);

        broker.session().offsets().commitSoon(PLACE, 2);
        broker.stop();
        broker.start();

        assertThat(broker.session().offsets().committed(PLACE)).isEqualTo(2);
    }

    @Test
    void aResetOverrulesACommitThatWasHeldBack() {
        batchOf(1, 2, 3).commitTo(0, 0);
        Offsets offsets = broker.session().offsets();
        offsets.commit(PLACE, 2);
        offsets.commitSoon(PLACE, 3);

        offsets.reset(PLACE.group(), TOPIC, Map.of(0, 1L));

        assertThat(offsets.redirect(PLACE, 3)).isEqualTo(1);
        assertThat(offsets.redirect(PLACE, 1)).isEqualTo(Offsets.NONE);
        broker.run(300);
        assertThat(offsets.committed(PLACE)).isEqualTo(1);
    }

    @Test
    void aLongOutageCostsNeitherGroupsNorSendersTheirMessages() throws IOException {
        batchOf(1).commitTo(0, 0);
        long locator = batchOf(2).prepare(1, "senders", 1000).locator();
        broker.session().offsets().commit(PLACE, 0);
        broker.stop();
        broker.node().jump(100 * HOUR);
        broker.start();
        broker.run(60_000);

        assertThat(partitions().extent(TOPIC, 0).startOffset()).isZero();
        assertThat(done(broker.session().prepared().resolve(locator, "senders", true)))
                .isTrue();
        pass(HOUR);
        assertThat(partitions().extent(TOPIC, 0).startOffset()).isZero();
        broker.session().offsets().commit(PLACE, 1);
        pass(HOUR);
        assertThat(partitions().extent(TOPIC, 0).startOffset()).isEqualTo(1);
    }

    @Test
    void anUnresolvedMessageIsAskedAboutLessAndLessOften() {
        List<Long> askedSeconds = new ArrayList<>();
        long startMillis = broker.node().nowMillis();
        broker.session().prepared().register("senders", new PreparedMessages.Checker() {
            @Override
            public boolean hasRoom() {
                return true;
            }

            @Override
            public void check(TopicMessage message, int attempt) {
                askedSeconds.add((broker.node().nowMillis() - startMillis) / 1000);
                assertThat(attempt).isEqualTo(askedSeconds.size());
            }
        });
        batchOf(1).prepare(0, "senders", 6000);
        batchOf(2).prepare(0, "others", 6000);

        broker.run(200_000);

        assertThat(askedSeconds).containsExactly(6L, 16L, 26L, 36L, 46L, 56L, 66L, 126L, 186L);
    }

    @Test
    void aLocatorFindsOnlyWhatIsInAPartitionOfItsOwnTopic() {
        long sent = batchOf(1).commitTo(0, 0).locator();
        long prepared = batchOf(2).prepare(0, "senders", 1000).locator();

        assertThat(done(partitions().find(sent)).offset()).isZero();
        assertThat(partitions().find(sent + 1)).isCompletedExceptionally();
        assertThatThrownBy(() -> done(partitions().find(prepared))).isInstanceOf(Refusal.class);
        assertThat(broker.session().prepared().resolve(prepared, "others", true))
                .isCompletedExceptionally();

        broker.session().topics().delete(TOPIC);
        batchOf(3).commitTo(0, 0);
        assertThatThrownBy(() -> done(partitions().find(sent))).isInstanceOf(Refusal.class);
    }

    private Partitions partitions() {
        return broker.session().partitions();
    }

    private TopicBatch batchOf(int... ids) {
        TopicBatch batch = broker.session().batches().begin(TOPIC, 1);
        for (int id : ids) {
            TestMessage message = TestMessage.of(id, TestBroker.BODY_BYTES);
            batch.add(message.envelope("", TestDialect.KEY_PREFIX + id), message.body());
        }
        return batch;
    }

    private List<TopicMessage> search(int id) {
        return done(
                partitions().search(TOPIC, new Partitions.KeyQuery(TestDialect.KEY_PREFIX + id, 0, Long.MAX_VALUE, 8)));
    }

    private <T> T done(CompletableFuture<T> result) {
        broker.run(0);
        assertThat(result).isDone();
        return result.join();
    }

    private void pass(long millis) {
        broker.node().jump(millis);
        broker.run(6000);
    }
}
