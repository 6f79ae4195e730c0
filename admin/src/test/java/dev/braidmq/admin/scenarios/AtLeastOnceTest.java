package dev.braidmq.admin.scenarios;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.deaths;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Under {@code dead-letter-strategy=at-least-once}, a dead letter waits at its source for a route and for room. */
class AtLeastOnceTest extends WithApi {
    private static final Map<String, Object> NARROW = Map.of("x-max-length", 2, "x-overflow", "reject-publish");

    @Test
    void deadLettersWaitForRoomAcrossARestartAndArriveOnceAndInOrder() throws Exception {
        client.queue("dead", NARROW);
        declareWork(Map.of());
        rejectAll("work", numbers(0, 50));

        restart();

        assertThat(client.count("work")).isZero();
        assertThat(takeSlowly("dead", 50)).isEqualTo(numbers(0, 50));
        assertThat(status().path("waiting_dead_letters")).isEmpty();
        assertThat(status().path("undeliverable")).isEmpty();
    }

    @Test
    void whatDiedOfAnyCauseWaitsForARouteAndSaysSo() throws Exception {
        declareWork(Map.of("x-delivery-limit", 0, "x-message-ttl", 60_000));
        client.fill("work", "rejected", "poison", "stale");
        client.reject(client.get("work"));
        client.requeue(client.get("work"));
        client.awaitCount("work", 1);
        broker.advance(ofSeconds(61));
        client.awaitCount("work", 0);

        assertThat(status().path("waiting_dead_letters").toString())
                .contains("\"queue\":\"work\"", "\"messages\":3", "queue 'dead' in vhost '/' is missing");
        assertThat(broker.http()
                        .get("/api/braid/v1/attention")
                        .at("/counts/dead_letters_wait")
                        .asInt())
                .isOne();
        assertThat(broker.http().send("GET", "/metrics", null).body())
                .contains("braid_dead_letters_waiting{vhost=\"/\"} 3");
        client.queue("dead");
        broker.advance(ofSeconds(1));

        client.awaitCount("dead", 3);
        assertThat(List.of(client.get("dead"), client.get("dead"), client.get("dead")))
                .flatMap(letter -> deaths(letter))
                .containsExactly("work rejected 1", "work delivery_limit 1", "work expired 1");
    }

    @Test
    void waitingDeadLettersCountTowardsTheLengthLimit() throws Exception {
        declareWork(Map.of("x-max-length", 3));
        rejectAll("work", numbers(0, 3));

        assertThat(client.offer("", "work", PERSISTENT, new byte[1])).isFalse();
        client.queue("dead");
        broker.advance(ofSeconds(1));
        client.awaitCount("dead", 3);
        assertThat(client.offer("", "work", PERSISTENT, new byte[1])).isTrue();
    }

    @Test
    void aQueueThatIsFullOfDeadLettersForItselfTakesThemBack() throws Exception {
        declareWork(Map.of("x-max-length", 1, "x-dead-letter-routing-key", "work"));

        rejectAll("work", numbers(0, 1));

        client.awaitCount("work", 1);
        assertThat(client.offer("", "work", PERSISTENT, new byte[1])).isFalse();
    }

    @Test
    void aRetryLoopGoesOnWhenBothItsQueuesAreFullOfDeadLetters() throws Exception {
        declareWork(Map.of("x-max-length", 2, "x-dead-letter-routing-key", "retry"));
        declare("retry", Map.of("x-max-length", 2, "x-message-ttl", 60_000, "x-dead-letter-routing-key", "work"));
        rejectAll("work", numbers(0, 2));
        client.awaitCount("retry", 2);
        rejectAll("work", numbers(2, 4));

        broker.advance(ofSeconds(61));

        assertThat(client.drain("work", 2)).isEqualTo(numbers(0, 2));
        broker.advance(ofSeconds(1));
        client.awaitCount("retry", 2);
        broker.advance(ofSeconds(61));
        assertThat(client.drain("work", 2)).isEqualTo(numbers(2, 4));
        assertThat(status().path("undeliverable")).isEmpty();
    }

    @Test
    void aKeyWithoutARouteDoesNotHoldUpTheOthers() throws Exception {
        client.queue("work", Map.of("x-queue-type", "quorum"));
        broker.http()
                .policy(
                        "^work$",
                        Map.of("dead-letter-exchange", "amq.direct", "dead-letter-strategy", "at-least-once"));
        channel.queueBind("work", "amq.fanout", "");
        client.boundQueue("dead", "amq.direct", "known");
        for (var key : List.of("unknown", "known")) {
            client.publish("amq.fanout", key, key);
            client.reject(client.get("work"));
        }

        client.awaitCount("dead", 1);
        channel.queueBind("dead", "amq.direct", "unknown");
        broker.advance(ofSeconds(1));

        assertThat(client.drain("dead", 2)).containsExactly("known", "unknown");
    }

    @Test
    void theyGoOnWaitingForRoomWhenTheirQueueIsPurgedAndDeleted() throws Exception {
        client.queue("dead", NARROW);
        declareWork(Map.of());
        rejectAll("work", numbers(0, 6));

        channel.queuePurge("work");
        channel.queueDelete("work");
        restart();

        assertThat(client.hasQueue("work")).isFalse();
        eventually(
                () -> assertThat(status().at("/waiting_dead_letters/0/deleted").asBoolean())
                        .isTrue());
        assertThat(takeSlowly("dead", 6)).isEqualTo(numbers(0, 6));
    }

    @Test
    void thoseWithoutARouteAreUndeliverableOnceTheirQueueIsDeleted() throws Exception {
        declareWork(Map.of());
        rejectAll("work", numbers(0, 3));

        channel.queueDelete("work");

        eventually(() ->
                assertThat(status().at("/undeliverable/0/messages").asInt()).isEqualTo(3));
        assertThat(status().path("waiting_dead_letters")).isEmpty();
    }

    @Test
    void anUnknownStrategyIsRefused() throws Exception {
        assertThat(client.attempt(other -> other.queue("q", Map.of("x-dead-letter-strategy", "at-least-twice"))))
                .contains("406", "one of at-most-once, at-least-once");
    }

    private void declareWork(Map<String, Object> more) throws Exception {
        declare("work", more);
    }

    private void declare(String queue, Map<String, Object> more) throws Exception {
        var arguments = new HashMap<String, Object>(Map.of(
                "x-queue-type", "quorum",
                "x-overflow", "reject-publish",
                "x-dead-letter-strategy", "at-least-once",
                "x-dead-letter-exchange", "",
                "x-dead-letter-routing-key", "dead"));
        arguments.putAll(more);
        client.queue(queue, arguments);
    }

    private void rejectAll(String queue, List<String> bodies) throws Exception {
        client.fill(queue, bodies);
        for (int i = 0; i < bodies.size(); i++) {
            client.reject(client.get(queue));
        }
        client.sync();
    }

    private List<String> takeSlowly(String queue, int count) {
        var taken = new ArrayList<String>();
        eventually(() -> {
            broker.advance(ofSeconds(1));
            taken.addAll(client.drain(queue));
            assertThat(taken).hasSize(count);
        });
        return taken;
    }

    private JsonNode status() throws Exception {
        return broker.http().get("/api/braid/v1/status");
    }
}
