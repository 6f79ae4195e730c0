package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The x-consistent-hash exchange, whose binding keys are weights. */
class ConsistentHashTest extends WithAmqp {
    private static final List<String> KEYS = numbers(0, 400);

    @Test
    void everyKeyGoesToOneQueueInProportionToTheWeights() throws Exception {
        declare(Map.of());
        client.boundQueue("light", "hash", "5");
        client.boundQueue("heavy", "hash", "20");

        var owners = owners("light", "heavy");

        assertThat(Collections.frequency(owners.values(), "light")).isBetween(20, 160);
    }

    @Test
    void keyKeepsItsQueueAfterARestart() throws Exception {
        declare(Map.of(), "c", "a", "b");
        channel.queueUnbind("c", "hash", "10");
        channel.queueBind("c", "hash", "10");
        var before = owners("a", "b", "c");

        restart();

        assertThat(owners("a", "b", "c")).isEqualTo(before).containsValues("a", "b", "c");
    }

    /** The owners are those that RabbitMQ 4.2.5 chose. */
    @Test
    void keysGoWhereRabbitMqSendsThem() throws Exception {
        declare(Map.of(), "c", "a", "b");
        restart();

        var owners = owners("a", "b", "c");

        assertThat(KEYS.stream().limit(40).map(owners::get).collect(joining()))
                .isEqualTo("caaabbbcbbabacababbacbbbaabcaacbbbbaccac");
    }

    @Test
    void newQueueTakesKeysWithoutMovingTheOthers() throws Exception {
        declare(Map.of(), "b", "c");
        var before = owners("b", "c");

        client.boundQueue("a", "hash", "10");

        assertThat(owners("a", "b", "c"))
                .containsValue("a")
                .allSatisfy((key, queue) -> assertThat(queue).isIn("a", before.get(key)));
    }

    @Test
    void keysOfADeletedQueueGoToTheRest() throws Exception {
        declare(Map.of(), "a", "b", "c");

        channel.queueDelete("b");

        assertThat(owners("a", "c")).containsValues("a", "c");
    }

    @ParameterizedTest
    @CsvSource({"hash-header, user", "hash-property, message_id"})
    void headerOrPropertyIsHashedInPlaceOfTheKey(String argument, String source) throws Exception {
        declare(Map.of(argument, source), "a", "b");
        var same = withHeaders(Map.of("user", "ann")).builder().messageId("ann").build();

        for (var key : numbers(0, 30)) {
            client.publish("hash", key, same, key);
        }
        assertThat(List.of(client.drain("a").size(), client.drain("b").size())).containsExactlyInAnyOrder(0, 30);

        for (var user : numbers(0, 30)) {
            client.publish(
                    "hash",
                    "k",
                    withHeaders(Map.of("user", user)).builder().messageId(user).build(),
                    user);
        }
        assertThat(List.of(client.count("a"), client.count("b"))).doesNotContain(0L);
    }

    @Test
    void bindingKeyMustBeAPositiveWeight() throws Exception {
        declare(Map.of());

        for (var weight : List.of("heavy", "0", "-1")) {
            assertThat(client.attempt(other -> other.boundQueue("q", "hash", weight)))
                    .startsWith("channel 406 PRECONDITION_FAILED");
        }
        assertThat(client.routes("hash", "k")).isFalse();
    }

    private void declare(Map<String, Object> arguments, String... queues) throws IOException {
        channel.exchangeDeclare("hash", "x-consistent-hash", true, false, arguments);
        for (var queue : queues) {
            client.boundQueue(queue, "hash", "10");
        }
    }

    /** Publishes every key and finds the one queue that got it. */
    private Map<String, String> owners(String... queues) throws Exception {
        channel.confirmSelect();
        for (var key : KEYS) {
            channel.basicPublish("hash", key, null, bytes(key));
        }
        channel.waitForConfirmsOrDie(PATIENCE_MILLIS);
        var owners = new HashMap<String, String>();
        for (var queue : queues) {
            for (var key : client.drain(queue)) {
                assertThat(owners.put(key, queue))
                        .as("another queue with key %s", key)
                        .isNull();
            }
        }
        assertThat(owners).hasSameSizeAs(KEYS);
        return owners;
    }
}
