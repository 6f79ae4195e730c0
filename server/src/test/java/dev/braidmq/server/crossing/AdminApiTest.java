package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.admin.scenarios.WithApi;
import dev.braidmq.broker.fixture.Http;
import dev.braidmq.server.Server;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the HTTP API shows of several protocols at once. */
class AdminApiTest extends WithApi {
    AdminApiTest() {
        super(Server.PROTOCOLS);
    }

    @Test
    void theConnectionsOfOtherProtocolsAreListedAndClosed() throws Exception {
        try (var nsq = dial("nsq", "  V2SUB t c\n");
                var redis = dial("redis", "RPUSH l a\r\n")) {
            eventually(() -> assertThat(column(api().get("/api/connections"), "protocol"))
                    .containsExactlyInAnyOrder("AMQP 0-9-1", "NSQ", "Redis"));
            assertThat(fields(api().get("/api/consumers").get(0), "queue/name", "group"))
                    .isEqualTo("t c");

            for (var connection : api().get("/api/connections")) {
                api().delete("/api/connections/"
                        + Http.escape(connection.get("name").asText()));
            }

            assertThat(nsq.getInputStream().readAllBytes()).endsWith("OK".getBytes(UTF_8));
            assertThat(redis.getInputStream().readAllBytes()).startsWith(":1".getBytes(UTF_8));
            assertThat(api().get("/api/connections")).isEmpty();
        }
    }

    @Test
    void whatUsersAskedToDropIsCountedByReasonAndNotKept() throws Exception {
        client.queue("expiring", Map.of("x-message-ttl", 1000));
        client.fill("expiring", "a");
        client.queue("short", Map.of("x-max-length", 1));
        client.fill("short", "a", "b");
        client.queue("refusing", Map.of("x-max-length", 0, "x-overflow", "reject-publish-dlx"));
        client.offer("", "refusing", PERSISTENT, new byte[1]);
        client.queue("plain", Map.of("x-queue-type", "quorum", "x-delivery-limit", 0));
        client.fill("plain", "rejected", "poison", "purged");
        client.reject(client.get("plain"));
        client.requeue(client.get("plain"));
        channel.queuePurge("plain");
        channel.queueDelete("short");
        client.publish("amq.direct", "nobody", "a");
        client.queue("aged", Map.of("x-queue-type", "stream", "x-max-age", "1s"));
        client.queue("small", Map.of("x-queue-type", "stream", "x-max-length-bytes", 1));
        client.fill("aged", "a");
        client.fill("small", "a", "b");
        try (var redis = dial("redis", "RPUSH l a b c\r\nLTRIM l 0 0\r\nPEXPIRE l 1000\r\nPUBLISH c m\r\nQUIT\r\n")) {
            redis.getInputStream().readAllBytes();
        }
        broker.advance(ofSeconds(2));

        eventually(() -> assertThat(metrics()
                        .lines()
                        .filter(line -> line.startsWith("braid_messages_dropped_total") && !line.endsWith(" 0"))
                        .map(line -> line.replaceAll(".*reason=\"|\"}", "")))
                .containsExactlyInAnyOrder(
                        "expired 2",
                        "length_limit 4",
                        "rejected 1",
                        "delivery_limit 1",
                        "purged 1",
                        "deleted 1",
                        "unroutable 2",
                        "topic_age 1",
                        "topic_size 1"));
        eventually(() -> assertThat(own("/undeliverables")).isEmpty());
        assertThat(client.hasQueue("refusing.dead")).isFalse();
    }

    @Test
    void aNameThatPointsAtLoopbackGetsNoneOfItsTrustOnNsqsPortEither() throws Exception {
        var rebound = "Host: localhost.example:15672";

        try (var nsq = dial("nsq-http", "GET /stats HTTP/1.1\r\n" + rebound + "\r\n\r\n")) {
            assertThat(nsq.getInputStream().readNBytes(12)).asString().isEqualTo("HTTP/1.1 401");
        }
    }

    private String metrics() throws IOException {
        return api().send("GET", "/metrics", null).body();
    }
}
