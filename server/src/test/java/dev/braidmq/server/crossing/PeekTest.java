package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static dev.braidmq.broker.fixture.Messages.withPriority;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.nsq.scenarios.NsqSocket;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.rocketmq.common.message.Message;
import org.junit.jupiter.api.Test;

class PeekTest extends WithAllClients {
    @Test
    void pagesOfAQueueComeInDeliveryOrderAndMarkNothing() throws Exception {
        amqp().queue("q", Map.of("x-max-priority", 5));
        amqp().fill("q", "a", "b", "c");
        amqp().publish("", "q", withPriority(5), "urgent");

        var first = peek("queue:q", Map.of("limit", 3));
        var second = peek("queue:q", Map.of("position", first.path("next").asText()));

        assertThat(bodies(first)).containsExactly("urgent", "a", "b");
        assertThat(bodies(second)).containsExactly("c");
        assertThat(second.path("at_end").asBoolean()).isTrue();
        assertThat(amqp().drain("q")).containsExactly("urgent", "a", "b", "c");
    }

    @Test
    void aQueueAndAListAreSearchedAtAnyDepthFromTheDisk() throws Exception {
        var bodies = numbers(0, 3000).stream()
                .map(number -> "job " + number + ";" + " ".repeat(80))
                .toList();
        amqp().queue("q");
        amqp().fill("q", bodies);
        redis().rpush("l", bodies.toArray(String[]::new));
        restartAll();

        for (var address : List.of("queue:q", "list:l")) {
            assertThat(bodies(peek(address, Map.of("skip", 2500, "limit", 1)))).containsExactly(bodies.get(2500));
            assertThat(bodies(peek(address, Map.of("text", "b 2999;")))).containsExactly(bodies.get(2999));
        }
    }

    @Test
    void textIsFoundInLargeAndCompressedBodiesAndKeysAndHeadersInAnyProtocol() throws Exception {
        amqp().queue("t", STREAM);
        amqp().publish("", "t", PERSISTENT, "a".repeat(700_000) + "aab");
        amqp().publish("", "t", withHeaders(Map.of("n", 7)), "with a header");
        producer().send(new Message("t", "", "order1", bytes("x".repeat(9000) + "needle")));
        restartAll();

        assertThat(ids(peek("topic:t", Map.of("text", "aaaab")))).containsExactly("0:0");
        assertThat(ids(peek("topic:t", Map.of("headers", Map.of("n", "7"))))).containsExactly("0:1");
        assertThat(ids(peek("topic:t", Map.of("key", "order1")))).containsExactly("0:2");
        assertThat(bodies(peek("topic:t", Map.of("text", "needle"))))
                .singleElement()
                .asString()
                .endsWith("xneedle");
    }

    @Test
    void aLargeCompressedBodyIsShownWithoutBeingLogged() throws Exception {
        createTopic(1);
        var body = "x".repeat(MIB);
        send(List.of(body, body, body));
        long before = loggedBytes();

        assertThat(bodies(peek("topic:t", Map.of("max_body", MIB)))).hasSize(3).allMatch(body::equals);

        assertThat(loggedBytes() - before).isLessThan(MIB);
    }

    @Test
    void partitionsAreMergedByTimeAndTheEndIsWhereNewMessagesCome() throws Exception {
        var queues = createTopic(3);
        for (int i = 0; i < 5; i++) {
            broker.advance(Duration.ofSeconds(1));
            producer().send(message("" + i), queues.get(2 - i % 3));
        }
        var end = peek("topic:t", Map.of("at_end", true)).path("next").asText();
        producer().send(message("new"), queues.get(1));

        assertThat(bodies(peek("topic:t", Map.of("limit", 5)))).isEqualTo(numbers(0, 5));
        assertThat(bodies(peek("topic:t", Map.of("position", end)))).containsExactly("new");
    }

    @Test
    void aChannelShowsOnlyWhatItHasNotFinishedAndAQueueWhatIsHeld() throws Exception {
        nsqPublisher().publish("t", bytes("finished"));
        var arriving = nsqSubscriber("c");
        await(arriving, 1);
        eventually(() -> assertThat(bodies(peek("channel:t/c", Map.of()))).isEmpty());
        hangUpOthers();
        nsqPublisher().publish("t", bytes("waiting"));
        amqp().queue("q");
        amqp().fill("q", "held", "ready");
        amqp().get("q");

        assertThat(bodies(peek("channel:t/c", Map.of()))).containsExactly("waiting");
        assertThat(peek("queue:q", Map.of()).findValuesAsText("held")).containsExactly("true", "false");
        assertThat(refusal("/peek/%2F", Map.of("address", "queue:q", "position", "nonsense")))
                .startsWith("400");
    }

    @Test
    void whatNsqAndRocketMqDelayIsCountedShownAndPurgedWhereItWaits() throws Exception {
        try (var nsq = new NsqSocket(broker.address("nsq")).write(bytes("  V2"))) {
            nsq.send("PUB t", "requeued").ok().subscribe("t", "c", 1);
            nsq.send("REQ " + nsq.next().id() + " 60000")
                    .send("DPUB t 600000", "deferred")
                    .ok();
        }
        var compressed = new Message("t", bytes("x".repeat(9000)));
        compressed.setDelayTimeLevel(18);
        producer().send(compressed);
        var delayed = Map.of("delayed", true, "max_body", 8);

        assertThat(broker.http().get(OWN + "/delayed?sort=name").valueStream())
                .map(row -> row.get("name").asText() + " " + row.get("messages"))
                .containsExactly("channel:t/c 1", "topic:t 2");
        assertThat(bodies(peek("topic:t", delayed))).containsExactly("deferred", "xxxxxxxx");
        assertThat(bodies(peek("channel:t/c", delayed))).containsExactly("requeued", "deferred", "xxxxxxxx");

        post("/delayed/%2F/purge", Map.of("address", "topic:t"));
        assertThat(bodies(peek("channel:t/c", delayed))).containsExactly("requeued");
    }

    private JsonNode peek(String address, Map<String, ?> options) throws IOException {
        var request = new HashMap<String, Object>(options);
        request.put("address", address);
        return post("/peek/%2F", request);
    }

    private static List<String> bodies(JsonNode page) {
        return page.findValuesAsText("payload");
    }

    private static List<String> ids(JsonNode page) {
        return page.findValuesAsText("id");
    }
}
