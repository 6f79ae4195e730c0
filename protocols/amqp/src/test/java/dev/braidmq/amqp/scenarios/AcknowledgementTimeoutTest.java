package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.header;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Client;
import dev.braidmq.broker.fixture.TestBroker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A delivery that stays unacknowledged for too long closes its channel, or on a quorum queue cancels its consumer. */
class AcknowledgementTimeoutTest {
    private static final Map<String, Object> QUORUM = Map.of("x-queue-type", "quorum");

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

    @Test
    void aQuorumQueueCancelsOnlyTheLateConsumerAndTakesBackEachMessageInItsTime() throws Exception {
        var client = broker.client();
        client.queue("q", QUORUM);
        client.queue("other", Map.of("x-consumer-timeout", 0));
        var holder = client.sibling();
        var other = holder.consume("other");
        var late = holder.consume("q");
        client.fill("other", "before");
        other.next();
        client.fill("q", "first");
        var first = late.next();
        broker.advance(ofMinutes(20));
        client.fill("q", "second");
        var second = late.next();
        client.fill("other", "after");
        other.next();

        broker.advance(ofMinutes(11));
        late.awaitCancelByBroker();
        client.awaitCount("q", 1);
        assertThat(client.channel().consumerCount("q")).isZero();
        broker.advance(ofMinutes(20));
        client.awaitCount("q", 2);

        holder.reject(second);
        holder.channel().basicAck(first.getEnvelope().getDeliveryTag(), true);
        holder.channel().close();
        assertThat(client.drain("q", 2)).containsExactly("first*", "second*");
        assertThat(client.drain("other", 1)).containsExactly("after*");
    }

    @Test
    void aLateSingleActiveConsumerMakesWayForTheNext() throws Exception {
        var client = broker.client();
        var holder = holding(client, "q", Map.of("x-queue-type", "quorum", "x-single-active-consumer", true));
        var next = client.consume("q");

        broker.advance(ofMinutes(31));

        assertThat(header(next.next(), "x-delivery-count")).isEqualTo(1L);
        holder.channel().basicAck(2, false);
        assertThat(holder.awaitClose()).contains("unknown delivery tag 2");
    }

    @Test
    void aQuorumQueueClosesTheChannelWhereThereIsNoConsumerToCancel() throws Exception {
        var client = broker.client();
        client.queue("q", QUORUM);
        client.fill("q", "got", "cancelled", "deaf");
        var getter = client.sibling();
        getter.get("q");
        var gone = client.sibling();
        var inbox = gone.consume("q", 1, Map.of());
        inbox.next();
        inbox.cancel();
        var factory = broker.factory();
        factory.setClientProperties(Map.of());
        var deaf = broker.client(factory);
        deaf.consume("q").next();

        broker.advance(ofMinutes(31));

        assertThat(List.of(getter.awaitClose(), gone.awaitClose(), deaf.awaitClose()))
                .allMatch(close -> close.startsWith("channel 406"));
        client.awaitCount("q", 3);
    }

    @Test
    void onlyAQuorumQueueComparesItsTimeoutWhenDeclaredAgain() throws Exception {
        var client = broker.client();
        client.queue("classic", Map.of("x-consumer-timeout", 60_000));
        client.queue("quorum", Map.of("x-queue-type", "quorum", "x-consumer-timeout", 60_000));

        assertThat(client.attempt(other -> other.queue("classic"))).isEqualTo("ok");
        assertThat(client.attempt(other -> other.queue("quorum", QUORUM)))
                .contains("inequivalent arg 'x-consumer-timeout'");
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
