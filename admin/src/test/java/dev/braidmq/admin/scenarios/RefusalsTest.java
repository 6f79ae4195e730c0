package dev.braidmq.admin.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Http;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RefusalsTest extends WithApi {
    private static final String BAD_REQUESTS = """
            GET /api/queues?page=0 | | 400 'page' must be a whole number from 1
            GET /api/queues?page=1&page_size=1001 | | 400 'page_size' must be
            GET /api/queues?name=(&use_regex=true | | 400 invalid pattern '('
            GET /api/queues/nowhere | | 404 vhost nowhere not found
            GET /api/nothing | | 404 no such path
            POST /api/queues | {} | 405 this path takes only GET
            PUT /api/queues/%2F/n | [] | 400 the body must be a JSON object
            PUT /api/queues/%2F/n | {"durable": | 400 the body is not valid JSON at line 1
            PUT /api/queues/%2F/n | {} {} | 400 the body is not valid JSON
            PUT /api/queues/%2F/n | {"durable": "maybe"} | 400 'durable' must be true or false
            PUT /api/queues/%2F/n | {"arguments": 5} | 400 'arguments' must be an object
            PUT /api/queues/%2F/n | {"arguments": {"x-max-length": "5"}} | 400 invalid arg 'x-max-length'
            PUT /api/queues/%2F/a%0Ab | {} | 400 a name must be one line
            PUT /api/queues/%2F/q | {"durable": false} | 400 inequivalent arg 'durable'
            DELETE /api/queues/%2F/n | | 404 no queue 'n'
            DELETE /api/queues/%2F/q?if-empty=true | | 400 queue 'q' in vhost '/' not empty
            PUT /api/exchanges/%2F/x | {"type": "round"} | 400 'type' must be one of direct
            DELETE /api/exchanges/%2F/amq.topic | | 401 deletion of system exchange
            POST /api/bindings/%2F/e/x/q/q | {} | 404 no exchange 'x'
            DELETE /api/bindings/%2F/e/amq.topic/q/q/k | | 404 no such binding
            POST /api/exchanges/%2F/amq.default/publish | {"routing_key": "q"} | 400 'payload' is missing
            POST /api/exchanges/%2F//publish | {"payload": "*", "payload_encoding": "base64"} | 400 'payload' must be base64
            POST /api/queues/%2F/q/get | {"ackmode": "drop"} | 400 'ackmode' must be one of
            POST /api/queues/%2F/n/get | {} | 404 no queue 'n'
            DELETE /api/connections/none | | 404 no connection 'none'
            POST /api/braid/v1/queues/%2F/q/publish | {"payload": "", "properties": {"colour": 1}} | 400 there is no property 'colour'
            POST /api/braid/v1/queues/%2F/q/publish | {"payload": "", "properties": {"priority": 256}} | 400 the property 'priority' must be
            POST /api/braid/v1/queues/%2F/q/publish | {"payload": "", "properties": {"expiration": "soon"}} | 400 PRECONDITION_FAILED - invalid expiration
            POST /api/braid/v1/queues/%2F/q/publish | {"payload": "", "properties": {"user_id": "ann"}} | 400 user_id property set to 'ann'
            POST /api/braid/v1/topics/%2F/t/publish | {"payload": ""} | 404 no topic 't'
            POST /api/braid/v1/lists/%2F/l/publish?db=16 | {"payload": ""} | 400 'db' must be
            PUT /api/braid/v1/topics/%2F/t | {"partitions": 0} | 400 'partitions' must be
            POST /api/braid/v1/channels/%2F/t/c/pause | {} | 404 no topic 't'
            """;

    @Test
    void aBadRequestGetsItsReasonAndChangesNothing() throws Exception {
        api().put("/api/queues/%2F/q", Map.of());
        client.fill("q", "a");
        var before = api().get("/api/definitions");

        for (var line : BAD_REQUESTS.lines().toList()) {
            var parts = Stream.of(line.split("\\|")).map(String::strip).toList();
            var request = parts.get(0).split(" ", 2);
            var body = parts.get(1).isEmpty() ? null : parts.get(1).getBytes(UTF_8);
            assertThat(api().send(request[0], request[1], body).refusal())
                    .as(line)
                    .startsWith(parts.get(2));
        }

        assertThat(api().get("/api/definitions")).isEqualTo(before);
        assertThat(client.drain("q")).containsExactly("a");
        assertThat(raw("GET /api/queues/%2 HTTP/1.1", asGuest()))
                .startsWith("HTTP/1.1 400")
                .contains("stray %");
    }

    @Test
    void eachTagOpensItsOwnRoutes() throws Exception {
        var policy = Map.of("pattern", "^", "definition", Map.of());
        var statuses = new ArrayList<String>();
        for (var tag : List.of("none", "management", "policymaker", "monitoring", "administrator")) {
            api().importUser(tag, "secret", tag);
            api().permit(tag, "/", ".*", ".*", ".*");
            var user = broker.http(tag, "secret");
            statuses.add(user.status("/api/queues") + " "
                    + user.send("PUT", "/api/policies/%2F/" + tag, policy).statusCode() + " "
                    + user.status("/api/nodes") + " " + user.status("/api/definitions") + " "
                    + user.status(OWN + "/backup"));
        }

        assertThat(statuses)
                .containsExactly(
                        "401 401 401 401 403",
                        "200 401 401 401 403",
                        "200 201 401 401 403",
                        "200 401 200 401 403",
                        "200 201 200 200 200");
    }

    @Test
    void aUserSeesTheirVhostsAndConnectionsAndActsWithinTheirPermissions() throws Exception {
        api().vhost("other");
        api().put("/api/queues/other/hidden", Map.of());
        client.queue("theirs");
        api().importUser("ann", "secret", "management");
        api().permit("ann", "/", "^mine", "^$", "^mine");
        broker.client("ann", "secret", "/");
        var ann = broker.http("ann", "secret");

        ann.put("/api/queues/%2F/mine", Map.of());

        assertThat(column(ann.get("/api/queues"), "name")).containsExactly("mine", "theirs");
        assertThat(column(ann.get("/api/connections"), "user")).containsExactly("ann");
        assertThat(ann.send("GET", "/metrics", null).body()).contains("theirs").doesNotContain("hidden");
        assertThat(ann.status("/api/queues/other/hidden")).isEqualTo(401);
        assertThat(ann.send("DELETE", "/api/queues/%2F/theirs", null).refusal()).startsWith("401 configure access");
        assertThat(ann.send("POST", "/api/queues/%2F/theirs/get", Map.of()).statusCode())
                .isEqualTo(401);
        assertThat(ann.send("POST", OWN + "/queues/%2F/theirs/purge", Map.of()).refusal())
                .startsWith("403 read access");
        assertThat(ann.send("POST", OWN + "/queues/%2F/mine/publish", Map.of("payload", ""))
                        .refusal())
                .startsWith("403 write access");
        assertThat(ann.send("POST", OWN + "/lists/%2F/mine/publish", Map.of("payload", ""))
                        .statusCode())
                .isEqualTo(403);
    }

    @Test
    void whoeverMonitorsSeesEverythingAndChangesNothingOfOthers() throws Exception {
        client.queue("q");
        api().importUser("eye", "secret", "monitoring,policymaker");
        var eye = broker.http("eye", "secret");

        assertThat(column(eye.get("/api/queues"), "name")).containsExactly("q");
        var connection = "/api/connections/"
                + Http.escape(eye.get("/api/connections").at("/0/name").asText());
        assertThat(eye.send("DELETE", connection, null).statusCode()).isEqualTo(401);
        assertThat(eye.send("DELETE", "/api/queues/%2F/q", null).statusCode()).isEqualTo(401);
        assertThat(eye.send("PUT", "/api/policies/%2F/p", Map.of("pattern", "", "definition", Map.of()))
                        .statusCode())
                .isEqualTo(401);
    }

    @Test
    void aPageFromAnotherSiteChangesNothing() throws Exception {
        client.queue("q");
        client.fill("q", "a");
        var purge = "POST " + OWN + "/queues/%2F/q/purge HTTP/1.1";

        assertThat(raw(purge, asGuest(), "Host: localhost", "Origin: http://elsewhere"))
                .startsWith("HTTP/1.1 403");
        assertThat(raw(purge, asGuest(), "Sec-Fetch-Site: same-site")).startsWith("HTTP/1.1 403");
        assertThat(client.count("q")).isEqualTo(1);
        assertThat(raw(purge, asGuest(), "Host: localhost", "Origin: http://localhost"))
                .endsWith("{\"purged\":1}");
    }

    @Test
    void httpRefusesLongNamesAndLargeBodies() throws Exception {
        var http = broker.http();

        assertThat(http.send("PUT", "/api/vhosts/" + "v".repeat(255), Map.of()).statusCode())
                .isEqualTo(201);
        assertThat(http.send("PUT", "/api/vhosts/" + "v".repeat(256), Map.of()).statusCode())
                .isEqualTo(400);
        assertThat(http.send("PUT", "/api/vhosts/v", Map.of("description", "x".repeat(65_536)))
                        .statusCode())
                .isEqualTo(413);
    }
}
