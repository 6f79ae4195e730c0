package dev.braidmq.server.stored;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.deaths;
import static dev.braidmq.broker.fixture.Messages.expiringAfter;
import static dev.braidmq.broker.fixture.Messages.header;
import static dev.braidmq.broker.fixture.Messages.mark;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Messages.withPriority;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.impl.LongStringHelper;
import dev.braidmq.broker.fixture.Client;
import dev.braidmq.broker.fixture.Rows;
import dev.braidmq.broker.fixture.TestBroker;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;

/** AMQP's queues and streams, with messages in every state. */
record StoredQueues(TestBroker broker) implements Contents {
    private static final String OWN = "/api/braid/v1";

    /** More than a page of the index. */
    private static final int BACKLOG = 1100;

    @Override
    public void write(Stage stage) throws Exception {
        // It stays connected, so that what it has not acknowledged is still held when the stage ends.
        var client = broker.client();
        writeStates(client, stage);
        writeDeaths(client, stage);
        writeRetained(client, stage);
        writeStream(client, stage);

        client.queue(stage.of("priority"), Map.of("x-max-priority", 9));
        for (int priority : List.of(1, 9, 5)) {
            client.publish("", stage.of("priority"), withPriority(priority), "" + priority);
        }
        client.boundQueue(stage.of("large"), "amq.direct", stage.of("key"));
        client.boundQueue(stage.of("large-too"), "amq.direct", stage.of("key"));
        client.publish("amq.direct", stage.of("key"), everyProperty(), largeBody());
        client.channel().queueDeclare(stage.of("transient"), false, false, false, Map.of());
        client.fill(stage.of("transient"), "dropped by a restart");

        if (stage == Stage.CHECKPOINTED) {
            client.queue("backlog");
            client.fill("backlog", numbers(0, BACKLOG));
        } else if (stage == Stage.LOGGED) {
            client.ack(client.get("backlog"));
            client.fill("backlog", "" + BACKLOG);
        }
    }

    @Override
    public void check(Stage stage) throws Exception {
        var client = broker.client();
        checkStates(client, stage);
        checkDeaths(client, stage);
        checkRetained(client, stage);
        checkStream(client, stage);

        assertThat(client.drain(stage.of("priority"))).containsExactly("9", "5", "1");
        for (var queue : List.of("large", "large-too")) {
            var large = client.get(stage.of(queue));
            assertThat(large.getBody()).isEqualTo(largeBody());
            assertThat(large.getProperties()).isEqualTo(everyProperty());
            assertThat(large.getEnvelope().getExchange()).isEqualTo("amq.direct");
            assertThat(large.getEnvelope().getRoutingKey()).isEqualTo(stage.of("key"));
        }
        assertThat(client.hasQueue(stage.of("transient"))).isFalse();

        if (stage == Stage.LOGGED) {
            assertThat(client.count("backlog")).isEqualTo(BACKLOG);
            assertThat(client.consumeWithoutAcks("backlog").take(BACKLOG)).isEqualTo(numbers(1, BACKLOG + 1));
        }
        client.connection().close();
    }

    @Override
    public void checkWhenDue(Stage stage) throws Exception {
        var expired = broker.client().get(stage.of("dead"));
        assertThat(mark(expired)).isEqualTo("expiring");
        assertThat(deaths(expired)).containsExactly(stage.of("dying expired 1"));
    }

    private static void writeStates(Client client, Stage stage) throws Exception {
        for (var type : List.of("classic", "quorum")) {
            var queue = stage.of(type);
            client.queue(queue, Map.of("x-queue-type", type));
            client.fill(queue, "acknowledged", "held", "acknowledged out of turn", "returned");
            client.publish("", queue, new BasicProperties(), "ready");
            client.ack(client.get(queue));
            client.get(queue);
            client.ack(client.get(queue));
            for (int i = 0; i < 3; i++) {
                client.requeue(client.get(queue));
            }
        }
    }

    private void checkStates(Client client, Stage stage) throws Exception {
        assertThat(client.drain(stage.of("classic"))).containsExactly("held*", "returned*", "ready");
        var quorum = stage.of("quorum");
        assertThat(Rows.text(broker.http().get(OWN + "/queues/%2F/" + quorum), "type", "bytes"))
                .isEqualTo("quorum " + "heldreturnedready".length());
        assertThat(List.of(client.get(quorum), client.get(quorum)))
                .map(delivery -> mark(delivery) + " " + header(delivery, "x-delivery-count"))
                .containsExactly("held* 1", "returned* 3");
        assertThat(client.drain(quorum)).containsExactly("ready");
    }

    private static void writeDeaths(Client client, Stage stage) throws Exception {
        client.queue(stage.of("dead"));
        client.queue(
                stage.of("dying"), Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", stage.of("dead")));
        client.publish("", stage.of("dying"), PERSISTENT, "rejected");
        client.reject(client.get(stage.of("dying")));
        client.publish("", stage.of("dying"), expiringAfter(Duration.ofHours(1)), "expiring");
        client.awaitCount(stage.of("dead"), 1);
    }

    private static void checkDeaths(Client client, Stage stage) throws Exception {
        var rejected = client.get(stage.of("dead"));
        client.ack(rejected);
        assertThat(mark(rejected)).isEqualTo("rejected");
        assertThat(deaths(rejected)).containsExactly(stage.of("dying rejected 1"));
        var death = (Map<?, ?>) ((List<?>) header(rejected, "x-death")).get(0);
        assertThat(death.get("time")).isEqualTo(Date.from(stage.time()));
        assertThat(death.get("routing-keys")).hasToString("[" + stage.of("dying") + "]");
        assertThat(client.count(stage.of("dead"))).isZero();
        assertThat(client.count(stage.of("dying"))).isOne();
    }

    private void writeRetained(Client client, Stage stage) throws Exception {
        client.queue(stage.of("forgetful"), Map.of("x-retention", "1s"));
        client.fill(stage.of("forgetful"), "forgotten");
        client.drain(stage.of("forgetful"));
        client.queue(stage.of("retaining"), Map.of("x-retention", "1h"));
        client.fill(stage.of("retaining"), "retained", "replayed");
        client.drain(stage.of("retaining"));
        replay(stage.of("retaining"));
        client.ack(client.get(stage.of("retaining")));
    }

    private void checkRetained(Client client, Stage stage) throws Exception {
        assertThat(replay(stage.of("forgetful"))).isZero();
        assertThat(client.count(stage.of("retaining"))).isOne();
        assertThat(replay(stage.of("retaining"))).isOne();
        assertThat(client.drain(stage.of("retaining"))).containsExactly("retained*", "replayed*");
    }

    private int replay(String queue) throws Exception {
        return broker.http()
                .post(OWN + "/replay/%2F", Map.of("address", "queue:" + queue, "since", 0))
                .required("replayed")
                .asInt();
    }

    private void writeStream(Client client, Stage stage) throws Exception {
        var stream = stage.of("stream");
        client.queue(stream, Map.of("x-queue-type", "stream", "x-max-age", "7D"));
        client.fill(stream, "purged");
        broker.http().post(OWN + "/topics/%2F/" + stream + "/purge", Map.of());
        client.fill(stream, "a", "b");
    }

    private void checkStream(Client client, Stage stage) throws Exception {
        var stream = stage.of("stream");
        assertThat(Rows.text(broker.http().get(OWN + "/topics/%2F/" + stream), "messages", "retention_ms"))
                .isEqualTo("2 " + Duration.ofDays(7).toMillis());
        var inbox = client.sibling().consume(stream, 10, Map.of("x-stream-offset", "first"));
        assertThat(List.of(inbox.next(), inbox.next()))
                .map(delivery -> mark(delivery) + " " + header(delivery, "x-stream-offset"))
                .containsExactly("a 1", "b 2");
    }

    /** It is logged in parts. Its period divides no part's size, so one out of place shows, and yet git packs it small. */
    private static byte[] largeBody() {
        var body = new byte[129 * 1024];
        for (int i = 0; i < body.length; i++) {
            body[i] = (byte) (i % 251);
        }
        return body;
    }

    private static BasicProperties everyProperty() {
        return PERSISTENT
                .builder()
                .contentType("application/octet-stream")
                .contentEncoding("identity")
                .headers(Map.of("count", 7, "place", LongStringHelper.asLongString("杭州")))
                .priority(2)
                .correlationId("correlation")
                .replyTo("replies")
                .expiration("86400000")
                .messageId("id")
                .timestamp(Date.from(Instant.ofEpochSecond(1_700_000_000)))
                .type("type")
                .userId("guest")
                .appId("app")
                .build();
    }
}
