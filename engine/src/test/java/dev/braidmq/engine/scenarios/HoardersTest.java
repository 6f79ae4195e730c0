package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.KeyspaceException;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.Upload;
import dev.braidmq.engine.publish.Transaction;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.runtime.HeapPlan;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;

/** A few sessions take all that they can of a total, on a small heap. A newcomer still gets a normal share. */
class HoardersTest {
    private static final int HOARDERS = 3;
    private static final int PART_BYTES = 16 << 10;

    /** Room for about 7,000 unacknowledged messages. */
    private static final HeapPlan HEAP = new HeapPlan(1 << 20, 2 << 20, false);

    private final TestBroker broker = new TestBroker(
            new SimulatedDisk(1),
            new Node.Options(TestBroker.options(0, 16 * PART_BYTES, 100).store(), PART_BYTES, false).withHeap(HEAP));

    HoardersTest() throws IOException {
        broker.declare("big");
        broker.declare("mine");
    }

    @Test
    void ofUnacknowledgedMessagesHoweverManyChannelsTheyOpen() {
        broker.publish("big", 0, 8000);
        broker.publish("mine", 0, 200);
        List<Session> hoarders = new ArrayList<>();
        for (int i = 0; i < HOARDERS; i++) {
            hoarders.add(broker.node().openSession());
            for (int channel = 0; channel < 20; channel++) {
                consume(hoarders.get(i), "big", 0);
            }
        }
        long left = broker.count("big");
        assertThat(left).isBetween(1000L, 3000L);

        assertThat(consume(broker.node().openSession(), "mine", 60).ids).hasSize(60);
        Leases channel = hoarders.get(0).consumers().open((tag, timeoutMillis) -> {});
        Inbox got = new Inbox(broker.engine());
        hoarders.get(0).queues().get(channel, "mine", false, got);
        assertThatThrownBy(() -> hoarders.get(0).queues().get(channel, "mine", false, got))
                .hasMessageContaining("which is its share");
        assertThat(got.ids).containsExactly(60);

        hoarders.get(0).consumers().all().get(0).settle(1000, true, Verdict.ACKNOWLEDGE);
        hoarders.get(0).close();
        broker.run(2000);
        assertThat(broker.count("big")).as("the next hoarder goes on by itself").isLessThan(left);
    }

    @Test
    void ofOpenTransactions() {
        List<Integer> staged = new ArrayList<>();
        for (int i = 0; i < HOARDERS; i++) {
            Transaction hoard = transaction();
            staged.add(countUntilRefused(Refusal.class, id -> hoard.publish(message(id), false)));
        }
        assertThat(staged.get(0)).isGreaterThan(10 * (staged.get(1) + staged.get(2)));

        Transaction newcomer = transaction();
        assertThat(countUntilRefused(Refusal.class, id -> newcomer.publish(message(id), false)))
                .isBetween(60, 100);
    }

    @Test
    void ofWatchedKeys() {
        List<Integer> watched = new ArrayList<>();
        for (int i = 0; i <= HOARDERS; i++) {
            Keys keys = broker.node().openSession().keys();
            watched.add(countUntilRefused(
                    KeyspaceException.class, n -> keys.watches().watch(Bytes.of("key" + n))));
        }

        assertThat(watched.get(0)).isBetween(4000, 5000);
        assertThat(watched.get(HOARDERS)).isBetween(60, 100);
    }

    @Test
    void ofBuffersForBodies() {
        Session hoarder = broker.node().openSession();
        List<Upload> uploads = new ArrayList<>();
        for (int i = 0; i < 80; i++) {
            uploads.add(hoarder.publisher().upload(4 * PART_BYTES));
        }

        assertThat(partsOf(uploads.get(79))).isEqualTo(8);
        assertThat(partsOf(broker.node().openSession().publisher().upload(4 * PART_BYTES)))
                .isEqualTo(4);
        uploads.forEach(Upload::close);
        assertThat(partsOf(hoarder.publisher().upload(4 * PART_BYTES))).isEqualTo(4);
    }

    private Inbox consume(Session session, String queue, int prefetch) {
        Inbox inbox = new Inbox(broker.engine());
        Leases channel = session.consumers().open((tag, timeoutMillis) -> {});
        session.queues().subscribe(channel, queue, new ConsumeOptions(prefetch, false, false, Map.of()), inbox);
        broker.run(0);
        return inbox;
    }

    private Transaction transaction() {
        Session session = broker.node().openSession();
        return session.publisher().openTransaction(session.consumers().open((tag, timeoutMillis) -> {}));
    }

    private static Message message(int id) {
        TestMessage message = TestMessage.of(id, 1);
        return Message.of(message.envelope("", "mine"), message.body());
    }

    private static int partsOf(Upload upload) {
        upload.append(ByteBuffer.allocate(upload.missingBytes()));
        return upload.toMessage(message(0).envelope()).parts().size();
    }

    private static int countUntilRefused(Class<? extends Exception> refusal, IntConsumer take) {
        int[] count = {0};
        assertThatThrownBy(() -> {
                    for (; count[0] < 10_000; count[0]++) {
                        take.accept(count[0]);
                    }
                })
                .isInstanceOf(refusal);
        return count[0];
    }
}
