package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.deaths;
import static dev.braidmq.broker.fixture.Messages.header;
import static dev.braidmq.broker.fixture.Messages.mark;
import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import dev.braidmq.broker.fixture.RawClient;
import java.io.ByteArrayOutputStream;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Dead-lettering, its x-death record, and delivery limits. */
class DeadLetterTest extends WithAmqp {
    @Test
    void deadLetterKeepsItsKeyAndPropertiesAndReachesEveryBoundQueue() throws Exception {
        client.queue("q", Map.of("x-dead-letter-exchange", "amq.topic"));
        client.boundQueue("a", "amq.topic", "q");
        client.boundQueue("b", "amq.topic", "#");
        client.publish(
                "", "q", withHeaders(Map.of("own", 7)).builder().messageId("id").build(), "m");

        client.reject(client.get("q"));

        for (var queue : List.of("a", "b")) {
            var letter = client.get(queue);
            assertThat(mark(letter)).isEqualTo("m");
            assertThat(letter.getEnvelope().getRoutingKey()).isEqualTo("q");
            assertThat(letter.getProperties().getMessageId()).isEqualTo("id");
            assertThat(header(letter, "own")).isEqualTo(7);
            assertThat(deaths(letter)).containsExactly("q rejected 1");
        }
    }

    @Test
    void deathIsStampedWithTheTimeOfTheRejection() throws Exception {
        client.deadLettering("q", Map.of());
        client.fill("q", "m");
        broker.advance(ofSeconds(2));

        client.reject(client.get("q"));

        var death = (Map<?, ?>) ((List<?>) header(client.get("dead"), "x-death")).get(0);
        assertThat(death.get("time")).isEqualTo(Date.from(broker.clock().instant()));
    }

    @Test
    void otherCopiesOfARejectedMessageAreUntouched() throws Exception {
        client.deadLettering("q", Map.of());
        channel.queueBind("q", "amq.fanout", "");
        client.boundQueue("other", "amq.fanout", "");
        client.publish("amq.fanout", "", "m");

        client.reject(client.get("q"));

        client.awaitCount("dead", 1);
        assertThat(client.get("other").getProperties().getHeaders()).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"deleted", "exclusive", "auto-delete"})
    void rejectionIsCarriedOutThoughItsQueueGoesInTheSameTurn(String fate) throws Exception {
        client.queue("dead");
        Map<String, Object> arguments = Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "dead");
        try (var raw = broker.rawClient()) {
            raw.send(
                    1,
                    new AMQP.Queue.Declare.Builder()
                            .queue("q")
                            .exclusive(fate.equals("exclusive"))
                            .autoDelete(fate.equals("auto-delete"))
                            .arguments(arguments)
                            .build());
            raw.expect(AMQP.Queue.DeclareOk.class);
            client.fill("q", "m");
            raw.consume("q", false);
            raw.expect(AMQP.Basic.Deliver.class);
            var reject = new AMQP.Basic.Reject.Builder().deliveryTag(1).requeue(false);
            var both = new ByteArrayOutputStream();
            both.write(RawClient.frame(1, 1, RawClient.payload(reject.build())));
            both.write(
                    fate.equals("deleted")
                            ? RawClient.frame(
                                    1,
                                    1,
                                    RawClient.payload(new AMQP.Queue.Delete.Builder()
                                            .queue("q")
                                            .build()))
                            : RawClient.frame(1, 0, RawClient.payload(new AMQP.Connection.Close.Builder().build())));
            raw.write(both.toByteArray());

            client.awaitCount("dead", 1);
        }
        assertThat(deaths(client.get("dead"))).containsExactly("q rejected 1");
        assertThat(client.hasQueue("q")).isFalse();
    }

    @Test
    void purgeTakesNothingThatALimitHasYetToDeadLetterNorWhatComesBehindIt() throws Exception {
        client.deadLettering("q", Map.of("x-max-length", 10));
        try (var raw = broker.rawClient()) {
            raw.send(1, new AMQP.Tx.Select.Builder().build());
            raw.expect(AMQP.Tx.SelectOk.class);
            for (int i = 0; i < 3000; i++) {
                raw.announce("q", new byte[2], 0);
            }
            var commit = RawClient.frame(1, 1, RawClient.payload(new AMQP.Tx.Commit.Builder().build()));
            var both = new ByteArrayOutputStream();
            both.write(commit);
            both.write(RawClient.frame(
                    1,
                    1,
                    RawClient.payload(new AMQP.Queue.Purge.Builder().queue("q").build())));
            raw.write(both.toByteArray());
            raw.announce("q", new byte[2], 0);
            raw.write(commit);

            raw.expect(AMQP.Tx.CommitOk.class);
            assertThat(raw.expect(AMQP.Queue.PurgeOk.class).getMessageCount()).isEqualTo(10);
            raw.expect(AMQP.Tx.CommitOk.class);
        }
        assertThat(client.count("dead")).isEqualTo(2990);
        assertThat(client.count("q")).isOne();
    }

    @Test
    void messagePastItsDeliveryLimitGoesAtOnceThoughAnotherIsAheadOfIt() throws Exception {
        client.deadLettering("q", Map.of("x-queue-type", "quorum", "x-delivery-limit", 1));
        client.fill("q", "first", "poison");
        var first = client.get("q");
        client.requeue(client.get("q"));
        var poison = client.get("q");

        client.requeue(first);
        client.requeue(poison);

        assertThat(client.drain("dead", 1)).containsExactly("poison");
    }

    @Test
    void messageLeavesItsQueueWhenItsDeadLetterExchangeIsMissing() throws Exception {
        client.queue("q", Map.of("x-dead-letter-exchange", "missing"));
        client.fill("q", "a", "b");

        client.reject(client.get("q"));

        assertThat(client.drain("q")).containsExactly("b");
    }

    @Test
    void deadLetterIsInExactlyOneQueueAfterARestartAndItsCountGoesOn() throws Exception {
        client.deadLettering("q", Map.of());
        channel.queueDelete("dead");
        client.queue("dead", Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "q"));
        client.fill("q", "m");
        client.reject(client.get("q"));
        client.awaitCount("dead", 1);

        restart();

        assertThat(client.count("q")).isZero();
        client.reject(client.get("dead"));
        client.reject(client.get("q"));
        assertThat(deaths(client.get("dead"))).containsExactly("q rejected 2", "dead rejected 1");
        assertThat(client.count("dead")).isZero();
    }

    @Test
    void deliveryCountSurvivesARestartAndReachesTheLimit() throws Exception {
        client.deadLettering("q", Map.of("x-queue-type", "quorum", "x-delivery-limit", 3));
        client.fill("q", "poison");
        client.requeue(client.get("q"));
        client.requeue(client.get("q"));
        client.awaitCount("q", 1);

        restart();

        for (long count : new long[] {2, 3}) {
            var again = client.get("q");
            assertThat(header(again, "x-delivery-count")).isEqualTo(count);
            client.requeue(again);
        }
        assertThat(deaths(client.get("dead"))).containsExactly("q delivery_limit 1");
        assertThat(client.count("q")).isZero();
    }

    @Test
    void consumerThatKeepsCrashingUsesUpTheDeliveryLimit() throws Exception {
        client.deadLettering("q", Map.of("x-queue-type", "quorum", "x-delivery-limit", 1));
        client.fill("q", "poison");

        for (int i = 0; i < 2; i++) {
            try (var crashing = broker.rawClient()) {
                crashing.consume("q", false);
                crashing.expect(AMQP.Basic.Deliver.class);
            }
        }

        assertThat(deaths(client.get("dead"))).containsExactly("q delivery_limit 1");
    }
}
