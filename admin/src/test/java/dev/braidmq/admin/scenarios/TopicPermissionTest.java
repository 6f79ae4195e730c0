package dev.braidmq.admin.scenarios;

import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.braidmq.broker.fixture.Client;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TopicPermissionTest extends WithApi {
    private static final String OF_ANN = "/api/topic-permissions/%2F/a.n";

    private Client ann;

    @BeforeEach
    void restrictAnn() throws Exception {
        api().importUser("a.n", "secret", "policymaker");
        api().permit("a.n", "/", ".*", ".*", ".*");
        restrict("amq.topic", "^{username}\\.{vhost}$", "^orders\\.");
        client.boundQueue("q", "amq.topic", "#");
        ann = broker.client("a.n", "secret", "/");
    }

    @Test
    void everyKeyOfAPublishIsCheckedWithTheNamesAsPlainText() throws Exception {
        restart();
        ann = broker.client("a.n", "secret", "/");

        ann.publish("amq.topic", "a.n./", "allowed");
        assertThat(ann.attempt(other -> other.publish("amq.topic", "axn./", "m")))
                .contains(
                        "403",
                        "write access to topic 'axn./' in exchange 'amq.topic' in vhost '/' refused for user 'a.n'");
        for (var header : List.of("CC", "BCC")) {
            var copied = new BasicProperties.Builder()
                    .headers(Map.of(header, List.of("bob./")))
                    .build();
            assertThat(ann.attempt(other -> other.publish("amq.topic", "a.n./", copied, "m")))
                    .contains("403", "'bob./'");
        }
        assertThat(ann.attempt(other -> {
                    other.channel().txSelect();
                    other.channel().basicPublish("amq.topic", "a.n./", null, new byte[1]);
                    other.channel().basicPublish("amq.topic", "bob./", null, new byte[1]);
                    other.channel().txCommit();
                }))
                .contains("403", "'bob./'");
        var byHttp =
                Map.of("routing_key", "bob./", "payload", "m", "payload_encoding", "string", "properties", Map.of());
        assertThat(broker.http("a.n", "secret")
                        .send("POST", "/api/exchanges/%2F/amq.topic/publish", byHttp)
                        .refusal())
                .contains("write access to topic 'bob./'");
        client.publish("amq.topic", "bob./", "guest's");

        assertThat(client.drain("q")).containsExactly("allowed", "guest's");
    }

    @Test
    void aChangeHoldsFromTheNextPublishAndOnlyOnATopicExchange() throws Exception {
        channel.exchangeDeclare("x", "fanout", true);
        ann.publish("x", "any", "m");
        ann.publish("amq.topic", "a.n./", "m");

        restrict("x", "", "");
        restrict("amq.topic", "^other$", "");
        ann.publish("x", "any", "m");
        channel.exchangeDelete("x");
        channel.exchangeDeclare("x", "topic", true);
        ann.publish("x", "", "m");
        assertThat(ann.attempt(other -> other.publish("x", "any", "m"))).contains("403");
        assertThat(ann.attempt(other -> other.publish("amq.topic", "a.n./", "m")))
                .contains("403");

        api().delete(OF_ANN + "/x");
        ann.publish("x", "any", "m");
        assertThat(column(api().get(OF_ANN), "exchange")).containsExactly("amq.topic");
        api().delete("/api/users/a.n");
        assertThat(api().get("/api/topic-permissions")).isEmpty();
    }

    @Test
    void bindingsAndLinksNeedTheirKeys() throws Exception {
        ann.channel().queueBind("q", "amq.topic", "orders.#");
        assertThat(ann.attempt(other -> other.channel().queueBind("q", "amq.topic", "*")))
                .contains("403", "read access to topic '*'");
        assertThat(ann.attempt(other -> other.channel().queueUnbind("q", "amq.topic", "#")))
                .contains("403");
        assertThat(ann.attempt(other -> other.channel().exchangeBind("amq.fanout", "amq.topic", "#")))
                .contains("403");

        assertThat(List.of(
                        link("exchange:amq.topic", "list:out", "#"),
                        link("list:in", "exchange:amq.topic", "bob./"),
                        link("list:in", "exchange:amq.topic", ""),
                        link("exchange:amq.direct", "exchange:amq.topic", "a.n./")))
                .containsOnly(403);
        assertThat(List.of(
                        link("exchange:amq.topic", "list:out", "orders.#"),
                        link("list:in", "exchange:amq.topic", "a.n./")))
                .allMatch(status -> status < 300);
    }

    @Test
    void anUndeliverableMessageIsRedrivenOnlyByWhoeverMayUseItsKey() throws Exception {
        channel.queueUnbind("q", "amq.topic", "#");
        api().post(OWN + "/links/%2F", Map.of("source", "list:in", "destination", "exchange:amq.topic", "key", "bob"));
        publish("lists/%2F/in", "m");
        eventually(() ->
                assertThat(fields(own("/undeliverables/%2F/all"), "messages")).isEqualTo("1"));
        channel.queueBind("q", "amq.topic", "#");
        var redrive = Map.of("address", "undeliverable:all");

        assertThat(broker.http("a.n", "secret")
                        .post(OWN + "/redrive/%2F", redrive)
                        .get("skipped")
                        .toString())
                .contains("topic permissions");
        assertThat(fields(api().post(OWN + "/redrive/%2F", redrive), "moved")).isEqualTo("1");
    }

    private void restrict(String exchange, String write, String read) throws IOException {
        api().put(OF_ANN, Map.of("exchange", exchange, "write", write, "read", read));
    }

    private int link(String source, String destination, String key) throws IOException {
        return broker.http("a.n", "secret")
                .send("POST", OWN + "/links/%2F", Map.of("source", source, "destination", destination, "key", key))
                .statusCode();
    }
}
