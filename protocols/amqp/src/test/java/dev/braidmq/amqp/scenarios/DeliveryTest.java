package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.mark;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Inbox;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Confirms, deliveries and acknowledgements. */
class DeliveryTest extends WithAmqp {
    @BeforeEach
    void declare() throws Exception {
        client.queue("q");
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "quorum"})
    void confirmedMessagesReachAnotherClientInOrder(String type) throws Exception {
        client.queue(type, Map.of("x-queue-type", type));
        var consumer = broker.client();
        var inbox = consumer.consume(type, 50, Map.of());

        client.fill(type, numbers(0, 5000));

        for (var expected : numbers(0, 5000)) {
            var delivery = inbox.next();
            assertThat(mark(delivery)).isEqualTo(expected);
            consumer.ack(delivery);
        }
        consumer.connection().close();
        assertThat(client.count(type)).isZero();
    }

    @Test
    void prefetchBoundsUnacknowledgedDeliveries() throws Exception {
        client.fill("q", numbers(0, 10));
        var inbox = client.consume("q", 3, Map.of());
        assertThat(inbox.take(3)).containsExactly("0", "1", "2");
        assertThat(client.count("q")).isEqualTo(7);

        channel.basicAck(2, true);

        assertThat(inbox.take(2)).containsExactly("3", "4");
        assertThat(inbox.cancel()).isEmpty();
        assertThat(client.count("q")).isEqualTo(5);
    }

    @Test
    void channelWidePrefetchWorksOnQuorumQueues() throws Exception {
        client.queue("quorum", Map.of("x-queue-type", "quorum"));
        client.fill("quorum", "a", "b", "c");
        channel.basicQos(2, true);
        var inbox = new Inbox(channel);

        channel.basicConsume("quorum", false, inbox);

        assertThat(inbox.take(2)).containsExactly("a", "b");
        assertThat(client.count("quorum")).isEqualTo(1);
    }

    @Test
    void consumersTakeTurns() throws Exception {
        var first = broker.client().consume("q");
        var second = broker.client().consume("q");

        client.fill("q", numbers(0, 6));

        assertThat(first.take(3)).containsExactly("0", "2", "4");
        assertThat(second.take(3)).containsExactly("1", "3", "5");
    }

    @Test
    void nackAndRejectRequeueOrDrop() throws Exception {
        client.fill("q", "a", "b", "c", "d", "e");
        var inbox = client.consume("q");
        inbox.take(5);
        inbox.cancel();

        channel.basicReject(5, true);
        channel.basicReject(4, false);
        channel.basicNack(1, false, false);
        channel.basicNack(3, true, true);

        assertThat(client.drain("q")).containsExactly("b*", "c*", "e*");
    }

    @Test
    void recoverDeliversAgainWhatIsUnacknowledged() throws Exception {
        client.fill("q", "a", "b", "c");
        var inbox = client.consume("q");
        inbox.take(3);
        channel.basicAck(2, false);

        channel.basicRecover();

        assertThat(inbox.take(2)).containsExactly("a*", "c*");
    }

    @Test
    void cancelledConsumerGetsNothingMore() throws Exception {
        client.consume("q").cancel();

        client.fill("q", "m");

        assertThat(client.drain("q")).containsExactly("m");
    }

    @Test
    void messagesOfALostConsumerGoToTheNext() throws Exception {
        client.fill("q", "a", "b");
        var lost = broker.rawClient();
        lost.consume("q", false);
        client.awaitCount("q", 0);
        var inbox = client.consume("q");

        lost.close();

        assertThat(inbox.take(2)).containsExactly("a*", "b*");
    }

    @Test
    void lowerPriorityConsumerGetsOnlyWhatTheHigherHasNoRoomFor() throws Exception {
        var low = broker.client().consume("q", 0, Map.of("x-priority", -1));
        var high = client.consume("q", 1, Map.of("x-priority", 5));

        client.fill("q", "a", "b");
        var first = high.next();
        assertThat(mark(first)).isEqualTo("a");
        assertThat(low.take(1)).containsExactly("b");

        client.ack(first);
        client.fill("q", "c");
        assertThat(high.take(1)).containsExactly("c");
    }

    @Test
    void exclusiveConsumerKeepsOthersOutUntilItLeaves() throws Exception {
        var inbox = new Inbox(channel);
        channel.basicConsume("q", false, "", false, true, null, inbox);
        assertThat(client.attempt(other -> other.consume("q"))).startsWith("channel 403 ACCESS_REFUSED");

        inbox.cancel();

        assertThat(client.attempt(other -> other.consume("q"))).isEqualTo("ok");
    }

    @Test
    void singleActiveConsumerOfAQuorumQueueMakesWayForAHigherPriorityOnceItHoldsNothing() throws Exception {
        client.queue("single", Map.of("x-single-active-consumer", true, "x-queue-type", "quorum"));
        var low = client.consume("single");
        client.fill("single", "a");
        var held = low.next();
        var other = broker.client();
        var high = other.consume("single", 0, Map.of("x-priority", 5));
        client.fill("single", "b");
        assertThat(client.count("single")).isOne();

        client.ack(held);
        assertThat(high.take(1)).containsExactly("b");

        other.connection().close();
        assertThat(low.take(1)).containsExactly("b*");
    }

    @Test
    void singleActiveConsumerGoesOnIfTheHigherPriorityLeavesFirst() throws Exception {
        client.queue("single", Map.of("x-single-active-consumer", true, "x-queue-type", "quorum"));
        var low = client.consume("single");
        client.fill("single", "a");
        var high = broker.client().consume("single", 0, Map.of("x-priority", 5));
        client.fill("single", "b");

        assertThat(high.cancel()).isEmpty();

        assertThat(low.take(2)).containsExactly("a", "b");
    }

    @Test
    void singleActiveConsumerHandsOverInOrderWhenItsConnectionEnds() throws Exception {
        client.queue("single", Map.of("x-single-active-consumer", true));
        var active = broker.client();
        var first = active.consume("single", 2, Map.of());
        var standby = client.consume("single");
        client.fill("single", "a", "b", "c");
        assertThat(first.take(2)).containsExactly("a", "b");
        assertThat(client.count("single")).isEqualTo(1);

        active.connection().close();

        assertThat(standby.take(3)).containsExactly("a*", "b*", "c");
    }
}
