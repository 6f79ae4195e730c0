package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.header;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a restart keeps and what it drops. */
class RestartTest extends WithAmqp {
    @Test
    void durableExchangesAndBindingsSurvive() throws Exception {
        channel.exchangeDeclare("outer", "topic", true, false, Map.of("alternate-exchange", "amq.fanout"));
        channel.exchangeDeclare("inner", "headers", true, false, true, null);
        channel.exchangeBind("inner", "outer", "a.#");
        client.queue("matched");
        channel.queueBind("matched", "inner", "", Map.of("x-match", "any", "colour", "red"));
        client.boundQueue("rest", "amq.fanout", "");

        restart();

        client.publish("outer", "a.b", withHeaders(Map.of("colour", "red")), "red");
        client.publish("outer", "a.b", withHeaders(Map.of("colour", "blue")), "blue");
        client.publish("outer", "b", "other");
        assertThat(client.drain("matched")).containsExactly("red");
        assertThat(client.drain("rest")).containsExactly("other");
        assertThat(client.attempt(other -> other.publish("inner", "", "m"))).startsWith("channel 403");
    }

    @Test
    void queueArgumentsStillDecideARedeclare() throws Exception {
        var arguments = Map.<String, Object>of("x-queue-type", "quorum", "x-max-length", 5);
        client.queue("q", arguments);

        restart();

        assertThat(client.attempt(other -> other.queue("q", arguments))).isEqualTo("ok");
        assertThat(client.attempt(other -> other.queue("q", Map.of("x-queue-type", "quorum"))))
                .startsWith("channel 406 PRECONDITION_FAILED - inequivalent arg 'x-max-length'");
    }

    @Test
    void transientAndExclusiveTopologyIsGoneWithItsBindings() throws Exception {
        channel.exchangeDeclare("transient", "fanout", false);
        client.boundQueue("durable", "transient", "");
        channel.queueDeclare("transient", false, false, false, null);
        channel.queueDeclare("exclusive", true, true, false, null);
        channel.queueBind("transient", "amq.fanout", "");
        channel.queueBind("exclusive", "amq.fanout", "");
        client.publish("amq.fanout", "", "m");

        restart();

        assertThat(client.hasExchange("transient")).isFalse();
        assertThat(client.hasQueue("transient")).isFalse();
        assertThat(client.hasQueue("exclusive")).isFalse();
        channel.exchangeDeclare("transient", "fanout");
        client.queue("transient");
        assertThat(client.routes("transient", "")).isFalse();
        assertThat(client.routes("amq.fanout", "")).isFalse();
        assertThat(client.count("transient")).isZero();
    }

    @Test
    void deletesUnbindsAndPurgesStayDone() throws Exception {
        channel.exchangeDeclare("deleted", "direct", true);
        for (var name : List.of("deleted", "purged", "remade")) {
            client.boundQueue(name, "amq.direct", name);
            client.fill(name, "old");
        }
        channel.exchangeDelete("deleted");
        channel.queueDelete("deleted");
        channel.queueUnbind("purged", "amq.direct", "purged");
        channel.queuePurge("purged");
        channel.queueDelete("remade");
        client.queue("remade");
        client.fill("remade", "new");

        restart();

        assertThat(client.hasExchange("deleted")).isFalse();
        assertThat(client.hasQueue("deleted")).isFalse();
        assertThat(client.routes("amq.direct", "purged")).isFalse();
        assertThat(client.count("purged")).isZero();
        assertThat(client.drain("remade")).containsExactly("new");
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "quorum"})
    void unacknowledgedMessagesReturnInOrderAndFlagged(String type) throws Exception {
        client.queue("q", Map.of("x-queue-type", type));
        client.fill("q", "a", "b", "c", "d", "e", "f");
        var inbox = client.consume("q", 4, Map.of());
        inbox.take(4);
        inbox.cancel();
        channel.basicAck(2, false);
        channel.basicReject(3, true);
        client.awaitCount("q", 3);

        restart();

        assertThat(client.drain("q")).containsExactly("a*", "c*", "d*", "e", "f");
    }

    @Test
    void messagesTakenWithoutAcksDoNotReturn() throws Exception {
        client.queue("q");
        client.fill("q", "a", "b");
        var inbox = client.consumeWithoutAcks("q");
        inbox.take(2);
        inbox.cancel();
        client.fill("q", "c", "d");
        channel.basicGet("q", true);

        restart();

        assertThat(client.drain("q")).containsExactly("d");
    }

    @Test
    void eachQueueKeepsItsOwnProgressThroughSharedMessages() throws Exception {
        client.boundQueue("fast", "amq.fanout", "");
        client.boundQueue("slow", "amq.fanout", "");
        client.publish("amq.fanout", "", "a");
        client.publish("amq.fanout", "", "b");
        client.drain("fast");

        restart();

        assertThat(client.count("fast")).isZero();
        assertThat(client.drain("slow")).containsExactly("a", "b");
    }

    @Test
    void transientMessagesOfADurableQueueSurviveToo() throws Exception {
        client.queue("q");
        client.publish("", "q", new BasicProperties(), "transient");

        restart();

        assertThat(client.drain("q")).containsExactly("transient");
    }

    @Test
    void everyPropertyAndTheAddressSurvive() throws Exception {
        var properties = PERSISTENT
                .builder()
                .contentType("text/plain")
                .contentEncoding("utf-8")
                .headers(Map.of("n", 1))
                .priority(3)
                .correlationId("c")
                .replyTo("r")
                .expiration("600000")
                .messageId("m")
                .timestamp(Date.from(Instant.ofEpochSecond(1)))
                .type("t")
                .userId("guest")
                .appId("a")
                .clusterId("k")
                .build();
        client.boundQueue("größe", "amq.topic", "#");
        client.publish("amq.topic", "schlüssel.鍵", properties, "");

        restart();

        var got = client.get("größe");
        assertThat(got.getProperties()).isEqualTo(properties);
        assertThat(got.getEnvelope().getExchange()).isEqualTo("amq.topic");
        assertThat(got.getEnvelope().getRoutingKey()).isEqualTo("schlüssel.鍵");
        assertThat(got.getBody()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"sync", "async"})
    void backlogStaysInOrderWhileItIsWorkedOffOverSeveralRestarts(String durability) throws Exception {
        broker.set("durability", durability);
        restart();
        client.queue("q");

        for (int round = 0; round < 3; round++) {
            client.fill("q", numbers(round * 6000, (round + 1) * 6000));
            var inbox = client.consume("q", 2000, Map.of());
            assertThat(inbox.take(2000)).isEqualTo(numbers(round * 2000, (round + 1) * 2000));
            inbox.cancel();
            channel.basicAck(2000, true);
            channel.close();
            restart();
        }

        assertThat(client.count("q")).isEqualTo(12_000);
        assertThat(client.consumeWithoutAcks("q").take(12_000)).isEqualTo(numbers(6000, 18_000));
    }

    @Test
    void eachDeliveryThatARestartCutsShortCountsTowardsTheLimit() throws Exception {
        client.deadLettering("q", Map.of("x-queue-type", "quorum", "x-delivery-limit", 2));
        client.fill("q", "poison");
        client.get("q");

        for (long count = 1; count <= 2; count++) {
            restart();
            assertThat(header(client.get("q"), "x-delivery-count")).isEqualTo(count);
        }
        restart();

        assertThat(client.drain("dead", 1)).containsExactly("poison");
        assertThat(client.count("q")).isZero();
    }
}
