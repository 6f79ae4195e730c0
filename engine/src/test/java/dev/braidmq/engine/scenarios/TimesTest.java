package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.recovery.DataInspector;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Value;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Times in a queue never go back, so a search by time skips nothing, and a message still keeps its first time. */
class TimesTest {
    private static final long MINUTE = 60_000;
    private static final Address QUEUE = Address.parse("queue:q");

    private TestBroker broker;

    @BeforeEach
    void start() throws IOException {
        broker = new TestBroker();
        broker.declare(
                "q", Map.of("x-retention", new Value.Chars("1D"), "x-message-ttl", new Value.Whole(60 * MINUTE)));
    }

    @Test
    void aReplaySkipsNothingThatCameBeforeARetry() throws IOException {
        broker.publish("q", 0, 1);
        broker.leases().defer(broker.hold("q").tags.get(0), 2 * MINUTE);
        pass(MINUTE);
        long sinceMillis = broker.node().nowMillis();
        broker.publish("q", 1, 3);
        pass(2 * MINUTE);
        assertThat(broker.drain("q").ids).containsExactly(1, 2, 0);
        broker.cutPowerAndStart();

        assertThat(replay(sinceMillis)).containsExactly(1, 2, 0);
    }

    @Test
    void aReplaySkipsNothingThatCameBeforeTheClockWasSetBack() throws IOException {
        long sinceMillis = broker.node().nowMillis();
        broker.publish("q", 0, 2);
        broker.stop();
        broker.node().stepClock(-10 * MINUTE);
        broker.start();
        broker.publish("q", 2, 3);

        assertThat(broker.drain("q").times).containsExactly(sinceMillis, sinceMillis, sinceMillis - 10 * MINUTE);
        assertThat(replay(sinceMillis)).containsExactly(0, 1, 2);
        broker.stop();
        assertThat(new DataInspector(broker.disk, line -> {}).timesGoBack()).isFalse();
    }

    @Test
    void aMessageKeepsItsFirstTimeAndExpiresByItHoweverOftenItIsRetried() throws IOException {
        long firstMillis = broker.node().nowMillis();
        broker.publish("q", 0, 1);
        for (int retries = 0; retries < 3; retries++) {
            Inbox held = broker.hold("q");
            assertThat(held.times).containsExactly(firstMillis);
            broker.leases().defer(held.tags.get(0), 15 * MINUTE);
            pass(16 * MINUTE);
            broker.commit();
            broker.cutPowerAndStart();
        }
        assertThat(broker.count("q")).isOne();

        pass(13 * MINUTE);

        assertThat(broker.count("q")).isZero();
    }

    private void pass(long millis) {
        broker.node().jump(millis);
        broker.run(200);
    }

    private List<Integer> replay(long sinceMillis) {
        var replayed = broker.session().backlogs().replay(QUEUE, sinceMillis);
        broker.run(0);
        assertThat(replayed).isCompleted();
        return broker.drain("q").ids;
    }
}
