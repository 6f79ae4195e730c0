package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Deferring and giving up, with the power cut at each step to the disk in turn. */
class GivingUpTest {
    private static final Topics.Name TOPIC = new Topics.Name("orders", false);
    private static final int COUNT = 6;

    @ParameterizedTest
    @ValueSource(strings = {"classic", "quorum", "channel"})
    void eachMessageIsInExactlyOnePlaceAfterAPowerCut(String kind) throws IOException {
        String dead = kind.equals("channel") ? "orders.billing.dead" : "orders.dead";
        boolean finished = false;
        int steps = 0;
        for (; !finished; steps++) {
            TestBroker broker = filled(kind);
            List<Long> tags = hold(broker, kind).tags;
            int[] left = {steps};
            broker.disk.setHook((step, name) -> {
                if (left[0]-- <= 0) {
                    throw new SimulatedDisk.Halt();
                }
            });
            finished = failHalfAndDeferHalf(broker, tags) && left[0] >= 0;
            broker.disk.setHook((step, name) -> {});

            broker.cutPowerAndStart();
            broker.run(2000);
            broker.declare(dead);
            List<Integer> buried = broker.drain(dead).ids;
            List<Integer> all = new ArrayList<>(hold(broker, kind).ids);
            all.addAll(buried);

            assertThat(all).containsExactlyInAnyOrderElementsOf(TestBroker.ids(0, COUNT));
            assertThat(!finished || buried.equals(List.of(0, 2, 4)))
                    .as("%s", buried)
                    .isTrue();
        }
        assertThat(steps).isGreaterThan(COUNT);
    }

    private static boolean failHalfAndDeferHalf(TestBroker broker, List<Long> tags) {
        try {
            for (int i = 0; i < COUNT; i++) {
                if (i % 2 == 0) {
                    broker.leases().giveUp(tags.get(i));
                } else {
                    broker.leases().defer(tags.get(i), 1000);
                }
                broker.node().run(0);
            }
            broker.node().run(1500);
            return true;
        } catch (SimulatedDisk.Halt e) {
            return false;
        }
    }

    /** Half of the bodies are large enough to be logged in parts. */
    private static TestBroker filled(String kind) throws IOException {
        TestBroker broker = new TestBroker();
        if (!kind.equals("channel")) {
            broker.declare("orders", Map.of("x-queue-type", new Value.Chars(kind)));
        }
        for (int id = 0; id < COUNT; id++) {
            TestMessage message = TestMessage.of(id, id < COUNT / 2 ? 100 : 5000);
            if (kind.equals("channel")) {
                TopicBatch batch = broker.session().batches().begin(TOPIC);
                batch.add(message.envelope("", ""), message.body());
                batch.commit(0);
            } else {
                broker.publish("", "orders", message);
            }
        }
        broker.commit();
        return broker;
    }

    private static Inbox hold(TestBroker broker, String kind) {
        if (!kind.equals("channel")) {
            return broker.hold("orders");
        }
        Inbox inbox = new Inbox(broker.engine());
        var subscription = broker.session()
                .topics()
                .subscribe(broker.leases(), TOPIC, new Topics.Name("billing", false), 0, inbox);
        subscription.setWindow(COUNT + 1);
        broker.run(0);
        subscription.cancel();
        assertThat(inbox.failures).isEmpty();
        return inbox;
    }
}
