package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.amqp10.RawPeer;
import dev.braidmq.broker.fixture.Http;
import dev.braidmq.server.fixture.WithServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What operators see of AMQP 1.0's clients, and what they can do to them. */
class Amqp10OperatorTest extends WithServer {
    private static final byte[] MESSAGE = RawPeer.message(bytes("m"));

    @Test
    void aClientIsListedCountedTracedAndClosed() throws Exception {
        var http = broker.http();
        client.queue("q");
        client.boundQueue("traces", "amq.rabbitmq.trace", "#");
        http.put("/api/vhosts/%2F", Map.of("tracing", true));
        try (var peer = new RawPeer(broker.address("amqp")).start("guest", "guest")) {
            peer.attachSender(0, "/queues/q");
            peer.publish(0, MESSAGE);
            peer.attachReceiver(1, "/queues/q", 1);
            peer.receive();

            var consumer = http.get("/api/consumers").get(0);
            String name =
                    Http.escape(consumer.at("/channel_details/connection_name").asText());
            assertThat(consumer.get("consumer_tag").asText()).isEqualTo("link-1");
            assertThat(http.get("/api/connections/" + name).toString())
                    .contains(
                            "\"protocol\":\"AMQP 1-0\"",
                            "\"channels\":1",
                            "\"messages_unacknowledged\":1",
                            "\"container_id\":\"raw\"");
            assertThat(http.send("GET", "/metrics", null).body())
                    .containsPattern("messages_received_total\\{protocol=\"amqp10\"} 1\\b");
            assertThat(http.status("/api/health/checks/protocol-listener/amqp1.0"))
                    .isEqualTo(200);
            assertThat(List.of(client.get("traces"), client.get("traces")))
                    .extracting(trace -> trace.getEnvelope().getRoutingKey())
                    .containsExactly("publish.", "deliver.q");

            http.delete("/api/connections/" + name);

            assertThat(peer.error()).endsWith("Connection forced: Closed via management plugin");
            assertThat(client.count("q")).isOne();
        }
    }

    @Test
    void rightsThatAreTakenAwayEndWhatNeededThem() throws Exception {
        client.queue("q");
        broker.http().importUser("ann", "secret", "");
        broker.http().permit("ann", "/", "", ".*", ".*");
        try (var peer = new RawPeer(broker.address("amqp")).start("ann", "secret")) {
            peer.attachReceiver(0, "/queues/q", 1);
            peer.attachSender(1, "/queues/q");

            broker.http().permit("ann", "/", "", "", "");

            assertThat(peer.error()).startsWith("link amqp:unauthorized-access read access to queue 'q'");
            peer.transfer(peer.delivery(1), MESSAGE);
            assertThat(peer.error()).startsWith("session amqp:unauthorized-access write access");
            peer.begin(1).send(RawPeer.receiver(0, "/queues/q"));
            assertThat(peer.error()).startsWith("session amqp:unauthorized-access read access");
            assertThat(client.count("q")).isZero();
        }
    }

    @Test
    void aPublishRateHoldsMessagesUntilTheirTurn() throws Exception {
        client.queue("q");
        broker.http().policy("^q$", Map.of("max-publish-rate", 1));
        try (var peer = new RawPeer(broker.address("amqp")).start("guest", "guest")) {
            peer.attachSender(0, "/queues/q");
            for (int i = 0; i < 1000; i++) {
                peer.transfer(peer.delivery(0).setSettled(true), MESSAGE);
            }
            peer.sync();
            assertThat(client.count("q")).isBetween(1L, 500L);

            broker.http().policy("^q$", Map.of("max-length", 1000));

            client.awaitCount("q", 1000);
        }
    }

    @Test
    void linksAreRefusedBeyondTheConnectionsShareOfMemoryAndGiveItBack() throws Exception {
        broker.set("memory-budget", "8MiB");
        restart();
        long before = usedBytes();
        assertThat(before).isPositive();
        try (var peer = new RawPeer(broker.address("amqp")).start("guest", "guest")) {
            String name = "n".repeat(100_000);
            int handle = 0;
            while (peer.attach(RawPeer.sender(handle, null).setName(name + handle))
                    .hasTarget()) {
                peer.next();
                handle++;
            }
            assertThat(peer.error())
                    .startsWith("link amqp:resource-limit-exceeded")
                    .contains("another link");
        }
        eventually(() -> assertThat(usedBytes()).isEqualTo(before));
    }

    private long usedBytes() throws Exception {
        return broker.http()
                .get("/api/braid/v1/status")
                .at("/memory/budget/used_bytes")
                .asLong(-1);
    }
}
