package dev.braidmq.amqp10.message;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.io.IOException;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnsignedInteger;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Header;
import org.apache.qpid.protonj2.types.messaging.Modified;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.junit.jupiter.api.Test;

/** The annotations that consumers and the broker add, and those that delay a message. */
class AnnotationsTest extends WithPeer {
    private static final Header DURABLE = new Header().setDurable(true);

    @Test
    void whatConsumersAddSurvivesARestartAndOnlyFailuresAreCounted() throws Exception {
        client.queue("q", QUORUM);
        send(sender("/queues/q"), DURABLE, annotations(Map.of("x-a", "sent", "x-b", "sent")), data("first"));
        client.fill("q", "second");
        giveBack(new Modified(true, false, bySymbol(Map.of("x-a", "one", "x-n", 1))));
        giveBack(Released.getInstance());
        giveBack(new Modified(false, false, bySymbol(Map.of("x-n", 2))));
        restart();

        var got = receiver("q", 1).receive();

        assertThat(got.text()).isEqualTo("first");
        assertThat(annotationsOf(got))
                .contains(entry("x-a", "one"), entry("x-b", "sent"), entry("x-n", 2L), entry("x-delivery-count", 3L));
        assertThat(got.section(Header.class))
                .extracting(Header::getDeliveryCount, Header::isFirstAcquirer)
                .containsExactly(1L, false);
    }

    @Test
    void aDeadLetterHasItsDeathsAndWhatConsumersAddedInBothVersions() throws Exception {
        client.boundQueue("dead", "amq.fanout", "");
        client.boundQueue("old", "amq.fanout", "");
        client.queue("q", Map.of("x-dead-letter-exchange", "amq.fanout"));
        send(sender("/queues/q"), new Header().setTimeToLive(60_000), data("rejected"));
        giveBack(new Modified(true, false, bySymbol(Map.of("x-tried", true))));
        giveBack(new Modified(true, true, bySymbol(Map.of("x-why", "bad"))));

        var got = receiver("dead", 1).receive();

        assertThat(got.text()).isEqualTo("rejected");
        assertThat(got.section(Header.class).hasTimeToLive()).isFalse();
        assertThat(annotationsOf(got))
                .contains(
                        entry("x-tried", true),
                        entry("x-why", "bad"),
                        entry("x-first-death-queue", "q"),
                        entry("x-last-death-reason", "rejected"));
        Map<Object, Object> death =
                Map.copyOf((Map<?, ?>) ((Object[]) annotationsOf(got).get("x-opt-deaths"))[0]);
        assertThat(death)
                .containsAllEntriesOf(bySymbol(Map.of(
                        "queue",
                        "q",
                        "reason",
                        Symbol.valueOf("rejected"),
                        "count",
                        UnsignedLong.valueOf(1),
                        "ttl",
                        UnsignedInteger.valueOf(60_000),
                        "routing-keys",
                        new String[] {"q"})));
        client.awaitCount("old", 1);
        assertThat(client.get("old").getProperties().getHeaders())
                .containsKeys("x-death", "x-why")
                .doesNotContainKey("x-opt-deaths");
    }

    @Test
    void aMessageOfAmqp091ThatExpiresKeepsWhatAConsumerAdded() throws Exception {
        client.boundQueue("dead", "amq.fanout", "");
        client.queue("q", Map.of("x-dead-letter-exchange", "amq.fanout", "x-message-ttl", 60_000));
        client.fill("q", "a");
        giveBack(new Modified(true, false, bySymbol(Map.of("x-why", "busy"))));

        broker.advance(Duration.ofMinutes(2));

        client.awaitCount("dead", 1);
        assertThat(client.get("dead").getProperties().getHeaders().get("x-why")).hasToString("busy");
    }

    @Test
    void consumersCannotAddWithoutBound() throws Exception {
        client.queue("q");
        client.fill("q", "a");
        giveBack(new Modified(true, false, bySymbol(Map.of("x-a", "a".repeat(10_000)))));
        var receiver = receiver("q", 1);
        long id = receiver.receive().deliveryId();

        receiver.settle(id, id, new Modified(true, false, bySymbol(Map.of("x-b", "b".repeat(10_000)))));

        assertThat(receiver.error()).contains("at most 16384 bytes");
        client.awaitCount("q", 1);
    }

    @Test
    void whatConsumersAddMakesNoFrameTooLargeForAmqp091() throws Exception {
        client.queue("q");
        send(sender("/queues/q"), annotations(Map.of("x-sent", "s".repeat(120_000))), data("a"));
        giveBack(new Modified(true, false, bySymbol(Map.of("x-added", "a".repeat(16_000)))));
        client.awaitCount("q", 1);

        assertThat(client.get("q").getProperties().getHeaders().keySet()).containsExactly("x-sent");
    }

    @Test
    void aDelayedMessageWaitsThroughARestartAndThenStartsItsTimeToLive() throws Exception {
        client.queue("q", Map.of("x-message-ttl", 600_000));
        client.queue("stream", Map.of("x-queue-type", "stream"));
        channel.queueBind("q", "amq.fanout", "");
        channel.queueBind("stream", "amq.fanout", "");
        var sender = sender("/exchanges/amq.fanout");
        var due = Date.from(broker.clock().instant().plus(Duration.ofHours(2)));
        send(sender, DURABLE, annotations(Map.of("x-opt-delivery-time", due)), data("by time"));
        send(sender, DURABLE, annotations(Map.of("x-opt-delivery-delay", 3_600_000)), data("by delay"));
        send(sender, DURABLE, annotations(Map.of("x-opt-delivery-time", 1L)), data("past"));
        assertThat(client.drain("q")).containsExactly("past");
        restart();

        for (String next : List.of("by delay", "by time")) {
            assertThat(client.count("q")).isZero();
            broker.advance(Duration.ofMinutes(61));
            connect();

            assertThat(client.drain("q", 1)).containsExactly(next);
        }
        client.awaitCount("stream", 3);
    }

    @Test
    void theGroupOrdersMessagesAndTheIdFindsRepeats() throws Exception {
        client.queue("q", Map.of("x-order-by", "group-id", "x-dedup-window", 60_000));
        var sender = sender("/queues/q");
        for (String id : List.of("a1", "a2", "a2", "b1")) {
            send(sender, new Properties().setMessageId(new Binary(bytes(id))).setGroupId(id.substring(0, 1)), data(id));
        }
        assertThat(client.count("q")).isEqualTo(3);
        var receiver = receiver("q", 10);

        var first = receiver.receive();
        var second = receiver.receive();
        receiver.settle(first.deliveryId(), first.deliveryId(), Accepted.getInstance());

        assertThat(List.of(first.text(), second.text(), receiver.receive().text()))
                .containsExactly("a1", "b1", "a2");
    }

    /** Takes the first message of "q", and settles it. */
    private void giveBack(DeliveryState outcome) throws IOException {
        var receiver = receiver("q", 1);
        long id = receiver.receive().deliveryId();
        receiver.settle(id, id, outcome);
        receiver.sync();
    }
}
