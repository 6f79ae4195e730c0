package dev.braidmq.admin.scenarios;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.broker.fixture.Http;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DefinitionsTest extends WithApi {
    /** Each line is a part of the sample, what it is replaced with, and how the refusal begins. */
    private static final String MISTAKES = """
            "destination": "events" | "destination": "evnts" | the binding from 'amq.direct' to 'evnts': there is no exchange 'evnts'
            "type": "quorum" | "type": "quorum", "arguments": {"x-message-ttl": -1} | invalid arg 'x-message-ttl' for queue 'commandes
            "type": "quorum" | "arguments": {"x-queue-type": "quorm"} | queue 'commandes-échouées' in vhost 'shop': invalid arg 'x-queue-type'
            "type": "x-random" | "type": "random" | exchanges[2] ('lottery'): 'type' must be one of
            "user": "billing" | "user": "biling" | the permissions of user 'biling': there is no such user
            {"name": "shop", | {"name": "store", | the permissions of user 'billing': there is no vhost 'shop'
            "^orders$" | "(orders" | policies[0] ('short'): invalid pattern
            "max-length": 2 | "max-length": "two" | policy 'short': invalid policy key 'max-length'
            "password_hash": "", | "password_hash": "*", | users[1] ('certified'): the password hash is not base64
            "priority": 0 | "priority": 0, | the body is not valid JSON at line 12, column 150: a comma
            """;

    private static String sample() throws IOException {
        try (var in = DefinitionsTest.class.getResourceAsStream("/definitions.json")) {
            return new String(in.readAllBytes(), UTF_8).replace("HASH", Http.saltedHash("MD5", "secret"));
        }
    }

    @Test
    void aFileFromTheWildIsImportedAndWhatWasSkippedIsListed() throws Exception {
        var report = api().post("/api/definitions", ("\uFEFF" + sample().replace("\n", "\r\n")).getBytes(UTF_8));

        assertThat(report.get("changed"))
                .hasToString(
                        "{\"bindings\":2,\"exchanges\":1,\"permissions\":1,\"policies\":1,\"queues\":2,\"users\":2,\"vhosts\":1}");
        assertThat(column(report.get("skipped"), "what"))
                .containsExactly(
                        "shovel 'to-archive'",
                        "exchange 'lottery' in vhost 'shop'",
                        "the binding from 'lottery' to 'orders' in vhost 'shop'",
                        "the key 'ha-mode' of policy 'short' in vhost 'shop'");
        restart();
        var billing = broker.client("billing", "secret", "shop");
        for (var body : List.of("a", "b", "c")) {
            billing.publish("amq.direct", "order.new", body);
        }
        assertThat(billing.drain("orders")).containsExactly("b", "c");
        assertThat(column(api().get("/api/queues/shop"), "type")).containsExactly("quorum", "classic");
        assertThat(api().post("/api/definitions", ("\uFEFF" + sample()).getBytes(UTF_16LE))
                        .get("changed"))
                .isEmpty();
    }

    @Test
    void everyUnicodeEncodingIsReadWithOrWithoutAByteOrderMark() throws Exception {
        for (var encoding : List.of("UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE")) {
            for (var mark : List.of("", "\uFEFF")) {
                var name = "zoë-" + encoding + "-" + mark.length();
                var file = mark + "{\r\n\"vhosts\": [{\"name\": \"" + name + "\"}]\r\n}\r\n";

                api().post("/api/definitions", file.getBytes(encoding));

                assertThat(column(api().get("/api/vhosts"), "name")).contains(name);
            }
        }
    }

    @Test
    void oneMistakeOrADryRunMakesNothing() throws Exception {
        var before = api().get("/api/definitions");

        for (var line : MISTAKES.lines().toList()) {
            var parts = line.split(" \\| ", 3);
            var file = sample().replace(parts[0], parts[1]).getBytes(UTF_8);
            assertThat(api().send("POST", "/api/definitions", file).refusal()).startsWith("400 " + parts[2]);
        }
        assertThat(api().post("/api/definitions?dry_run=true", sample().getBytes(UTF_8))
                        .at("/changed/queues")
                        .asInt())
                .isEqualTo(2);

        assertThat(api().get("/api/definitions")).isEqualTo(before);
    }

    @Test
    void anExportMakesTheSameAgainWithoutWhatClientsMadeForThemselves() throws Exception {
        api().post("/api/definitions", sample().getBytes(UTF_8));
        channel.queueBind(channel.queueDeclare().getQueue(), "amq.fanout", "");
        var whole = api().get("/api/definitions");
        var shop = api().get("/api/definitions/shop");

        api().delete("/api/vhosts/shop");
        api().delete("/api/users/billing");
        assertThat(column(api().post("/api/definitions", whole).get("skipped"), "what"))
                .containsExactly("the key 'ha-mode' of policy 'short' in vhost 'shop'");
        api().vhost("copy");
        api().post("/api/definitions/copy", shop);

        assertThat(api().get("/api/definitions/shop")).isEqualTo(shop);
        assertThat(api().get("/api/definitions/copy")).isEqualTo(shop);
        assertThat(broker.http("billing", "secret").status("/api/nodes")).isEqualTo(200);
    }

    @Test
    void anExportDoesNotGiveAQueueTheBindingsOfATopicOfItsName() throws Exception {
        api().post(OWN + "/links/%2F", Map.of("source", "list:in", "destination", "topic:both"));
        channel.queueBind("both", "amq.direct", "to the topic");
        client.boundQueue("both", "amq.direct", "to the queue");

        assertThat(column(api().get("/api/definitions").get("bindings"), "routing_key"))
                .containsExactly("to the queue");
    }

    @Test
    void aWholeNumberMayHaveAPointOrQuotes() throws Exception {
        var arguments = Map.of("x-max-length", 2.0, "x-message-ttl", "60000", "x-dead-letter-exchange", "7");

        api().post("/api/definitions", Map.of("queues", List.of(Map.of("name", "q", "arguments", arguments))));

        assertThat(own("/queues/%2F/q").get("arguments"))
                .hasToString("{\"x-dead-letter-exchange\":\"7\",\"x-max-length\":2,\"x-message-ttl\":60000}");
    }

    @Test
    void aQueueThatExistsAndDiffersIsKeptAndReported() throws Exception {
        client.queue("q");
        client.fill("q", "a");

        var report = api().post("/api/definitions", Map.of("queues", List.of(Map.of("name", "q", "type", "quorum"))));

        assertThat(report.at("/skipped/0/reason").asText()).startsWith("it exists and differs: inequivalent arg");
        assertThat(client.drain("q")).containsExactly("a");
    }

    @Test
    void aQueueWhoseNameAStreamHasIsSkippedWithItsBindingsAndSoIsTheOtherWayRound() throws Exception {
        client.queue("stream", Map.of("x-queue-type", "stream"));
        client.queue("queue");
        var queues = List.of(Map.of("name", "stream"), Map.of("name", "queue", "type", "stream"));
        var bindings = List.of(
                Map.of("source", "amq.fanout", "destination", "stream"),
                Map.of("source", "amq.fanout", "destination", "queue"));

        var report = api().post("/api/definitions", Map.of("queues", queues, "bindings", bindings));

        assertThat(column(report.get("skipped"), "reason")).endsWith("its queue was skipped", "its topic was skipped");
        assertThat(client.routes("amq.fanout", "")).isFalse();
    }

    @Test
    void theFileIsImportedAtStartOrStopsIt(@TempDir Path folder) throws Exception {
        var file = Files.writeString(
                folder.resolve("definitions.json"), sample().replace("\"user\": \"billing\"", "\"user\": \"x\""));
        client.connection().close();
        broker.set("definitions", file).stop();

        assertThatThrownBy(broker::running)
                .hasMessageContaining("cannot import " + file + " (the permissions of user 'x'");

        Files.writeString(file, sample().replace("\"password_hash\": \"\",", "\"password\": \"plain\","));
        assertThat(broker.client("billing", "secret", "shop").count("orders")).isZero();
        assertThat(broker.http("certified", "plain")
                        .send("GET", "/api/whoami", null)
                        .refusal())
                .contains("needs the tag");
    }
}
