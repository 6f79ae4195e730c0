package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.header;
import static dev.braidmq.broker.fixture.Messages.mark;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Inbox;
import dev.braidmq.broker.fixture.Partitioned;
import java.io.IOException;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Topics as AMQP sees them: stream queues, read from an offset. */
class StreamTest extends WithAmqp {
    @BeforeEach
    void declare() throws Exception {
        client.queue("s", Map.of("x-queue-type", "stream"));
    }

    @Test
    void everyFormOfOffsetStartsAtItsMessageAlsoAfterARestart() throws Exception {
        var start = broker.clock().instant();
        for (var body : numbers(0, 4)) {
            client.fill("s", body);
            broker.advance(ofSeconds(2));
        }
        var firstOffsets = Map.<Object, Long>of(
                "first",
                0L,
                "last",
                3L,
                1,
                1L,
                2L,
                2L,
                Date.from(start.minusSeconds(60)),
                0L,
                Date.from(start.plusSeconds(3)),
                2L,
                Date.from(start.plusSeconds(2)),
                1L,
                "3s",
                3L,
                "5s",
                2L,
                "1h",
                0L);

        assertFirstOffsets(firstOffsets);
        restart();
        assertFirstOffsets(firstOffsets);
    }

    @Test
    void declaringItAgainWithAnArgumentThatItWasMadeWithoutIsRefused() throws Exception {
        var added = Map.<String, Object>of(
                "x-stream-max-segment-size-bytes",
                500_000,
                "x-initial-cluster-size",
                1,
                "x-queue-leader-locator",
                "balanced");

        for (var argument : added.entrySet()) {
            assertThat(client.attempt(other ->
                            other.queue("s", Map.of("x-queue-type", "stream", argument.getKey(), argument.getValue()))))
                    .contains("406", "inequivalent arg '" + argument.getKey() + "'");
        }
    }

    @Test
    void intervalsTakeEveryUnit() throws Exception {
        var ages = List.of(ofDays(2), ofHours(2), ofMinutes(2), ofSeconds(2));
        for (var age : ages) {
            client.fill("s", "m");
            broker.advance(age);
        }

        assertFirstOffsets(Map.of("1Y", 0L, "1M", 0L, "3D", 0L, "1D", 1L, "1h", 2L, "1m", 3L));
    }

    @Test
    void nextAndNoOffsetGiveOnlyLaterMessages() throws Exception {
        client.fill("s", "old");
        var explicit = read("next");
        var implicit = client.sibling().consume("s", 10, Map.of());

        client.fill("s", "new");

        assertThat(explicit.take(1)).containsExactly("new");
        assertThat(implicit.take(1)).containsExactly("new");
    }

    @Test
    void readerOfAnEmptyStreamGetsItsFirstMessage() throws Exception {
        var readers = List.of(read("first"), read("last"), read(0));

        client.fill("s", "m");

        for (var reader : readers) {
            assertThat(reader.take(1)).containsExactly("m");
        }
    }

    @Test
    void malformedOffsetIsRefused() throws Exception {
        assertThat(client.attempt(other -> other.consume("s", 1, Map.of("x-stream-offset", "soon"))))
                .startsWith("channel 406 PRECONDITION_FAILED");
    }

    @Test
    void acknowledgingGivesCreditAndRemovesNothing() throws Exception {
        client.fill("s", "a", "b", "c", "d");
        var inbox = client.consume("s", 2, Map.of("x-stream-offset", "first"));
        assertThat(inbox.take(2)).containsExactly("a", "b");

        channel.basicAck(1, false);

        assertThat(inbox.take(1)).containsExactly("c");
        assertThat(inbox.cancel()).isEmpty();
        assertThat(read("first").take(4)).containsExactly("a", "b", "c", "d");
    }

    @Test
    void longStreamIsReadFromTheMiddleAndGoesOnAfterARestart() throws Exception {
        client.fill("s", numbers(0, 20_000));
        restart();
        client.fill("s", "20000");

        var inbox = client.consume("s", 500, Map.of("x-stream-offset", 12_345));

        for (long offset = 12_345; offset <= 20_000; offset++) {
            var delivery = inbox.next();
            assertThat(mark(delivery)).isEqualTo(Long.toString(offset));
            assertThat(header(delivery, "x-stream-offset")).isEqualTo(offset);
            client.ack(delivery);
        }
    }

    @Test
    void streamAndQueueShareAnExchangeAndKeepTheProperties() throws Exception {
        channel.queueBind("s", "amq.fanout", "");
        client.boundQueue("q", "amq.fanout", "");

        client.publish(
                "amq.fanout",
                "k",
                withHeaders(Map.of("own", 1)).builder().messageId("id").build(),
                "m");

        assertThat(client.drain("q")).containsExactly("m");
        var properties = read("first").next().getProperties();
        assertThat(properties.getMessageId()).isEqualTo("id");
        assertThat(properties.getHeaders()).isEqualTo(Map.of("own", 1, "x-stream-offset", 0L));
    }

    @Test
    void aConsumerArgumentForTheOtherKindOfQueueIsRefused() throws Exception {
        client.queue("q");

        assertThat(client.attempt(other -> other.consume("q", 1, Map.of("x-stream-filter", "a"))))
                .startsWith("channel 406 PRECONDITION_FAILED - invalid arg 'x-stream-filter' for queue 'q'");
        assertThat(client.attempt(other -> other.consume("s", 1, Map.of("x-priority", 1))))
                .startsWith("channel 406 PRECONDITION_FAILED - invalid arg 'x-priority' for queue 's'");
    }

    @Test
    void aFilterPassesOnlyTheValuesThatItNames() throws Exception {
        for (var value : List.of("a", "b", "c")) {
            client.publish("", "s", withHeaders(Map.of("x-stream-filter-value", value)), value);
        }
        client.fill("s", numbers(0, 1000));
        client.publish("", "s", withHeaders(Map.of("x-stream-filter-value", "a")), "last");

        assertThat(filtered("a", false).take(2)).containsExactly("a", "last");
        assertThat(filtered(List.of("a", "c"), false).take(3)).containsExactly("a", "c", "last");
        assertThat(filtered("b", true).take(3)).containsExactly("b", "0", "1");
        assertThat(client.attempt(other -> other.consume("s", 1, Map.of("x-stream-filter", 5))))
                .startsWith("channel 406")
                .contains("x-stream-filter");
    }

    @Test
    void aSlowConsumerHearsFromEveryPartitionInTurnAlsoFromTheDisk() throws Exception {
        Partitioned.declare(client);
        Partitioned.fill(client, 10);
        restart();
        var inbox = client.consume("t", 1, Map.of("x-stream-offset", "first"));

        for (int i = 0; i < 8; i++) {
            var delivery = inbox.next();
            assertThat(mark(delivery)).isEqualTo("p" + i % 2);
            client.ack(delivery);
        }
    }

    @Test
    void deletedStreamCancelsItsReadersAndStartsAgainAtZero() throws Exception {
        client.fill("s", "old");
        var reader = read("next");

        channel.queueDelete("s");
        reader.awaitCancelByBroker();

        declare();
        client.fill("s", "new");
        var first = read("first").next();
        assertThat(mark(first)).isEqualTo("new");
        assertThat(header(first, "x-stream-offset")).isEqualTo(0L);
    }

    private Inbox read(Object offset) throws IOException {
        return client.sibling().consume("s", 10, Map.of("x-stream-offset", offset));
    }

    private void assertFirstOffsets(Map<Object, Long> expected) throws Exception {
        for (var from : expected.entrySet()) {
            assertThat(header(read(from.getKey()).next(), "x-stream-offset"))
                    .as("from %s", from.getKey())
                    .isEqualTo(from.getValue());
        }
    }

    private Inbox filtered(Object values, boolean unfiltered) throws IOException {
        return client.consume(
                "s",
                10,
                Map.of("x-stream-offset", "first", "x-stream-filter", values, "x-stream-match-unfiltered", unfiltered));
    }
}
