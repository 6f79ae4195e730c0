package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.braidmq.broker.fixture.Messages;
import java.util.List;
import java.util.Map;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageClientIDSetter;
import org.junit.jupiter.api.Test;

/** What each protocol's client sees of a queue or topic that leaves out duplicates. */
class DuplicatesTest extends WithAllClients {
    private static final Map<String, Object> WINDOW = Map.of("x-dedup-window", 60_000);

    @Test
    void anAmqpRepeatIsConfirmedAndStoredOnlyWhereItIsNew() throws Exception {
        amqp().queue("once", WINDOW);
        amqp().queue("narrow", Map.of("x-dedup-window", 60_000, "x-max-length", 1, "x-overflow", "reject-publish"));
        amqp().queue("stream", Map.of("x-dedup-window", 60_000, "x-queue-type", "stream"));
        amqp().queue("plain");
        for (var queue : List.of("once", "narrow", "stream", "plain")) {
            amqp().channel().queueBind(queue, "amq.fanout", "");
        }
        var returns = amqp().returns();

        assertThat(amqp().offer("amq.fanout", "", withId("1"), bytes("a"))).isTrue();
        assertThat(amqp().offer("amq.fanout", "", withId("1"), bytes("a"))).isTrue();
        assertThat(amqp().offer("amq.fanout", "", withId("2"), bytes("b"))).isFalse();
        assertThat(amqp().drain("narrow")).containsExactly("a");
        assertThat(amqp().offer("amq.fanout", "", withId("2"), bytes("b"))).isTrue();
        amqp().fill("once", "no id", "no id");
        link("queue:plain", "queue:once");
        eventually(() -> assertThat(broker.http()
                        .get(OWN + "/queues/%2F/once")
                        .path("duplicates")
                        .asLong())
                .isEqualTo(6));

        assertThat(returns).isEmpty();
        assertThat(amqp().drain("once")).containsExactly("a", "b", "no id", "no id");
        assertThat(amqp().drain("narrow")).containsExactly("b");
        assertThat(amqp().count("stream")).isEqualTo(2);
        assertThat(broker.http().send("GET", "/metrics", null).body())
                .contains("braid_messages_duplicates_total{vhost=\"/\"} 9\n")
                .contains("braid_queue_duplicates_total{vhost=\"/\",queue=\"once\"} 6\n")
                .contains("braid_topic_duplicates_total{vhost=\"/\",topic=\"stream\"} 2\n");
    }

    @Test
    void onlyACommittedTransactionLeavesKeysEvenOfLargeBodies() throws Exception {
        amqp().queue("q", Map.of("x-dedup-window", 60_000, "x-dedup-by", "json:/id"));
        var large = "{\"text\":\"" + "x".repeat(300_000) + "\",\"id\":2}";
        var channel = amqp().sibling().channel();
        channel.txSelect();

        channel.basicPublish("", "q", PERSISTENT, bytes(json(1)));
        channel.txRollback();
        for (var body : List.of(json(1), json(1), large, json(2), large)) {
            channel.basicPublish("", "q", PERSISTENT, bytes(body));
        }
        channel.txCommit();

        assertThat(amqp().drain("q")).containsExactly(json(1), large);
    }

    @Test
    void aMessageThatComesBackIsNoRepeat() throws Exception {
        amqp().deadLettering("q", WINDOW);
        amqp().publish("", "q", withId("1"), "a");

        amqp().requeue(amqp().get("q"));
        amqp().reject(amqp().get("q"));
        amqp().awaitCount("dead", 1);
        post("/redrive/%2F", Map.of("address", "queue:dead"));

        amqp().reject(amqp().get("q"));
        var dead = amqp().get("dead");
        amqp().publish("", "q", dead.getProperties(), "a");
        amqp().publish("", "q", dead.getProperties(), "a");
        amqp().ack(dead);
        assertThat(amqp().count("q")).isEqualTo(1);

        broker.http().policy("^dead$", Map.of("dead-letter-exchange", "", "dead-letter-routing-key", "q"));
        amqp().reject(amqp().get("q"));
        amqp().reject(amqp().get("dead"));
        assertThat(amqp().drain("q", 1)).containsExactly("a");
    }

    @Test
    void thePluginsKeyIsHeldUntilItsMessageLeavesByAnyWay() throws Exception {
        amqp().queue("q", Map.of("x-message-deduplication", true, "x-max-length", 2));
        assertThat(offer("k")).isTrue();
        var held = amqp().get("q");
        assertThat(offer("k")).isFalse();
        amqp().requeue(held);
        assertThat(offer("k")).isFalse();

        amqp().ack(amqp().get("q"));
        assertThat(offer("k")).isTrue();
        amqp().reject(amqp().get("q"));
        assertThat(offer("k")).isTrue();
        amqp().channel().queuePurge("q");
        assertThat(offer("k")).isTrue();
        assertThat(List.of(offer(5), offer("5"), offer(5L))).containsExactly(true, true, false);
        assertThat(offer("k")).as("its message was dropped as the head").isTrue();

        var brief = withHeaders(Map.of("x-deduplication-header", "brief"))
                .builder()
                .expiration("1000")
                .build();
        amqp().publish("", "q", brief, "a");
        assertThat(offer("brief")).isFalse();
        broker.advance(ofSeconds(2));
        assertThat(offer("brief")).isTrue();
    }

    @Test
    void thePluginsDuplicateIsDeadLetteredAsInRabbitMq() throws Exception {
        amqp().deadLettering("q", Map.of("x-message-deduplication", true));

        assertThat(List.of(offer("k"), offer("k"))).containsExactly(true, false);

        assertThat(Messages.header(amqp().get("dead"), "x-first-death-reason")).hasToString("maxlen");
        assertThat(amqp().count("q")).isEqualTo(1);
    }

    @Test
    void nsqRepeatsAreAnsweredOkAndArriveOnce() throws Exception {
        broker.http().policy("^t$", Map.of("dedup-window", 60_000, "dedup-by", "json:/id"));
        var publisher = nsqPublisher();

        publisher.publish("t", bytes(json(1)));
        publisher.publish("t", List.of(bytes(json(1)), bytes(json(2)), bytes(json(2))));
        for (int id : new int[] {2, 3, 3}) {
            broker.nsqHttp().send("POST", "/pub?topic=t", Map.of("id", id));
        }
        var deferred = "DPUB t 1000\n\0\0\0\b" + json(4);
        assertThat(nsqAnswerTo(deferred + deferred)).containsPattern("(?s)OK.*OK");
        broker.advance(ofSeconds(2));

        assertThat(await(nsqSubscriber("c"), 4)).containsExactly(json(1), json(2), json(3), json(4));
        assertThat(broker.http().get(OWN + "/topics/%2F/t").path("duplicates").asLong())
                .isEqualTo(5);
    }

    @Test
    void aRocketMqRepeatIsToldWhereItsFirstCopyIs() throws Exception {
        broker.http().policy(".*", Map.of("dedup-window", 60_000));
        var queues = createTopic(2);
        var message = message("a");
        producer().send(message("before"), queues.get(1));
        var first = producer().send(message, queues.get(1));

        var again = producer().send(message, queues.get(0));
        var batch = producer().send(List.of(message("b"), copyOf(message, "t")), queues.get(0));

        assertThat(again.getMessageQueue().getQueueId()).isEqualTo(1);
        assertThat(again.getQueueOffset()).isEqualTo(1);
        assertThat(again.getOffsetMsgId()).isEqualTo(first.getOffsetMsgId());
        assertThat(batch.getOffsetMsgId()).endsWith("," + first.getOffsetMsgId());
        assertThat(texts(read(3))).containsExactlyInAnyOrder("before", "a", "b");

        producer().send(copyOf(message, "%RETRY%g"));
        assertThat(producer().send(copyOf(message, "%RETRY%g")).getQueueOffset())
                .isEqualTo(1);
    }

    private static Message copyOf(Message message, String topic) {
        var copy = new Message(topic, message.getBody());
        copy.getProperties().put("UNIQ_KEY", MessageClientIDSetter.getUniqID(message));
        return copy;
    }

    private boolean offer(Object key) throws Exception {
        return amqp().offer("", "q", withHeaders(Map.of("x-deduplication-header", key)), bytes("a"));
    }

    private static BasicProperties withId(String id) {
        return PERSISTENT.builder().messageId(id).build();
    }

    private static String json(int id) {
        return "{\"id\":" + id + "}";
    }
}
