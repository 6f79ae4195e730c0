package dev.braidmq.admin.scenarios;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.deaths;
import static dev.braidmq.broker.fixture.Messages.mark;
import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.broker.fixture.Http;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What nobody asked to drop is kept with its reason, and can be looked at and sent on. */
class UndeliverableTest extends WithApi {
    private static final Map<String, Object> FULL = Map.of("x-max-length", 0, "x-overflow", "reject-publish");

    @Test
    void aDeadLetterWithoutARouteIsKeptAcrossARestartAndRedrivenWithItsHistory() throws Exception {
        client.queue("work", Map.of("x-dead-letter-exchange", "later"));
        byte[] large = new byte[300_000];
        large[299_999] = 7;
        client.fill("work", "small");
        client.publish("", "work", PERSISTENT, large);
        client.reject(client.get("work"));
        client.reject(client.get("work"));
        awaitKept("dead_letter_no_route 2");

        restart();

        var first = peek(api(), "undeliverable").get(0);
        assertThat(fields(first, "payload", "undeliverable/reason", "undeliverable/source", "undeliverable/target"))
                .isEqualTo("small dead_letter_no_route queue:work exchange:later");
        assertThat(redrive("undeliverable", Map.of()).path("skipped").toString())
                .contains("exchange 'later' in vhost '/' is missing\":2");
        channel.exchangeDeclare("later", "fanout");
        client.boundQueue("dead", "later", "");
        assertThat(redrive("undeliverable", Map.of()).path("moved").asInt()).isEqualTo(2);
        var small = client.get("dead");
        assertThat(mark(small)).isEqualTo("small");
        assertThat(deaths(small)).containsExactly("work rejected 1");
        assertThat(client.get("dead").getBody()).isEqualTo(large);
        awaitKept();
    }

    @Test
    void onlyTheCopyThatAFullQueueRefusedIsKeptAndRedriven() throws Exception {
        client.queue("work", Map.of("x-dead-letter-exchange", "amq.fanout"));
        client.boundQueue("roomy", "amq.fanout", "");
        client.boundQueue("full", "amq.fanout", "");
        api().policy("^full$", Map.of("max-length", 0, "overflow", "reject-publish"));
        client.fill("work", "m");
        client.reject(client.get("work"));
        awaitKept("dead_letter_target_full 1");

        assertThat(redrive("undeliverable", Map.of()).path("skipped").toString())
                .contains("is full");
        api().policy("^full$", Map.of("max-length", 1));
        redrive("undeliverable:dead_letter_target_full", Map.of());

        assertThat(client.drain("full")).containsExactly("m");
        assertThat(client.drain("roomy")).containsExactly("m");
    }

    @Test
    void aDeadLetterThatWouldCycleIsKeptAndCanGoToAnotherQueue() throws Exception {
        client.queue("loop", Map.of("x-dead-letter-exchange", "", "x-message-ttl", 0));
        client.queue("other");
        client.fill("loop", "m");
        broker.advance(ofSeconds(1));
        awaitKept("dead_letter_cycle 1");

        redrive("undeliverable", Map.of("to", "other"));

        assertThat(client.drain("other")).containsExactly("m");
    }

    @Test
    void delayedMessagesWithNoRouteOrAFullTargetAreKeptAndNotDelayedAgain() throws Exception {
        channel.exchangeDeclare("later", "x-delayed-message", true, false, Map.of("x-delayed-type", "direct"));
        client.queue("full", FULL);
        channel.queueBind("full", "later", "full");
        for (var key : List.of("full", "unbound")) {
            client.publish("later", key, withHeaders(Map.of("x-delay", 5000)), key);
        }
        broker.advance(ofSeconds(6));
        awaitKept("delayed_no_route 1", "delayed_target_full 1");

        client.boundQueue("due", "later", "unbound");
        redrive("undeliverable:delayed_no_route", Map.of());

        assertThat(client.drain("due")).containsExactly("unbound");
        assertThat(column(peek(api(), "undeliverable"), "undeliverable/target")).containsExactly("queue:full");
    }

    @Test
    void aLinksMessageThatNoBindingTakesIsKept() throws Exception {
        api().post(OWN + "/links/%2F", Map.of("source", "list:jobs", "destination", "exchange:amq.direct", "key", "k"));
        publish("lists/%2F/jobs", "item");
        awaitKept("link_no_route 1");

        client.boundQueue("q", "amq.direct", "k");
        redrive("undeliverable", Map.of());

        assertThat(client.drain("q")).containsExactly("item");
    }

    @Test
    void aMessagePastTheDefaultDeliveryLimitIsKeptAndStartsAfresh() throws Exception {
        client.queue("work", Map.of("x-queue-type", "quorum"));
        client.fill("work", "poison");
        for (int i = 0; i <= 20; i++) {
            client.requeue(client.get("work"));
        }
        awaitKept("delivery_limit 1");
        assertThat(client.count("work")).isZero();
        assertThat(client.hasQueue("work.dead")).isFalse();

        redrive("undeliverable", Map.of());

        assertThat(client.drain("work")).containsExactly("poison");
    }

    @Test
    void theyAreNamedInTheStatusTheAttentionListAndTheMetricsUntilPurged() throws Exception {
        loseDeadLetters("work", "a", "b");

        assertThat(fields(own("/status").at("/undeliverable/0"), "name", "messages", "expires_in_ms"))
                .isEqualTo("dead_letter_no_route 2 " + ofDays(3).toMillis());
        assertThat(fields(own("/attention").at("/items/0"), "reason", "kind", "name", "backlog"))
                .isEqualTo("undeliverable undeliverable dead_letter_no_route 2");
        assertThat(metrics()).contains("braid_undeliverable_messages{vhost=\"/\",reason=\"dead_letter_no_route\"} 2");

        assertThat(act("/undeliverables/%2F/link_no_route/purge").path("purged").asInt())
                .isZero();
        assertThat(api().send("POST", OWN + "/undeliverables/%2F/typo/purge", Map.of())
                        .refusal())
                .contains("use one of");
        assertThat(act("/undeliverables/%2F/all/purge").path("purged").asInt()).isEqualTo(2);
        assertThat(own("/attention").path("items")).isEmpty();
        assertThat(peek(api(), "undeliverable")).isEmpty();
    }

    @Test
    void theyStayForSeventyTwoHours() throws Exception {
        loseDeadLetters("work", "old");
        broker.advance(ofHours(71));
        connect();
        loseDeadLetters("other", "new");
        awaitKept("dead_letter_no_route 2");

        broker.advance(ofHours(1));

        awaitKept("dead_letter_no_route 1");
        assertThat(column(peek(api(), "undeliverable"), "payload")).containsExactly("new");
        assertThat(metrics()).contains("braid_messages_dropped_total{vhost=\"/\",reason=\"undeliverable_age\"} 1");
    }

    @Test
    void theOldestGoBeyondTheSizeLimitWhichCountsHeaders() throws Exception {
        broker.set("undeliverable-max-size", "50kB");
        restart();
        client.queue("work", Map.of("x-dead-letter-exchange", "missing", "x-message-ttl", 0));

        for (var body : List.of("a", "b", "c", "d")) {
            client.publish("", "work", withHeaders(Map.of("padding", "x".repeat(10_000))), body);
        }
        broker.advance(ofSeconds(1));

        eventually(() ->
                assertThat(column(peek(api(), "undeliverable"), "payload")).containsExactly("c", "d"));
        assertThat(metrics()).contains("braid_messages_dropped_total{vhost=\"/\",reason=\"undeliverable_size\"} 2");
    }

    @Test
    void aUserSeesOnlyWhatCameFromWhereTheyMayReadAndSendsItOnlyWhereTheyMayWrite() throws Exception {
        loseDeadLetters("mine", "public");
        loseDeadLetters("theirs", "secret");
        channel.exchangeDeclare("missing", "fanout");
        client.boundQueue("dead", "missing", "");
        api().importUser("narrow", "password", "management");
        api().permit("narrow", "/", "", "^mine$", "^mine$");
        Http narrow = broker.http("narrow", "password");

        assertThat(column(peek(narrow, "undeliverable"), "payload")).containsExactly("public");
        assertThat(narrow.post(OWN + "/redrive/%2F", Map.of("address", "undeliverable"))
                        .path("skipped")
                        .toString())
                .isEqualTo("{\"exchange:missing is not writable for this user\":1}");
        narrow.post(OWN + "/redrive/%2F", Map.of("address", "undeliverable", "to", "mine"));
        assertThat(client.drain("mine")).containsExactly("public");
        assertThat(narrow.send("POST", OWN + "/undeliverables/%2F/all/purge", Map.of())
                        .statusCode())
                .isEqualTo(403);
    }

    private void loseDeadLetters(String queue, String... bodies) throws Exception {
        client.queue(queue, Map.of("x-dead-letter-exchange", "missing"));
        client.fill(queue, bodies);
        for (int i = 0; i < bodies.length; i++) {
            client.reject(client.get(queue));
        }
        client.awaitCount(queue, 0);
    }

    private void awaitKept(String... rows) {
        eventually(() -> assertThat(own("/undeliverables").valueStream().map(row -> fields(row, "name", "messages")))
                .containsExactlyInAnyOrder(rows));
    }

    private static JsonNode peek(Http http, String address) throws IOException {
        return http.post(OWN + "/peek/%2F", Map.of("address", address)).path("messages");
    }

    private JsonNode redrive(String address, Map<String, Object> more) throws IOException {
        var body = new HashMap<>(more);
        body.put("address", address);
        return api().post(OWN + "/redrive/%2F", body);
    }

    private String metrics() throws IOException {
        return api().send("GET", "/metrics", null).body();
    }
}
