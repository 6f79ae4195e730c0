package dev.braidmq.server.crossing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A command on a queue reaches a topic of that name only as far as the caller can have meant it. */
class NamesakeTest extends WithAllClients {
    private static final String NOT_A_QUEUE = "404 no queue 't' in vhost '/', but a topic has that name";

    @ParameterizedTest
    @ValueSource(strings = {"nsq", "rocketmq", "api"})
    void aTopicThatAmqpDidNotDeclareIsSharedButNeverDeletedOrTakenFrom(String maker) throws Exception {
        makeTopic(maker);
        restartAll();

        amqp().channel().queueBind("t", "amq.fanout", "");
        amqp().publish("amq.fanout", "", "bound");
        amqp().publish("", "t", "by name");

        assertNothingIsTaken();
        assertThat(amqp().consume("t", 10, Map.of("x-stream-offset", "first")).take(2))
                .containsExactly("bound", "by name");
    }

    @ParameterizedTest
    @ValueSource(strings = {"nsq", "api"})
    void onceAQueueHasHadItsNameNothingReachesItUntilItIsDeclaredAsAStream(String maker) throws Exception {
        amqp().queue("t");
        makeTopic(maker);
        post("/topics/%2F/t/publish", Map.of("payload", "kept"));
        broker.http().delete("/api/queues/%2F/t");
        restartAll();

        assertNothingIsTaken();
        assertThat(amqp().hasQueue("t")).isFalse();
        assertThat(amqp().routes("", "t")).isFalse();
        assertThat(amqp().attempt(other -> other.consume("t", 1, Map.of()))).startsWith("channel 404");
        assertThat(amqp().attempt(other -> other.channel().queueBind("t", "amq.fanout", "")))
                .startsWith("channel 404");
        assertThat(broker.http().get("/api/queues")).isEmpty();

        amqp().queue("t", STREAM);
        restartAll();
        assertThat(amqp().consume("t", 10, Map.of("x-stream-offset", "first")).take(1))
                .containsExactly("kept");
        assertThat(amqp().channel().queueDelete("t").getMessageCount()).isOne();
        assertThat(broker.http().get(OWN + "/topics")).isEmpty();
    }

    @Test
    void aDeclaredStreamIsAQueueToRabbitMqsRoutesAndATopicToBraids() throws Exception {
        amqp().queue("t", STREAM);
        amqp().queue("dead");

        assertBraidsRoutesRefuse();
        assertThat(send("POST", OWN + "/redrive/%2F", Map.of("address", "queue:dead", "to", "t")))
                .isEqualTo(NOT_A_QUEUE);

        broker.http().delete("/api/queues/%2F/t");
        assertThat(broker.http().get(OWN + "/topics")).isEmpty();
    }

    @Test
    void aDeadLetterIsNotRedrivenIntoATopicThatTookItsQueuesName() throws Exception {
        amqp().queue("dead");
        amqp().queue("t", Map.of("x-max-length", 0, "x-dead-letter-exchange", "", "x-dead-letter-routing-key", "dead"));
        amqp().fill("t", "a");
        amqp().awaitCount("dead", 1);
        amqp().channel().queueDelete("t");
        makeTopic("nsq");

        var outcome = post("/redrive/%2F", Map.of("address", "queue:dead"));

        assertThat(outcome.get("skipped")).hasToString("{\"queue 't' in vhost '/' is missing\":1}");
        assertThat(topicMessages()).isZero();
    }

    @Test
    void aTopicHasItsOwnBindingsAndConsumersBesideAQueue() throws Exception {
        makeTopic("nsq");
        amqp().boundQueue("t", "amq.direct", "queue");
        amqp().consume("t");

        broker.http().post("/api/bindings/%2F/e/amq.direct/t/t", Map.of("routing_key", "topic"));
        amqp().publish("amq.direct", "topic", "a");

        assertThat(topicMessages()).isOne();
        assertThat(keys(broker.http().get(OWN + "/topics/%2F/t/bindings"))).containsExactly("topic");
        assertThat(keys(broker.http().get("/api/queues/%2F/t/bindings"))).containsExactly("t", "queue");
        assertThat(broker.http().get(OWN + "/consumers/%2F?address=topic:t")).isEmpty();
        assertThat(broker.http().get(OWN + "/consumers/%2F?address=queue:t")).hasSize(1);

        assertThat(send("DELETE", "/api/bindings/%2F/e/amq.direct/t/t/queue", null))
                .startsWith("404");
        broker.http().delete("/api/bindings/%2F/e/amq.direct/t/t/topic");
        assertThat(amqp().routes("amq.direct", "topic")).isFalse();
        broker.http().delete(OWN + "/topics/%2F/t");
        assertThat(send("DELETE", OWN + "/topics/%2F/t", null)).startsWith("404");
        assertThat(amqp().routes("amq.direct", "queue")).isTrue();
    }

    private void makeTopic(String maker) throws Exception {
        switch (maker) {
            case "nsq" -> broker.nsqHttp().post("/topic/create?topic=t", new byte[0]);
            case "rocketmq" -> createTopic(1);
            default -> broker.http().put(OWN + "/topics/%2F/t", Map.of());
        }
    }

    private void assertNothingIsTaken() throws Exception {
        long before = topicMessages();

        assertThat(amqp().channel().queueDelete("t").getMessageCount()).isZero();
        assertThat(amqp().attempt(other -> other.channel().queuePurge("t"))).startsWith("channel 404");
        assertThat(amqp().attempt(other -> other.channel().basicGet("t", false)))
                .startsWith("channel 404");
        assertThat(send("DELETE", "/api/queues/%2F/t", null)).isEqualTo(NOT_A_QUEUE);
        assertThat(send("DELETE", "/api/queues/%2F/t/contents", null)).startsWith(NOT_A_QUEUE);
        assertThat(send("POST", "/api/queues/%2F/t/get", Map.of())).startsWith(NOT_A_QUEUE);
        assertBraidsRoutesRefuse();

        assertThat(topicMessages()).isPositive().isEqualTo(before);
    }

    private void assertBraidsRoutesRefuse() throws IOException {
        assertThat(send("DELETE", OWN + "/queues/%2F/t", null)).isEqualTo(NOT_A_QUEUE);
        for (var action : List.of("purge", "pause", "resume", "publish")) {
            assertThat(send("POST", OWN + "/queues/%2F/t/" + action, Map.of("payload", "a")))
                    .isEqualTo(NOT_A_QUEUE);
        }
        for (var action : List.of("peek", "redrive", "replay")) {
            assertThat(send("POST", OWN + "/" + action + "/%2F", Map.of("address", "queue:t", "since", 0)))
                    .isEqualTo(NOT_A_QUEUE);
        }
    }

    private long topicMessages() throws IOException {
        return broker.http().get(OWN + "/topics/%2F/t").get("messages").asLong();
    }

    private String send(String method, String path, Object body) throws IOException {
        return broker.http().send(method, path, body).refusal();
    }

    private static List<String> keys(JsonNode bindings) {
        return bindings.findValuesAsText("routing_key");
    }
}
