package dev.braidmq.amqp.scenarios;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Client;
import dev.braidmq.broker.fixture.TestBroker;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A delivery that stays unacknowledged for too long closes its channel. */
class AcknowledgementTimeoutTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker(WithAmqp.PROTOCOLS);

    @Test
    void overdueDeliveryClosesOnlyItsChannelAndIsRequeued() throws Exception {
        var client = broker.client();
        var overdue = holding(client, "overdue", Map.of());
        broker.advance(ofMinutes(20));
        var recent = holding(client, "recent", Map.of());

        broker.advance(ofMinutes(11));

        assertThat(overdue.awaitClose())
                .startsWith("channel 406 PRECONDITION_FAILED")
                .contains("timed out");
        assertThat(client.drain("overdue", 1)).containsExactly("m*");
        assertThat(recent.count("recent")).isZero();
    }

    @Test
    void acknowledgingStopsTheTimerOfThatDeliveryAlone() throws Exception {
        var client = broker.set("consumer-timeout", "10m").client();
        var overdue = holding(client, "overdue", Map.of());
        var steady = holding(client, "steady", Map.of());
        broker.advance(ofMinutes(6));
        client.fill("steady", "second");
        client.awaitCount("steady", 0);
        steady.channel().basicAck(1, false);
        steady.sync();

        broker.advance(ofMinutes(6));
        assertThat(overdue.awaitClose()).startsWith("channel 406");
        assertThat(steady.count("steady")).isZero();

        broker.advance(ofMinutes(6));
        assertThat(steady.awaitClose()).startsWith("channel 406");
        assertThat(client.drain("steady", 1)).containsExactly("second*");
    }

    @Test
    void messageTakenWithGetTimesOutToo() throws Exception {
        var client = broker.client();
        client.queue("q");
        client.fill("q", "m");
        client.get("q");

        broker.advance(ofMinutes(31));

        assertThat(client.awaitClose()).startsWith("channel 406");
    }

    @Test
    void aConsumersOwnTimeoutBeatsItsQueues() throws Exception {
        var client = broker.client();
        client.queue("q", Map.of("x-consumer-timeout", 600_000));
        client.fill("q", "a", "b");
        var hasty = client.sibling();
        hasty.consume("q", 1, Map.of("x-consumer-timeout", 60_000)).next();
        var patient = client.sibling();
        patient.consume("q", 1, Map.of("x-consumer-timeout", 3_600_000)).next();

        broker.advance(ofMinutes(2));
        assertThat(hasty.awaitClose()).startsWith("channel 406").contains("60000 ms");

        broker.advance(ofMinutes(60));
        assertThat(patient.awaitClose()).startsWith("channel 406").contains("3600000 ms");
        assertThat(client.attempt(other -> other.consume("q", 1, Map.of("x-consumer-timeout", "soon"))))
                .startsWith("channel 406")
                .contains("x-consumer-timeout");
    }

    @Test
    void zeroTurnsTheTimeoutOffExceptForQueuesThatSetTheirOwn() throws Exception {
        var client = broker.set("consumer-timeout", "0").client();
        var unlimited = holding(client, "unlimited", Map.of());
        var limited = holding(client, "limited", Map.of("x-consumer-timeout", 60_000));

        broker.advance(ofDays(1));

        assertThat(limited.awaitClose()).startsWith("channel 406");
        assertThat(unlimited.count("unlimited")).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void settingTheClockNeitherHastensNorPutsOffATimeout(int hours) throws Exception {
        var client = broker.client();
        var holder = holding(client, "q", Map.of());
        var brief = holding(client, "brief", Map.of("x-consumer-timeout", 60_000));

        broker.clock().step(Duration.ofHours(hours));
        broker.advance(ofMinutes(29));
        assertThat(brief.awaitClose()).contains("timed out");
        assertThat(holder.count("q")).isZero();

        broker.advance(ofMinutes(2));
        assertThat(holder.awaitClose()).contains("timed out");
    }
    /** A new channel that holds one delivery from a new queue. */
    private static Client holding(Client client, String queue, Map<String, Object> arguments) throws Exception {
        client.queue(queue, arguments);
        client.fill(queue, "m");
        var holder = client.sibling();
        holder.consume(queue).next();
        return holder;
    }
}
