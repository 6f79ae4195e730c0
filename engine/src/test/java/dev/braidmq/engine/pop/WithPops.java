package dev.braidmq.engine.pop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.catalog.GroupView;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.rig.TestPopReader;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A broker with a topic of two partitions, and a group that pops it. */
abstract class WithPops {
    static final String TOPIC = "orders";
    static final String GROUP = "billing";
    static final String DEAD_LETTERS = "%DLQ%billing";
    static final long MINUTE = 60_000;
    static final long HOUR = 60 * MINUTE;

    /** What a test remembers of a message that was popped. */
    record Got(int id, int attempt, Receipt receipt) {}

    /** A request that a test changes as it needs. */
    final class Ask {
        Session session = broker.session();
        String group = GROUP;
        String topic = TOPIC;
        int partition = PopRequest.ANY_PARTITION;
        int count = 512;
        int maxBytes = Integer.MAX_VALUE;
        long invisibleMillis = MINUTE;
        long waitMillis;
        boolean inOrder = readsInOrder;
        boolean fromFirst = true;
        int maxAttempts;
        String attemptId;
        String renewFor;
        PopReader reader = TestPopReader.ALL;

        CompletableFuture<Popped> send() {
            return session.pops()
                    .pop(
                            new PopRequest(
                                    group,
                                    topic,
                                    partition,
                                    count,
                                    maxBytes,
                                    invisibleMillis,
                                    waitMillis,
                                    inOrder,
                                    fromFirst,
                                    maxAttempts,
                                    attemptId,
                                    renewFor),
                            reader);
        }
    }

    TestBroker broker;
    boolean readsInOrder;

    @BeforeEach
    void start() throws IOException {
        start(TestBroker.SMALL);
    }

    void start(Node.Options options) throws IOException {
        broker = new TestBroker(new SimulatedDisk(1), options);
        broker.session().partitions().declare(TOPIC, TopicShape.open(2));
    }

    @AfterEach
    void checkInvariants() {
        broker.engine().invariantsHold();
    }

    TopicBatch.Receipt send(String topic, int partition, String key, int id, long delayMillis) {
        if (broker.engine().admit(Admission.Work.FINISH_PUBLISH).waits()) {
            broker.commit();
        }
        TestMessage message = TestMessage.of(id, 40);
        TopicBatch batch = broker.session().batches().begin(topic, 1);
        batch.add(message.envelope("", key), message.body());
        return batch.commitTo(partition, delayMillis);
    }

    /** Sends the messages of a half-open range of ids. */
    void send(int partition, String key, int fromId, int toId) {
        for (int id = fromId; id < toId; id++) {
            send(TOPIC, partition, key, id, 0);
        }
        broker.commit();
    }

    void send(int fromId, int toId) {
        send(0, "", fromId, toId);
    }

    CompletableFuture<List<Got>> poll(Consumer<Ask> changes) {
        Ask ask = new Ask();
        changes.accept(ask);
        return ask.send()
                .thenApply(popped -> popped.messages().stream()
                        .map(one -> new Got(
                                TestMessage.in(one.message().message().envelope())
                                        .id(),
                                one.attempt(),
                                one.receipt()))
                        .toList());
    }

    List<Got> pop(Consumer<Ask> changes) {
        List<Got> got = broker.await(poll(changes));
        broker.commit();
        return got;
    }

    List<Got> pop(int count) {
        return pop(ask -> ask.count = count);
    }

    /** Pops until nothing comes, and acknowledges nothing. */
    List<Got> popAll(Consumer<Ask> changes) {
        List<Got> all = new ArrayList<>();
        while (all.addAll(pop(changes))) {
            assertThat(all.size()).as("pops end").isLessThan(1_000_000);
        }
        return all;
    }

    List<Got> popAll() {
        return popAll(ask -> {});
    }

    /** Pops and acknowledges until nothing comes. */
    List<Integer> drain() {
        List<Integer> all = new ArrayList<>();
        for (List<Got> got = pop(32); !got.isEmpty(); got = pop(32)) {
            all.addAll(idsOf(got));
            acknowledgeAll(got);
        }
        return all;
    }

    Pops.Outcome acknowledge(Got got) {
        return broker.session().pops().acknowledge(GROUP, TOPIC, got.receipt);
    }

    void acknowledgeAll(List<Got> all) {
        all.forEach(got -> assertThat(acknowledge(got)).isEqualTo(Pops.Outcome.DONE));
        broker.commit();
    }

    Got change(Got got, long millis) {
        Receipt next = broker.session().pops().changeInvisibility(GROUP, TOPIC, got.receipt, millis);
        broker.commit();
        return next == null ? null : new Got(got.id, got.attempt, next);
    }

    /** The engine notices a jump at its next tick. */
    void skip(long millis) {
        broker.node().jump(millis);
        broker.run(200);
    }

    GroupView view() {
        return broker.engine().catalog().group("/", TOPIC, GroupView.Kind.GROUP, GROUP);
    }

    long lag() {
        return broker.session().groups().status(GROUP).orElseThrow().lag();
    }

    static List<Integer> idsOf(List<Got> all) {
        return all.stream().map(Got::id).toList();
    }
}
