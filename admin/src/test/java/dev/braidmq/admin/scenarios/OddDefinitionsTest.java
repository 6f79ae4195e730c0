package dev.braidmq.admin.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.broker.fixture.Http;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** RabbitMQ 4.2 imports a file with any of these in it. */
class OddDefinitionsTest extends WithApi {
    @Test
    void ofTwoDefinitionsOneCountsAndTheOtherIsReported() throws Exception {
        var report = load("""
                {"queues": [{"name": "q", "arguments": {"x-max-length": 1}}, {"name": "q"}, {"name": "r", "name": "s"}, {"name": "r"}],
                 "exchanges": [{"name": "x", "type": "topic"}, {"name": "x", "type": "fanout"}],
                 "policies": [{"name": "p", "pattern": "a", "definition": {"expires": 9}},
                              {"name": "p", "pattern": "b", "definition": {"expires": 9}}],
                 "queues": [{"name": "t"}]}
                """);

        assertThat(column(report.get("skipped"), "what"))
                .containsExactly(
                        "the key 'name' at line 1",
                        "the key 'queues' at line 5",
                        "an earlier definition of policy 'p' in vhost '/'",
                        "a later definition of exchange 'x' in vhost '/'",
                        "a later definition of queue 'q' in vhost '/'");
        assertThat(fields(
                        api().get("/api/definitions"),
                        "queues/0/arguments/x-max-length",
                        "queues/1/name",
                        "exchanges/0/type",
                        "policies/0/pattern"))
                .isEqualTo("1 r topic b");
        assertThat(api().get("/api/queues")).hasSize(2);
    }

    @Test
    void aUserWhoseHashOrPatternIsOfNoUseGetsLessAndNotMore() throws Exception {
        var report = load("""
                {"users": [{"name": "placeholder", "password_hash": "changeme", "tags": "administrator"},
                           {"name": "plugin", "password_hash": "HASH", "hashing_algorithm": "bcrypt", "tags": [1]},
                           {"name": "", "password_hash": "HASH", "tags": ""},
                           {"name": "old", "password_hash": "HASH\\n", "administrator": true,
                            "permissions": {"/": {"configure": "a(*SKIP)", "write": ".*", "read": ""}}}],
                 "topic_permissions": [{"user": "old", "vhost": "/", "exchange": "amq.topic", "write": "(*SKIP)", "read": ""},
                                       {"user": "old", "vhost": "/", "exchange": "absent", "write": "", "read": ""}]}
                """.replace("HASH", Http.saltedHash("SHA-256", "secret")));

        assertThat(column(report.get("skipped"), "what"))
                .containsExactly(
                        "the password_hash of user 'placeholder'",
                        "the password_hash of user 'plugin'",
                        "user ''",
                        "'configure' of the permissions of user 'old' in vhost '/'",
                        "'write' of the topic permission of user 'old' for exchange 'amq.topic' in vhost '/'");
        assertThat(remarks(report, "notes")).singleElement().asString().contains("'absent'", "restricts nothing");
        for (var password : List.of("changeme", "")) {
            assertThat(broker.http("placeholder", password).status("/api/whoami"))
                    .isEqualTo(401);
        }
        assertThat(broker.http("old", "secret").status("/api/users")).isEqualTo(200);
        var old = broker.client("old", "secret", "/");
        assertThat(old.attempt(other -> other.queue("a"))).contains("403");
        assertThat(old.attempt(other -> other.publish("amq.topic", "", "m"))).contains("403");
    }

    @Test
    void whatCannotBeMadeIsSkippedAndWhatHasNoMeaningIsLeftOut() throws Exception {
        client.queue("exists");

        var report = load("""
                {"vhosts": [{"name": "/", "description": 5, "limits": [["max-queues", 1]]}, "shop"],
                 "policies": [{"name": "p", "pattern": "z", "priority": 1.5, "definition": {"message-ttl": 10000000000000}}],
                 "exchanges": [{"name": ""}, {"name": "x", "type": "topic", "arguments": {"alternate-exchange": 5}}],
                 "queues": [{"name": "gone", "auto_delete": true, "arguments": {"x-queue-type": "quorum"}},
                            {"name": "LONG"}, {"name": "plain", "type": "quorum", "auto_delete": true},
                            {"name": "exists", "arguments": {"x-message-ttl": -1}}],
                 "bindings": [{"source": "x", "destination": "plain", "routing_key": "LONG"}]}
                """.replace("LONG", "n".repeat(256)));

        assertThat(column(report.get("skipped"), "reason"))
                .hasSize(5)
                .startsWith(
                        "it is not an object",
                        "only a classic queue can be transient or auto-delete",
                        "a name must be one line of 1 to 255 bytes",
                        "its routing key has more than 255 bytes");
        assertThat(remarks(report, "notes"))
                .containsExactly(
                        "vhosts[0] ('/'): 'description' is left out, as it is not a text of at most 4096 bytes",
                        "vhosts[0] ('/'): 'limits' is left out, as it is not a vhost's limits",
                        "policies[0] ('p'): its priority 1.5 is taken as 2",
                        "policies[0] ('p'): its message-ttl is taken as 315360000000, the most that it can be",
                        "exchanges[1] ('x'): 'alternate-exchange' is left out, as it is not a name",
                        "queues[2] ('plain'): 'type' is left out, as it is not a type that this queue can have");
        assertThat(column(api().get("/api/queues"), "name")).containsExactly("exists", "plain");
        assertThat(remarks(load("{}"), "notes")).containsExactly("the file: it is empty");
    }

    private JsonNode load(String file) throws IOException {
        return api().post("/api/definitions", file.getBytes(UTF_8));
    }
}
