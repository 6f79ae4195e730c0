package dev.braidmq.admin.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class VhostSettingsTest extends WithApi {
    private static final String[] SETTINGS = {"description", "tags/1", "default_queue_type"};

    @Test
    void theyAreKeptAndBraidsRouteChangesOnlyThoseThatItNames() throws Exception {
        api().put("/api/vhosts/shop", Map.of("description", "Sells", "tags", "a, b", "default_queue_type", "quorum"));
        api().put(OWN + "/vhosts/shop", Map.of("description", "Buys"));
        var refused = api().send("PUT", "/api/vhosts/other", Map.of("default_queue_type", "quorm"));
        restart();

        assertThat(fields(api().get("/api/vhosts/shop"), SETTINGS)).isEqualTo("Buys b quorum");
        assertThat(refused.refusal()).startsWith("400 the default queue type cannot be 'quorm'");
        assertThat(api().status("/api/vhosts/other")).isEqualTo(404);
    }

    @Test
    void rabbitMqsRouteResetsWhatItDoesNotNameAndSaysWhatItDoesNotTake() throws Exception {
        api().put(
                        OWN + "/vhosts/shop",
                        Map.of("tags", "a", "default_queue_type", "quorum", "limits", Map.of("max-queues", 1)));
        String body = "{\"description\": \"Buys\", \"limits\": {\"max-queues\": 2}, \"protected_from_deletion\": true}";

        String answer = raw(
                "PUT /api/vhosts/shop HTTP/1.1",
                asGuest(),
                "Content-Length: " + body.length(),
                "Connection: close",
                "",
                body);

        assertThat(answer).contains(" 204 ", "braid-ignored: limits, protected_from_deletion");
        JsonNode row = api().get("/api/vhosts/shop");
        assertThat(fields(row, "description", "default_queue_type", "limits/max-queues", "protected_from_deletion"))
                .isEqualTo("Buys classic 1 false");
        assertThat(row.get("tags")).isEmpty();
    }

    @Test
    void whatAGetGaveCanBeEditedAndSentBack() throws Exception {
        api().put("/api/vhosts/shop", Map.of("description", "Sells", "tags", "a, b"));
        var row = (ObjectNode) api().get("/api/vhosts/shop");

        row.put("description", "Buys").put("default_queue_type", "quorum");
        api().send("PUT", "/api/vhosts/shop", row.toString().getBytes(UTF_8));

        assertThat(fields(api().get("/api/vhosts/shop"), SETTINGS)).isEqualTo("Buys b quorum");
    }

    @Test
    void aProtectedVhostIsNotDeleted() throws Exception {
        api().vhost("shop");
        api().send("POST", "/api/vhosts/shop/deletion/protection", null);
        api().put("/api/vhosts/shop", Map.of("description", "Sells"));
        restart();

        assertThat(fields(api().get("/api/vhosts/shop"), "protected_from_deletion"))
                .isEqualTo("true");
        assertThat(api().send("DELETE", "/api/vhosts/shop", null).statusCode()).isEqualTo(412);
        api().delete("/api/vhosts/shop/deletion/protection");
        api().delete("/api/vhosts/shop");
        assertThat(api().send("POST", "/api/vhosts/shop/deletion/protection", null)
                        .statusCode())
                .isEqualTo(404);
    }

    @Test
    void theDefaultTypeGoesToNewDurableQueuesThatNameNone() throws Exception {
        client.queue("before");
        api().put("/api/vhosts/%2F", Map.of("default_queue_type", "quorum"));

        for (var name : List.of("before", "plain", "plain")) {
            client.queue(name);
        }
        client.queue("named", Map.of("x-queue-type", "classic"));
        channel.queueDeclare("exclusive", true, true, false, null);
        api().put("/api/queues/%2F/typed", Map.of("type", "classic"));

        assertThat(api().get("/api/queues").valueStream().map(queue -> fields(queue, "name", "type")))
                .containsExactly(
                        "before classic", "exclusive classic", "named classic", "plain quorum", "typed classic");
    }

    @Test
    void theyAreImportedInRabbitMqsShapeAndExported() throws Exception {
        var metadata = Map.of(
                "description",
                "Sells",
                "tags",
                List.of("a", "b"),
                "default_queue_type",
                "quorum",
                "protected_from_deletion",
                true);
        var file = Map.of(
                "vhosts", List.of(Map.of("name", "shop", "metadata", metadata)),
                "queues", List.of(Map.of("name", "q", "vhost", "shop")));

        assertThat(api().post("/api/definitions", file).get("skipped")).isEmpty();
        api().post("/api/definitions/%2F", api().get("/api/definitions/shop"));

        assertThat(fields(api().get("/api/vhosts/%2F"), SETTINGS)).isEqualTo("Sells b quorum");
        assertThat(fields(api().get("/api/queues/shop/q"), "type")).isEqualTo("quorum");
        assertThat(fields(api().get("/api/definitions").at("/vhosts/1/metadata"), SETTINGS))
                .isEqualTo("Sells b quorum");
    }
}
