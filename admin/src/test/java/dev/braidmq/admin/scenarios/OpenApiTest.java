package dev.braidmq.admin.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.braidmq.broker.fixture.Messages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The served description and the routes must agree. */
class OpenApiTest extends WithApi {
    private JsonNode description;

    @BeforeEach
    void read() throws Exception {
        description = new YAMLMapper()
                .readTree(api().send("GET", OWN + "/openapi.yaml", null).body());
    }

    @Test
    void itHasEveryRouteAndNoOther() throws Exception {
        var described = new ArrayList<String>();
        description
                .get("paths")
                .forEachEntry((path, item) -> item.forEachEntry((method, operation) -> {
                    if (!method.equals("parameters")) {
                        described.add(method.toUpperCase(Locale.ROOT) + " " + OWN + (path.equals("/") ? "" : path));
                    }
                }));

        assertThat(own("/").valueStream().map(JsonNode::asText)).containsExactlyInAnyOrderElementsOf(described);
        assertThat(description.findValuesAsText("$ref"))
                .noneMatch(ref -> description.at(ref.substring(1)).isMissingNode());
    }

    @Test
    void answersHaveTheFieldsAndTypesThatItGives() throws Exception {
        client.queue("q");
        api().put(OWN + "/topics/%2F/t", Map.of());
        api().put(OWN + "/channels/%2F/t/c", Map.of());
        publish("topics/%2F/t", "a");
        publish("lists/%2F/l", "a");

        channel.exchangeDeclare("later", "x-delayed-message", true, false, Map.of("x-delayed-type", "fanout"));
        client.publish("later", "", Messages.withHeaders(Map.of("x-delay", 60_000)), "a");

        client.queue("keyed", Map.of("x-order-by", "routing-key", "x-fair-by", "header:none"));
        client.fill("keyed", "a", "b");
        client.get("keyed");

        check("Keys", own("/queues/%2F/keyed/keys"));
        check("Delayed", own("/delayed").get(0));
        check("Peeked", api().post(OWN + "/peek/%2F", Map.of("address", "exchange:later", "delayed", true)));
        check("Status", own("/status"));
        check("Space", own("/space"));
        check("Queue", own("/queues/%2F/q"));
        check("Topic", own("/topics/%2F/t"));
        check("Group", own("/channels/%2F/t/c"));
        check("List", own("/lists/%2F/l"));
        check("Undeliverable", own("/undeliverables/%2F/all"));
        check("Page", own("/queues?page=1"));
        check("Peeked", api().post(OWN + "/peek/%2F", Map.of("address", "topic:t")));
        check("Peeked", api().post(OWN + "/peek/%2F", Map.of("address", "list:l")));
        check("Redriven", api().post(OWN + "/redrive/%2F", Map.of("address", "queue:q")));
        check("Replayed", api().post(OWN + "/replay/%2F", Map.of("address", "channel:t/c", "since", 0)));
        check("Link", api().post(OWN + "/links/%2F", Map.of("source", "topic:t", "destination", "queue:q")));
        check("Purged", act("/queues/%2F/q/purge"));
        check("Error", api().send("GET", OWN + "/queues/%2F/none", null).json());
    }

    private void check(String schema, JsonNode value) {
        check(schema, description.at("/components/schemas/" + schema), value);
    }

    private void check(String place, JsonNode schema, JsonNode value) {
        var properties = propertiesOf(schema);
        if (!properties.isEmpty()) {
            assertThat(value.fieldNames())
                    .as(place)
                    .toIterable()
                    .containsExactlyInAnyOrderElementsOf(properties.keySet());
            properties.forEach((name, inner) -> check(place + "." + name, inner, value.get(name)));
            return;
        }
        var type = value.isIntegralNumber()
                ? "integer"
                : value.getNodeType().name().toLowerCase(Locale.ROOT);
        assertThat(type)
                .as(place)
                .isEqualTo(
                        value.isNull() && schema.has("nullable")
                                ? "null"
                                : resolve(schema).path("type").asText());
        if (value.isArray()) {
            value.forEach(item -> check(place + "[]", schema.get("items"), item));
        }
    }

    private Map<String, JsonNode> propertiesOf(JsonNode schema) {

        var properties = new HashMap<String, JsonNode>();
        resolve(schema).path("allOf").forEach(part -> properties.putAll(propertiesOf(part)));
        resolve(schema).path("properties").forEachEntry(properties::put);
        return properties;
    }

    private JsonNode resolve(JsonNode schema) {
        return schema.has("$ref") ? description.at(schema.get("$ref").asText().substring(1)) : schema;
    }
}
