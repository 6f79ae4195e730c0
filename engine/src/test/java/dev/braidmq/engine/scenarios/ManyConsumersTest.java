package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What one client's very many consumers and queues cost is in proportion to what they do, or is spread over turns. */
class ManyConsumersTest {
    private static final ConsumeOptions PLAIN = new ConsumeOptions(0, false, false, Map.of());

    private final TestBroker broker = new TestBroker(new SimulatedDisk(1), TestBroker.options(0, 16 << 20, 100_000));
    private final Session careless = broker.node().openSession();
    private final Leases leases = careless.consumers().open((tag, timeoutMillis) -> {});
    private final List<Integer> served = new ArrayList<>();
    private int room = Integer.MAX_VALUE;
    private int questions;

    ManyConsumersTest() throws IOException {}

    private final class Numbered implements Consumer {
        private final int number;

        Numbered(int number) {
            this.number = number;
        }

        @Override
        public boolean hasRoom() {
            questions++;
            return room > 0;
        }

        @Override
        public void deliver(Delivery delivery, long tag) {
            room--;
            served.add(number);
        }

        @Override
        public void ended() {
            throw new AssertionError("a closed consumer was told something");
        }

        @Override
        public void refused(Refusal refusal) {
            throw refusal;
        }

        @Override
        public void failed(String reason) {
            throw new AssertionError(reason);
        }
    }

    @Test
    void aLittleRoomIsOfferedToFewConsumersAndToEachInTheEnd() {
        room = 0;
        for (int n = 0; n < 1000; n++) {
            broker.declare("q" + n);
            broker.publish("", "q" + n, TestMessage.of(n, 10));
            careless.queues().subscribe(leases, "q" + n, PLAIN, new Numbered(n));
        }
        broker.run(1);

        questions = 0;
        giveRoom(1);
        assertThat(served).hasSize(1);
        assertThat(questions).isLessThan(100);

        giveRoom(999);
        assertThat(served).isEqualTo(TestBroker.ids(0, 1000));
    }

    @Test
    void aSharedPrefetchGoesRoundAllConsumers() {
        leases.setSharedPrefetch(1);
        for (int n = 0; n < 300; n++) {
            broker.declare("q" + n);
            broker.publish("q" + n, 0, 2);
            careless.queues().subscribe(leases, "q" + n, PLAIN, new Numbered(n));
        }
        for (int n = 0; n < 600; n++) {
            broker.run(0);
            leases.settle(0, true, Verdict.ACKNOWLEDGE);
        }

        assertThat(served.subList(0, 300)).doesNotHaveDuplicates();
        assertThat(served).hasSize(600);
    }

    @Test
    void closingVeryManyConsumersTakesTurnsInWhichTheyGetNothing() {
        broker.declare("q");
        for (int n = 0; n < 40_000; n++) {
            careless.queues().subscribe(leases, "q", PLAIN, new Numbered(n));
        }
        broker.publish("q", 0, 10);

        careless.close();
        broker.publish("", "q", TestMessage.of(10, 10));
        assertThat(broker.session().queues().check("q").consumers()).isBetween(1, 39_999);
        broker.run(1);

        assertThat(served).hasSize(10);
        assertThat(broker.session().queues().check("q").consumers()).isZero();
        assertThat(broker.drain("q").ids).isEqualTo(TestBroker.ids(0, 11));
    }

    @Test
    void veryManyExclusiveQueuesGoOverSomeTurnsAndTheirNamesAreFreeAtOnce() {
        QueueSpec exclusive = new QueueSpec(false, true, false, Map.of());
        for (int n = 0; n < 2000; n++) {
            careless.queues().declare("q" + n, exclusive);
        }

        careless.close();
        assertThat(queueNames()).hasSizeBetween(1, 1999).contains("q1999");
        broker.session().queues().declare("q1999", exclusive);
        broker.run(1);

        assertThat(queueNames()).containsExactly("q1999");
    }

    @Test
    void aLongListOfTopicsComesInOrderOverSomeTurns() {
        List<String> names = IntStream.range(0, 1500).mapToObj(n -> "t" + n).toList();
        names.forEach(name -> careless.topics().create(new Topics.Name(name, false)));
        List<String> seen = new ArrayList<>();

        CompletableFuture<?> listed = careless.topics().forEach(topic -> seen.add(topic.name()));
        assertThat(listed).isNotDone();
        broker.session().topics().delete("t999");
        broker.run(1);

        assertThat(listed).isCompleted();
        assertThat(seen).hasSize(1499).isSorted().doesNotContain("t999");
    }

    private void giveRoom(int messages) {
        room = messages;
        leases.resume();
        broker.run(1);
    }

    private List<String> queueNames() {
        return Queue.allIn(broker.session().rights().vhost()).stream()
                .map(Queue::name)
                .toList();
    }
}
