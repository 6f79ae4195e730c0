package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.header;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.server.fixture.WithServer;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a stream forgets, and when. */
class StreamRetentionTest extends WithServer {
    private static final List<String> HUNDRED_KILOBYTES = Collections.nCopies(100, "x".repeat(1000));

    @Test
    void maxAgeDropsOldMessagesForGoodAndKeepsOffsets() throws Exception {
        stream("s", Map.of("x-max-age", "1h"));
        client.fill("s", numbers(0, 100));
        broker.advance(ofMinutes(40));
        client.fill("s", "young");

        broker.advance(ofMinutes(40));

        awaitFirstOffset("s", 100);
        restart();
        assertThat(firstOffset("s", 5)).isEqualTo(100);
    }

    @Test
    void streamWithoutAMaxAgeKeepsItsMessagesHoweverItWasMade() throws Exception {
        var asStream = Map.of("x-queue-type", "stream");
        stream("declared", Map.of("x-max-length-bytes", 10_000));
        broker.http().put("/api/braid/v1/topics/%2F/created", Map.of());
        for (var name : List.of("redeclared", "left-to-nsq")) {
            broker.nsqHttp().post("/topic/create?topic=" + name, null);
            broker.nsqHttp().post("/channel/create?topic=" + name + "&channel=c", null);
        }
        stream("redeclared", Map.of());
        var imported = Map.of("name", "imported", "vhost", "/", "durable", true, "arguments", asStream);
        broker.http().post("/api/definitions", Map.of("queues", List.of(imported)));
        var streams = List.of("declared", "created", "redeclared", "imported");
        for (var name : streams) {
            client.fill(name, "old");
        }
        client.fill("left-to-nsq", "old", "old");
        for (var name : List.of("redeclared", "left-to-nsq")) {
            broker.nsqHttp().post("/channel/empty?topic=" + name + "&channel=c", null);
        }

        restart();
        broker.advance(ofHours(10_000));
        client.fill("left-to-nsq", "new");

        awaitFirstOffset("left-to-nsq", 2);
        for (var name : streams) {
            assertThat(client.count(name)).as(name).isOne();
        }
    }

    @Test
    void aSizeLimitThatIsMeantForQueuesTrimsNoStream() throws Exception {
        stream("s", Map.of());
        broker.http().policy(".*", Map.of("max-length-bytes", 10_000, "overflow", "reject-publish"));
        client.fill("s", HUNDRED_KILOBYTES);
        assertThat(client.count("s")).isEqualTo(100);

        broker.http().policy(".*", Map.of("max-length-bytes", 10_000));

        awaitFirstOffset("s", 90);
    }

    @Test
    void offsetsGoOnAfterEverythingHasAgedOut() throws Exception {
        stream("s", Map.of("x-max-age", "10s"));
        client.fill("s", "a", "b");
        broker.advance(ofMinutes(10));
        restart();

        client.fill("s", "c");

        awaitFirstOffset("s", 2);
    }

    @Test
    void sizeLimitKeepsTheNewestMessagesAlsoAfterARestart() throws Exception {
        stream("s", Map.of("x-max-length-bytes", 10_000));

        client.fill("s", HUNDRED_KILOBYTES);
        awaitFirstOffset("s", 90);

        restart();
        client.fill("s", HUNDRED_KILOBYTES.subList(0, 3));
        awaitFirstOffset("s", 93);
    }

    @Test
    void slowReaderSkipsWhatRetentionTook() throws Exception {
        stream("s", Map.of("x-max-length-bytes", 10_000));
        var inbox = client.consume("s", 1, Map.of());
        client.fill("s", "held");
        var held = inbox.next();
        client.fill("s", HUNDRED_KILOBYTES);
        awaitFirstOffset("s", 91);

        client.ack(held);

        assertThat(header(inbox.next(), "x-stream-offset")).isEqualTo(91L);
    }

    @Test
    void policyShortensTheRetentionOfALiveStream() throws Exception {
        stream("s", Map.of());
        client.fill("s", "old");
        broker.advance(ofHours(2));
        client.fill("s", "young");

        broker.http().policy("policy", "^s$", "streams", 0, Map.of("max-age", "1h"));

        awaitFirstOffset("s", 1);
    }

    @Test
    void malformedMaxAgeIsRefused() throws Exception {
        assertThat(client.attempt(other -> other.queue("s", Map.of("x-queue-type", "stream", "x-max-age", "a while"))))
                .startsWith("channel 406 PRECONDITION_FAILED");
    }

    private void stream(String name, Map<String, Object> retention) throws IOException {
        var arguments = new HashMap<>(retention);
        arguments.put("x-queue-type", "stream");
        client.queue(name, arguments);
    }

    private void awaitFirstOffset(String stream, long expected) {
        eventually(() -> assertThat(firstOffset(stream, "first")).isEqualTo(expected));
    }

    private long firstOffset(String stream, Object from) throws Exception {
        var reader = client.sibling();
        var first = reader.consume(stream, 1, Map.of("x-stream-offset", from)).next();
        reader.channel().close();
        return (Long) header(first, "x-stream-offset");
    }
}
