package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.noise;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.broker.fixture.Partitioned;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinkTest extends WithAllClients {
    @Test
    void anExchangeIsCopiedByKeyAndAQueueIsMoved() throws Exception {
        amqp().boundQueue("all", "amq.topic", "#");
        link("exchange:amq.topic", "list:paid", "*.paid");
        amqp().queue("jobs");
        amqp().fill("jobs", "waiting");
        link("queue:jobs", "list@3:jobs");

        amqp().publish("amq.topic", "order.paid", "a");
        amqp().publish("amq.topic", "order.lost", "b");

        eventually(() -> assertThat(redis().lrange("paid", 0, -1)).containsExactly("a"));
        assertThat(amqp().drain("all")).containsExactly("a", "b");
        redis().select(3);
        assertThat(redis().lrange("jobs", 0, -1)).containsExactly("waiting");
        assertThat(amqp().count("jobs")).isZero();
    }

    @Test
    void theOldEndOfAListCanBeItsRight() throws Exception {
        redis().lpush("in", "1", "2", "3");
        post("/links/%2F", Map.of("source", "list:in", "destination", "list:out", "old_end", "right"));

        eventually(() -> assertThat(redis().lrange("out", 0, -1)).containsExactly("3", "2", "1"));
        assertThat(redis().exists("in")).isFalse();
    }

    @Test
    void aFullQueueStallsItAndItGoesOnAfterARestart() throws Exception {
        amqp().queue("narrow", Map.of("x-max-length", 2));
        link("list:in", "queue:narrow");
        redis().rpush("in", numbers(0, 5).toArray(String[]::new));
        eventually(() -> assertThat(status().path("problem").asText()).contains("narrow", "is full"));
        assertThat(status().path("waiting").asInt()).isEqualTo(3);

        restartAll();

        var got = new ArrayList<String>();
        inTime(() -> {
            got.addAll(amqp().drain("narrow"));
            assertThat(got).isEqualTo(numbers(0, 5));
        });
    }

    @Test
    void aMessageTooLargeForAListStaysAtItsSource() throws Exception {
        broker.set("max-message-size", "64MiB");
        amqp().queue("large");
        amqp().channel().basicPublish("", "large", PERSISTENT, new byte[32 * MIB + 1]);
        link("queue:large", "list:out");

        eventually(() -> assertThat(status().path("problem").asText()).contains("larger than"));

        assertThat(status().path("waiting").asInt()).isEqualTo(1);
        assertThat(redis().exists("out")).isFalse();
    }

    @Test
    void itWaitsForADeletedEndAndAListOfTheWrongType() throws Exception {
        amqp().channel().exchangeDeclare("x", "fanout");
        link("exchange:x", "list:out");
        redis().set("out", "a string");
        amqp().channel().exchangeDelete("x");
        amqp().channel().exchangeDeclare("x", "fanout");

        amqp().publish("x", "", "kept");
        eventually(() -> assertThat(status().path("problem").asText()).isEqualTo("list:out is a string"));
        redis().del("out");

        inTime(() -> assertThat(redis().lrange("out", 0, -1)).containsExactly("kept"));
    }

    @Test
    void aLinkOnATopicLeavesItsFirstChannelWhatWaited() throws Exception {
        nsqPublisher().publish("t", bytes("before"));
        link("topic:t", "queue:q");
        nsqPublisher().publish("t", bytes("after"));

        assertThat(amqp().drain("q", 1)).containsExactly("after");
        assertThat(await(nsqSubscriber("c"), 2)).containsExactly("before", "after");
    }

    @Test
    void noBodyIsCopied() throws Exception {
        link("queue:a", "list:b");
        link("list:b", "topic:c");
        link("topic:c", "queue:d");
        var body = noise(MIB);

        amqp().publish("", "a", PERSISTENT, body);

        assertThat(amqp().get("d").getBody()).isEqualTo(body);
        broker.stop();
        var sample = new String(body, 5000, 64, StandardCharsets.ISO_8859_1);
        int copies = 0;
        try (var segments = Files.newDirectoryStream(broker.dataDir(), "*.seg")) {
            for (var segment : segments) {
                copies += Files.readString(segment, StandardCharsets.ISO_8859_1).split(Pattern.quote(sample), -1).length
                        - 1;
            }
        }
        assertThat(copies).isOne();
    }

    @Test
    void cyclesAreRefusedWhetherALinkOrABindingClosesThem() throws Exception {
        link("queue:q", "list:l");
        link("list:l", "exchange:amq.direct");

        assertThat(refusal("/links/%2F", Map.of("source", "exchange:amq.direct", "destination", "queue:q")))
                .startsWith("400")
                .contains("for ever");
        assertThat(refusal("/links/%2F", Map.of("source", "topic:new", "destination", "topic:new")))
                .startsWith("400");
        assertThat(broker.http().status(OWN + "/topics/%2F/new"))
                .as("a refusal makes nothing")
                .isEqualTo(404);
        assertThatThrownBy(() -> amqp().channel().queueBind("q", "amq.direct", "k"))
                .rootCause()
                .hasMessageContaining("for ever");
    }

    @Test
    void removingItTakesItsQueueAndSaysWhatWasDropped() throws Exception {
        redis().set("out", "in the way");
        long id = link("exchange:amq.fanout", "list:out");
        amqp().publish("amq.fanout", "", "stuck");

        assertThat(broker.http().send("DELETE", OWN + "/links/%2F/" + id, null).body())
                .contains("\"dropped\":1");

        assertThat(broker.http().get("/api/queues")).isEmpty();
    }

    @Test
    void itNeedsTheRightsToBothEnds() throws Exception {
        amqp().queue("secret");
        broker.http().importUser("linker", "pw", "policymaker");
        broker.http().permit("linker", "/", "^mine", "^mine", "^mine");
        var api = broker.http("linker", "pw");

        for (var ends : List.of(List.of("queue:secret", "list:mine"), List.of("list:mine", "queue:secret"))) {
            var response =
                    api.send("POST", OWN + "/links/%2F", Map.of("source", ends.get(0), "destination", ends.get(1)));
            assertThat(response.body()).contains("refused for user 'linker'");
        }
        assertThat(broker.http().get(OWN + "/links")).isEmpty();
    }

    @Test
    void aPolicyForEveryQueueTakesNothingFromAStalledLink() throws Exception {
        broker.http().policy(".*", Map.of("max-length", 1, "message-ttl", 1000));
        redis().set("out", "in the way");
        link("exchange:amq.fanout", "list:out");
        for (var body : numbers(0, 3)) {
            amqp().publish("amq.fanout", "", body);
        }
        broker.advance(Duration.ofSeconds(2));

        redis().del("out");

        inTime(() -> assertThat(redis().lrange("out", 0, -1)).isEqualTo(numbers(0, 3)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"nsq", "rocketmq", "amqp", "http", "import"})
    void itMissesNothingOfATopicThatIsMadeAgain(String way) throws Exception {
        link("topic:t", "queue:q");
        broker.http().delete(OWN + "/topics/%2F/t");
        eventually(() -> assertThat(status().path("problem").asText()).contains("is missing"));

        switch (way) {
            case "rocketmq" -> createTopic(2);
            case "amqp" -> amqp().queue("t", STREAM);
            case "http" -> broker.http().put(OWN + "/topics/%2F/t", Map.of());
            case "import" -> define(Map.of("queues", List.of(Map.of("name", "t", "arguments", STREAM))));
            default -> {}
        }
        nsqPublisher().publish("t", bytes("first"));

        assertThat(amqp().drain("q", 1)).containsExactly("first");
    }

    @Test
    void itMissesNothingOfAnExchangeThatAnImportMakesAgain() throws Exception {
        amqp().channel().exchangeDeclare("x", "fanout");
        link("exchange:x", "queue:q");
        amqp().channel().exchangeDelete("x");

        define(Map.of("exchanges", List.of(Map.of("name", "x", "type", "fanout"))));
        amqp().publish("x", "", "first");

        assertThat(amqp().drain("q", 1)).containsExactly("first");
    }

    @Test
    void aCompressedBodyIsLoggedInflatedOnlyOnceThereIsRoomForIt() throws Exception {
        var body = stallAtACompressedBody();
        for (int retries = 0; retries < 5; retries++) {
            broker.advance(Duration.ofSeconds(1));
            assertThat(status().path("waiting").asInt()).isOne();
        }
        assertThat(loggedBytes()).isLessThan(MIB);

        // Only one is taken, as the link may fill the room at once.
        assertThat(amqp().channel().basicGet("narrow", true).getBody()).isEqualTo(bytes("in the way"));

        inTime(() -> assertThat(amqp().count("narrow")).isOne());
        assertThat(amqp().get("narrow").getBody()).isEqualTo(bytes(body));
    }

    @Test
    void anImportThatWouldCloseACycleOrHasABrokenLinkIsRefusedWhole() throws Exception {
        link("queue:q", "exchange:amq.fanout");
        var binding = Map.of("source", "amq.fanout", "destination", "q", "destination_type", "queue");
        var back = Map.of("source", "exchange:amq.fanout", "destination", "queue:q");
        var stalled = Map.of("source", "exchange:amq.fanout", "destination", "queue:q", "stalled", true);
        var broken = Map.of("source", "exchange:ordres", "destination", "list:l");

        assertThat(refusedImport("bindings", binding)).contains("for ever");
        assertThat(refusedImport("braid_links", back)).contains("for ever");
        assertThat(refusedImport("braid_links", stalled)).contains("for ever");
        assertThat(refusedImport("braid_links", broken)).contains("no exchange 'ordres'");

        assertThat(amqp().hasQueue("new")).isFalse();
        assertThat(amqp().routes("amq.fanout", "")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"amq.fanout", ""})
    void itWaitsWhileAnAlternateExchangeClosesACycle(String alternate) throws Exception {
        amqp().boundQueue("q", "amq.fanout", "");
        link("queue:q", "exchange:amq.direct");
        broker.http().policy("direct", Map.of("alternate-exchange", alternate));

        amqp().fill("q", "once");

        eventually(() -> assertThat(status().path("problem").asText()).contains("for ever"));
        amqp().boundQueue("out", "amq.direct", "q");
        broker.http().delete("/api/policies/%2F/policy");
        inTime(() -> assertThat(amqp().drain("out")).containsExactly("once"));
    }

    @Test
    void aLinkThatIsHeldBackCarriesFromEveryPartitionInTurn() throws Exception {
        Partitioned.declare(amqp());
        amqp().queue("narrow", Map.of("x-max-length", 1));
        amqp().fill("narrow", "first");
        link("topic:t", "queue:narrow");
        Partitioned.fill(amqp(), 4);

        var got = new ArrayList<String>();
        inTime(() -> {
            got.addAll(amqp().drain("narrow"));
            assertThat(got).hasSizeGreaterThanOrEqualTo(5);
        });

        assertThat(got).startsWith("first", "p0", "p1", "p0", "p1");
    }

    @Test
    void onALowDiskItGoesOnUnlessItMustInflate() throws Exception {
        stallAtACompressedBody();
        amqp().queue("in");
        amqp().fill("in", "plain");
        broker.set("disk-free-min", 1L << 50);
        restartAll();

        amqp().drain("narrow");
        inTime(() -> assertThat(status().path("problem").asText()).contains("low on disk space"));
        link("queue:in", "queue:out");

        assertThat(amqp().drain("out", 1)).containsExactly("plain");
        assertThat(amqp().count("narrow")).isZero();
    }

    /** Returns the body, which fits the queue "narrow" only once that is empty. */
    private String stallAtACompressedBody() throws Exception {
        amqp().queue("narrow", Map.of("x-max-length-bytes", MIB));
        amqp().fill("narrow", "in the way");
        link("topic:t", "queue:narrow");
        var body = "x".repeat(MIB);
        send(List.of(body));
        eventually(() -> assertThat(status().path("problem").asText()).contains("is full"));
        return body;
    }

    private JsonNode status() throws IOException {
        return broker.http().get(OWN + "/links").get(0);
    }

    private JsonNode define(Map<String, ?> definitions) throws IOException {
        return broker.http().post("/api/definitions", definitions);
    }

    private String refusedImport(String section, Map<String, ?> item) throws IOException {
        var file = Map.of("queues", List.of(Map.of("name", "new")), section, List.of(item));
        var answer = broker.http().send("POST", "/api/definitions", file);
        assertThat(answer.statusCode()).isEqualTo(400);
        return answer.body();
    }
}
