package dev.braidmq.admin.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Logs;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a policy's pattern means, and what becomes of keys and arguments that Braid does not use. */
class PolicySettingsTest extends WithApi {
    @Test
    void patternsArePcreInPoliciesPermissionsAndLists() throws Exception {
        client.queue("jobs7");
        client.queue("jobsd");
        api().policy("^jobs[[:digit:]]+$", Map.of("max-length", 5));
        api().user("ann", "secret");
        api().permit("ann", "/", "", "", "^jobs[[:alpha:]]$");
        restart();

        assertThat(column(api().get("/api/queues"), "policy")).containsExactly("policy", "");
        assertThat(column(api().get("/api/queues?use_regex=true&name=JOBS%5B%5B:digit:%5D%5D"), "name"))
                .containsExactly("jobs7");
        var ann = broker.client("ann", "secret", "/");
        assertThat(ann.drain("jobsd")).isEmpty();
        assertThat(ann.attempt(other -> other.channel().basicGet("jobs7", false)))
                .startsWith("channel 403");
    }

    @Test
    void anUnknownKeyIsRefusedWithTheNearestThatIsKnown() throws Exception {
        assertThat(refusalOf("dead-leter-exchange")).endsWith("did you mean dead-letter-exchange?");
        assertThat(refusalOf("x-message-ttl")).endsWith("did you mean message-ttl?");
        assertThat(refusalOf("ha_mode")).endsWith("did you mean ha-mode?");
        assertThat(refusalOf("colour")).startsWith("400 unknown policy key 'colour'; use message-ttl, expires");

        assertThat(api().get("/api/policies")).isEmpty();
    }

    @Test
    void whatHasNoEffectIsKeptAndNamedToTheCallerAndInLists() throws Exception {
        var policy = """
                {"pattern": "^q", "apply-to": "streams", "definition": {"ha-mode": "all", "max-age": "1h", "expires": 9}}""";
        var queue = """
                {"arguments": {"x-queue-mode": "lazy", "x-max-length": 1, "x-\\r\\nforged: 1": 1}}""";

        assertThat(put("/api/policies/%2F/p", policy)).contains(" 201 ", "braid-ignored: expires, ha-mode\r\n");
        assertThat(put("/api/queues/%2F/q", queue)).contains("braid-ignored: x-%0D%0Aforged%3A+1, x-queue-mode\r\n");

        assertThat(api().get("/api/policies/%2F/p").get("ignored_keys")).hasToString("[\"expires\",\"ha-mode\"]");
        assertThat(fields(own("/queues/%2F/q"), "ignored_arguments/1")).isEqualTo("x-queue-mode");
        assertThat(fields(api().get("/api/queues/%2F/q"), "ignored_arguments/1"))
                .isEqualTo("x-queue-mode");
    }

    @Test
    void theLogNamesAnAmqpClientsArgumentWithoutEffectOnce() throws Exception {
        var lines = Logs.of("dev.braidmq.engine.queue.IgnoredArguments", () -> {
            client.queue("a", Map.of("x-queue-mode", "lazy", "x-max-length", 1));
            client.queue("b", Map.of("x-queue-mode", "lazy"));
        });

        assertThat(lines).singleElement().asString().startsWith("The argument 'x-queue-mode' of queue 'a'");
    }

    @Test
    void anImportNamesWhatHasNoEffect() throws Exception {
        var policy = Map.of("name", "p", "pattern", "", "definition", Map.of("ha-mode", "all", "max-length", 1));
        var queue = Map.of("name", "q", "arguments", Map.of("x-queue-mode", "lazy"));

        var report = api().post("/api/definitions", Map.of("policies", List.of(policy), "queues", List.of(queue)));

        assertThat(column(report.get("skipped"), "what"))
                .containsExactly(
                        "the key 'ha-mode' of policy 'p' in vhost '/'",
                        "the argument 'x-queue-mode' of queue 'q' in vhost '/'");
        assertThat(fields(own("/queues/%2F/q"), "policy")).isEqualTo("p");
    }

    private String refusalOf(String key) throws Exception {
        return api().send("PUT", "/api/policies/%2F/p", Map.of("pattern", "", "definition", Map.of(key, 1)))
                .refusal();
    }

    private String put(String path, String body) throws Exception {
        var head = "PUT " + path + " HTTP/1.1\r\nHost: localhost\r\n" + asGuest() + "\r\nConnection: close\r\n"
                + "Content-Type: application/json\r\nContent-Length: " + body.length() + "\r\n\r\n";
        try (var socket = dial("http", head + body)) {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
