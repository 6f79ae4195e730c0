package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What setting the wall clock ahead or back does to the engine's alarms, and to the times that it has stored. */
class ClockStepTest {
    private static final long HOUR = 3_600_000;
    private static final Map<String, Value> TEN_SECONDS = Map.of("x-message-ttl", new Value.Whole(10_000));

    private TestBroker broker;

    @BeforeEach
    void start() throws IOException {
        broker = new TestBroker();
    }

    @ParameterizedTest
    @ValueSource(longs = {-HOUR, HOUR})
    void anUnusedQueueLastsAsLongAsWasAsked(long stepMillis) {
        broker.declare("q", Map.of("x-expires", new Value.Whole(10_000)));
        broker.run(4000);

        broker.node().stepClock(stepMillis);
        broker.run(5900);
        assertThat(broker.engine().catalog().queues(List.of("/")).size()).isOne();

        broker.run(200);
        assertThatThrownBy(() -> broker.count("q")).isInstanceOf(Refusal.class);
    }

    @ParameterizedTest
    @ValueSource(longs = {-HOUR, HOUR})
    void aDelayLastsAsLongAsWasAskedBesideOneFromBeforeTheStep(long stepMillis) {
        broker.declareDelayed("later");
        broker.publish("later", "", TestMessage.of(0, 1).delayedBy(2 * HOUR));
        broker.run(100);

        broker.node().stepClock(stepMillis);
        broker.publish("later", "", TestMessage.of(1, 1).delayedBy(10_000));
        broker.run(9900);
        assertThat(broker.count("later")).isZero();
        broker.run(200);
        assertThat(broker.drain("later").ids).containsExactly(1);

        broker.node().jump(2 * HOUR - stepMillis - 11_000);
        broker.run(200);
        assertThat(broker.count("later")).isZero();
        broker.run(1000);
        assertThat(broker.drain("later").ids).containsExactly(0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMessageFromBeforeAStepBackDoesNotHoldUpTheExpiryOfLaterOnes(boolean whileStopped) throws IOException {
        broker.declare("q", TEN_SECONDS);
        broker.publish("q", 0, 2);

        if (whileStopped) {
            broker.stop();
        }
        broker.node().stepClock(-HOUR);
        if (whileStopped) {
            broker.start();
        }
        broker.publish("q", 2, 3);
        broker.run(5000);
        broker.publish("q", 3, 4);

        broker.run(4900);
        assertThat(broker.count("q")).isEqualTo(4);
        broker.run(200);
        assertThat(broker.count("q")).isOne();
        broker.run(5000);
        assertThat(broker.count("q")).isZero();
    }

    @Test
    void aStepAheadEndsOnlyTheTimesToLiveFromBeforeIt() {
        broker.declare("q", TEN_SECONDS);
        broker.publish("q", 0, 1);

        broker.node().stepClock(HOUR);
        broker.publish("q", 1, 2);
        broker.run(9900);

        assertThat(broker.drain("q").ids).containsExactly(1);
    }
}
