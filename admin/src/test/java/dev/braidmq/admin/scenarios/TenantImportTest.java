package dev.braidmq.admin.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.broker.fixture.Http;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What narrows a tenant's access comes through an import and an export, and what widens it is said. */
class TenantImportTest extends WithApi {
    private static final String FILE = """
            {"vhosts": [{"name": "shop", "limits": [], "metadata": {"protected_from_deletion": true}}],
             "users": [{"name": "ann", "password_hash": "HASH", "tags": [], "limits": {"max-channels": 4}}],
             "permissions": [{"user": "ann", "vhost": "shop", "configure": "^ann", "write": ".*", "read": ".*"}],
             "topic_permissions": [{"user": "ann", "vhost": "shop", "exchange": "events", "write": "^{username}", "read": ""}],
             "parameters": [
               {"vhost": "shop", "component": "vhost-limits", "name": "limits", "value": {"max-queues": 1, "max-connections": 5}},
               {"vhost": "shop", "component": "operator_policy", "name": "cap",
                "value": {"pattern": "", "definition": {"max-length": 1}, "priority": 0, "apply-to": "queues"}}],
             "exchanges": [{"vhost": "shop", "name": "events", "type": "topic"}],
             "queues": [{"vhost": "shop", "name": "q"}, {"vhost": "shop", "name": "older-than-the-limit"}]}
            """.replace("HASH", Http.saltedHash("SHA-256", "secret"));

    @Test
    void allOfItIsInForceAndAnExportMakesItAgain() throws Exception {
        var report = load(FILE);
        var export = api().get("/api/definitions");
        api().delete("/api/vhosts/shop/deletion/protection");
        api().delete("/api/vhosts/shop");
        api().delete("/api/users/ann");
        api().post("/api/definitions", export);
        restart();

        assertThat(report.get("skipped")).isEmpty();
        assertThat(remarks(report, "notes"))
                .containsExactly("vhost 'shop': it has 2 queues and a max-queues of 1, so clients can declare no more");
        assertThat(api().get("/api/definitions")).isEqualTo(export);
        var again = load(FILE);
        assertThat(List.of(again.get("changed"), again.get("notes"))).allMatch(JsonNode::isEmpty);
        var ann = broker.client("ann", "secret", "shop");
        ann.fill("q", "a", "b");
        assertThat(ann.drain("q")).containsExactly("b");
        assertThat(ann.attempt(other -> other.publish("events", "bob", "m"))).contains("403");
        assertThat(ann.attempt(other -> other.queue("ann"))).contains("queue limit");
        assertThat(fields(api().get("/api/users/ann"), "limits/max-channels")).isEqualTo("4");
        assertThat(api().send("DELETE", "/api/vhosts/shop", null).refusal())
                .isEqualTo("412 Refusing to delete virtual host 'shop' because it is protected from deletion");

        assertThat(column(api().get("/api/parameters/operator_policy/shop"), "name"))
                .containsExactly("cap");
        assertThat(api().get("/api/parameters/operator_policy/shop/cap"))
                .isEqualTo(api().get("/api/parameters/operator_policy/shop").get(0));
        assertThat(fields(api().get("/api/parameters/vhost-limits/shop/limits"), "value/max-queues"))
                .isEqualTo("1");
        assertThat(api().status("/api/parameters/vhost-limits/shop/cap")).isEqualTo(404);

        api().vhost("copy");
        api().post("/api/definitions/copy", api().get("/api/definitions/shop"));
        assertThat(column(api().get("/api/vhost-limits"), "value/max-queues")).containsExactly("1", "1");
        assertThat(column(api().get("/api/operator-policies"), "vhost")).containsExactlyInAnyOrder("copy", "shop");
    }

    @Test
    void whatMayWidenAccessIsReportedAndWhatIsLeftOutStaysAsItWas() throws Exception {
        load(FILE);
        var before = api().get("/api/definitions");
        load("""
                {"vhosts": [{"name": "shop", "limits": []}], "topic_permissions": [], "parameters": [],
                 "users": [{"name": "ann", "password_hash": "HASH", "tags": [], "limits": {}}]}
                """.replace("HASH", before.at("/users/0/password_hash").asText()));
        assertThat(api().get("/api/definitions")).isEqualTo(before);

        var report = load(FILE.replace("true", "false")
                .replace("\"tags\": []", "\"tags\": [\"administrator\"]")
                .replace(": 4", ": -1")
                .replace("^ann", "^an")
                .replace("^{username}", ".*")
                .replace(", \"max-connections\": 5", "")
                .replace("\"max-length\": 1", "\"max-length\": 2"));

        assertThat(remarks(report, "notes"))
                .containsExactly(
                        "vhost 'shop': it is no longer protected from deletion",
                        "vhost 'shop': max-connections goes from 5 to no limit",
                        "user 'ann': max-channels goes from 4 to no limit",
                        "user 'ann': the tags go from [] to [administrator]",
                        "the permissions of user 'ann' in vhost 'shop': configure goes from '^ann' to '^an'",
                        "operator policy 'cap' in vhost 'shop': it replaces a different one, whose limits no longer hold",
                        "the topic permission of user 'ann' for exchange 'events' in vhost 'shop': write goes from '^{username}' to '.*'");
    }

    @Test
    void aRestrictionThatCannotBeReadRefusesTheFile() throws Exception {
        var mistakes = Map.of(
                "max-channels", "max-chanels",
                "\"max-queues\": 1", "\"max-queues\": \"one\"",
                "\"value\": {\"max-queues", "\"values\": {\"max-queues",
                "\"vhost\": \"shop\", \"exchange\"", "\"exchange\"",
                "\"vhost\": \"shop\", \"configure\"", "\"configure\"",
                "\"write\": \"^{username}\"", "\"write\": \"(\"",
                "max-length", "max-lenght");

        for (var mistake : mistakes.entrySet()) {
            var file = FILE.replace(mistake.getKey(), mistake.getValue()).getBytes(UTF_8);
            assertThat(api().send("POST", "/api/definitions", file).statusCode())
                    .as(mistake.getValue())
                    .isEqualTo(400);
        }
        assertThat(api().status("/api/users/ann")).isEqualTo(404);
    }

    @Test
    void aLostPasswordAndAnOverruledSettingAreReported() throws Exception {
        load(FILE);

        var report = load("""
                {"users": [{"name": "ann", "limits": {"max-channels": 3}}],
                 "vhosts": [{"name": "shop", "description": "edited", "metadata": {"description": "exported"}}]}
                """);

        assertThat(remarks(report, "notes")).containsExactly("user 'ann': they had a password, and now have none");
        assertThat(remarks(report, "skipped"))
                .containsExactly("a setting of vhost 'shop': its 'metadata' has another value, which counts");
    }

    @Test
    void aVhostAtItsQueueLimitRefusesAnImportButNotAStart(@TempDir Path files) throws Exception {
        var file = Files.writeString(files.resolve("definitions.json"), "{\"queues\": [{\"name\": \"defined\"}]}");
        api().put("/api/vhost-limits/%2F/max-queues", Map.of("value", 1));
        client.queue("own");

        assertThat(api().send("POST", "/api/definitions", Files.readAllBytes(file))
                        .refusal())
                .contains("its max-queues is 1");
        broker.set("definitions", file);
        restart();

        assertThat(column(api().get("/api/queues"), "name")).containsExactly("defined", "own");
    }

    private JsonNode load(String file) throws IOException {
        return api().post("/api/definitions", file.getBytes(UTF_8));
    }
}
