package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** More queues than keep their dispatchers. */
class IdleQueuesTest {
    private static final int COUNT = 3000;

    private final TestBroker broker = new TestBroker(new SimulatedDisk(1), TestBroker.options(0, 1 << 20, 100_000));

    IdleQueuesTest() throws IOException {}

    @Test
    void aQueueThatWasConsumedFromIsAsSmallAsBefore() throws IllegalAccessException {
        fill(Map.of());
        IntStream.range(0, COUNT / 2).forEach(this::takeAndGiveBack);
        int objects = ObjectCount.from(broker.engine());

        IntStream.range(COUNT / 2, COUNT).forEach(this::takeAndGiveBack);

        assertThat(ObjectCount.from(broker.engine())).isLessThan(objects + COUNT / 10);
        assertThat(broker.drain("q0").ids).containsExactly(0);
    }

    @Test
    void soIsOneWhoseLastMessageWasAcknowledgedAfterItsConsumerHadGone() throws IllegalAccessException {
        fill(Map.of());
        IntStream.range(0, COUNT / 2).forEach(this::takeAndAcknowledge);
        broker.commit();
        int objects = ObjectCount.from(broker.engine());

        IntStream.range(COUNT / 2, COUNT).forEach(this::takeAndAcknowledge);
        broker.commit();

        assertThat(ObjectCount.from(broker.engine())).isLessThan(objects + COUNT / 10);
    }

    @Test
    void allMessagesExpireOnTimeBeforeAndAfterARestart() throws IOException {
        broker.declare("dead");
        fill(Map.of(
                "x-message-ttl",
                new Value.Whole(5000),
                "x-dead-letter-exchange",
                new Value.Chars(""),
                "x-dead-letter-routing-key",
                new Value.Chars("dead")));
        assertThat(timerBytes()).isPositive();
        broker.stop();
        broker.start();

        broker.run(4900);
        assertThat(broker.count("dead")).isZero();
        broker.run(200);
        assertThat(broker.count("dead")).isEqualTo(COUNT);
        assertThat(timerBytes()).isZero();
    }

    @Test
    void aStepBackOfTheClockHoldsUpNoLaterExpiry() {
        fill(Map.of("x-message-ttl", new Value.Whole(5000)));
        broker.node().stepClock(-3_600_000);
        IntStream.range(0, COUNT).forEach(n -> broker.publish("", "q" + n, TestMessage.of(COUNT + n, 1)));
        broker.commit();

        broker.run(4900);
        assertThat(broker.count("q0")).isEqualTo(2);
        broker.run(200);

        assertThat(IntStream.range(0, COUNT)
                        .mapToLong(n -> broker.count("q" + n))
                        .sum())
                .isZero();
        assertThat(timerBytes()).isZero();
    }

    @Test
    void aQueueWithoutADispatcherRemembersItsLastUse() {
        fill(Map.of("x-expires", new Value.Whole(5000)));
        broker.run(3000);
        broker.count("q0");
        IntStream.range(1, COUNT / 2).forEach(this::takeAndGiveBack);

        broker.run(2100);
        assertThat(broker.engine().catalog().queues(List.of("/")).size()).isEqualTo(COUNT / 2);
        broker.run(3000);
        assertThat(broker.engine().catalog().queues(List.of("/")).size()).isZero();
        assertThat(timerBytes()).isZero();
    }

    private void fill(Map<String, Value> arguments) {
        for (int n = 0; n < COUNT; n++) {
            broker.declare("q" + n, arguments);
            broker.publish("", "q" + n, TestMessage.of(n, 1));
        }
        broker.commit();
    }

    private void takeAndGiveBack(int n) {
        broker.leases().settle(broker.hold("q" + n).tags.get(0), false, Verdict.REQUEUE);
        broker.run(0);
    }

    private void takeAndAcknowledge(int n) {
        long tag = broker.hold("q" + n).tags.get(0);
        broker.run(0);
        broker.leases().settle(tag, false, Verdict.ACKNOWLEDGE);
        broker.run(0);
    }

    private long timerBytes() {
        return broker.engine().memoryUse().bytesByKind().get("timers");
    }
}
