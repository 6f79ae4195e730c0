package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.header;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Messages;
import dev.braidmq.rocketmq.scenarios.Arrivals;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.junit.jupiter.api.Test;

class RedriveTest extends WithAllClients {
    @Test
    void deadLettersGoBackToTheirOwnQueuesAsTheyFirstCame() throws Exception {
        for (var queue : List.of("a", "b")) {
            amqp().deadLettering(queue, Map.of());
            amqp().channel().queueBind(queue, "amq.direct", "to " + queue);
            amqp().publish("amq.direct", "to " + queue, "from " + queue);
            amqp().reject(amqp().get(queue));
        }
        amqp().awaitCount("dead", 2);
        amqp().fill("dead", "never died");

        var some = post("/redrive/%2F", Map.of("address", "queue:dead", "text", "from b"));
        var rest = post("/redrive/%2F", Map.of("address", "queue:dead"));

        assertThat(List.of(some.path("moved").asInt(), rest.path("moved").asInt()))
                .containsExactly(1, 1);
        assertThat(rest.path("skipped").toString()).contains("not dead-lettered");
        var back = amqp().get("a");
        assertThat(back.getEnvelope().getExchange() + " " + back.getEnvelope().getRoutingKey())
                .isEqualTo("amq.direct to a");
        assertThat(header(back, "x-death")).isNull();
        assertThat(amqp().drain("b")).containsExactly("from b");

        post("/redrive/%2F", Map.of("address", "queue:dead", "to", "b"));
        assertThat(amqp().drain("b")).containsExactly("never died");
        assertThat(amqp().count("dead")).isZero();
    }

    @Test
    void whatDiesAgainAtOnceIsNotChasedAndWhatHasNowhereToGoStays() throws Exception {
        amqp().deadLettering("fleeting", Map.of("x-message-ttl", 0));
        amqp().fill("fleeting", Messages.numbers(0, 1500));
        inTime(() -> assertThat(amqp().count("dead")).isEqualTo(1500));

        var first = post("/redrive/%2F", Map.of("address", "queue:dead", "limit", 700));
        var second = post(
                "/redrive/%2F",
                Map.of("address", "queue:dead", "position", first.path("next").asText()));

        assertThat(List.of(first.path("moved").asInt(), second.path("moved").asInt()))
                .containsExactly(700, 800);
        inTime(() -> assertThat(amqp().count("dead")).isEqualTo(1500));
        amqp().channel().queueDelete("fleeting");
        assertThat(post("/redrive/%2F", Map.of("address", "queue:dead"))
                        .path("skipped")
                        .toString())
                .contains("is missing\":1500");
    }

    @Test
    void aGroupsDeadLettersGoBackToThatGroupAloneAndOnce() throws Exception {
        createTopic(1);
        var attempts = new CopyOnWriteArrayList<String>();
        var consumer = push(new Arrivals());
        consumer.setMaxReconsumeTimes(0);
        consumer.registerMessageListener((MessageListenerConcurrently) (batch, context) -> {
            attempts.add(batch.get(0).getTopic() + " " + text(batch.get(0)) + " "
                    + batch.get(0).getReconsumeTimes());
            return attempts.size() == 1
                    ? ConsumeConcurrentlyStatus.RECONSUME_LATER
                    : ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
        });
        consumer.setPollNameServerInterval(100);
        consumer.start();
        send(List.of("poison"));
        var dead = Map.of("address", "topic:%DLQ%g");
        eventually(() -> assertThat(refusal("/peek/%2F", dead)).contains("poison"));

        assertThat(post("/redrive/%2F", dead).path("moved").asInt()).isOne();

        eventually(() -> assertThat(attempts).containsExactly("t poison 0", "t poison 0"));
        assertThat(post("/redrive/%2F", dead).path("moved").asInt()).isZero();
        assertThat(post("/peek/%2F", Map.of("address", "topic:t")).path("messages"))
                .hasSize(1);
    }
}
