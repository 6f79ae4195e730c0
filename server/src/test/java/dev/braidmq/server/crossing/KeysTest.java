package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.mark;
import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.nsq.scenarios.NsqSocket;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageClientIDSetter;
import org.junit.jupiter.api.Test;

/** Keys as each protocol's clients send them, under policies that come after the backlog. */
class KeysTest extends WithAllClients {
    @Test
    void aPolicyOrdersTheBacklogOfAnAmqpQueue() throws Exception {
        amqp().queue("q");
        amqp().publish("", "q", withHeaders(Map.of("other", List.of(1), "customer", 7)), "7a");
        amqp().publish("", "q", withHeaders(Map.of("customer", "7")), "7b");
        amqp().publish("", "q", withHeaders(Map.of("customer", 8L)), "8a");
        amqp().publish("", "q", PERSISTENT, "none");

        broker.http().policy("^q$", Map.of("order-by", "header:customer"));

        var first = amqp().get("q");
        assertThat(List.of(mark(first), mark(amqp().get("q")), mark(amqp().get("q"))))
                .containsExactly("7a", "8a", "none");
        assertThat(amqp().channel().basicGet("q", false)).isNull();
        assertThat(blockedIn("/queues/%2F/q")).isEqualTo("7 1 unacknowledged");
        amqp().ack(first);
        assertThat(mark(amqp().get("q"))).isEqualTo("7b");
    }

    @Test
    void aPolicyOnATopicOrdersTheBacklogOfItsNsqChannel() throws Exception {
        try (var nsq = new NsqSocket(broker.address("nsq")).write(bytes("  V2"))) {
            nsq.subscribe("t", "c", 0);
            for (String body : List.of("[\"a\",1]", "[\"a\",2]", "[\"b\",1]", "not json")) {
                nsq.send("PUB t", body).ok();
            }

            broker.http().policy("^t$", Map.of("order-by", "json:/0"));

            var first = nsq.send("RDY 10").next();
            assertThat(first.mark()).isEqualTo("[\"a\",1]/1");
            assertThat(nsq.finish(2)).containsExactly("[\"b\",1]/1", "not json/1");
            assertThat(blockedIn("/channels/%2F/t/c")).isEqualTo("a 1 unacknowledged");
            nsq.send("REQ " + first.id() + " 0");
            assertThat(nsq.finish(2)).containsExactly("[\"a\",1]/2", "[\"a\",2]/1");
        }
    }

    @Test
    void everySelectorReadsWhatRocketMqSendsAndABodyInParts() throws Exception {
        createTopic(1);
        broker.http().put(OWN + "/channels/%2F/t/c", Map.of());
        var compressed = new Message("t", "paid", bytes("{\"pad\":\"" + "x".repeat(10_000) + "\",\"k\":\"deep\"}"));
        compressed.putUserProperty("tenant", "ann");
        producer().send(compressed);
        amqp().queue("q");
        amqp().fill("q", "{\"pad\":\"" + "x".repeat(400_000) + "\",\"k\":\"last part\"}");

        assertThat(keyBy("routing-key", "/channels/%2F/t/c")).isEqualTo("paid");
        assertThat(keyBy("header:tenant", "/channels/%2F/t/c")).isEqualTo("ann");
        assertThat(keyBy("message-id", "/channels/%2F/t/c")).isEqualTo(MessageClientIDSetter.getUniqID(compressed));
        assertThat(keyBy("json:/k", "/channels/%2F/t/c")).isEqualTo("deep");
        assertThat(keyBy("json:/k", "/queues/%2F/q")).isEqualTo("last part");
    }

    private String keyBy(String selector, String path) throws IOException {
        broker.http().policy("^[tq]$", Map.of("fair-by", selector));
        return broker.http().get(OWN + path + "/keys").at("/by_fairness/0/key").asText();
    }

    private String blockedIn(String path) throws IOException {
        JsonNode blocked = broker.http().get(OWN + path + "/keys").path("oldest_blocked");
        return blocked.path("key").asText() + " " + blocked.path("ready") + " "
                + blocked.path("reason").asText();
    }
}
