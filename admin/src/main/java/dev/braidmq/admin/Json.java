package dev.braidmq.admin;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.braidmq.engine.Refusal;
import dev.braidmq.engine.message.Value;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Request and response bodies, and the engine's values within them. */
final class Json {
    private static final int MAX_DEPTH = 32;
    private static final ObjectMapper MAPPER = new ObjectMapper(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .build())
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

    private Json() {}

    /** The parser's own message quotes the body, which may hold a password, so only the place is given. */
    static JsonNode readObject(byte[] body) {
        JsonNode node;
        try {
            node = body.length == 0 ? JsonNodeFactory.instance.objectNode() : MAPPER.readTree(body);
        } catch (IOException e) {
            String place = e instanceof JsonProcessingException invalid && invalid.getLocation() != null
                    ? " at " + invalid.getLocation().offsetDescription()
                    : "";
            throw Refusal.precondition("the body is not valid JSON" + place);
        }
        if (!node.isObject()) {
            throw Refusal.precondition("the body must be a JSON object");
        }
        return node;
    }

    static byte[] write(Object body) {
        try {
            return MAPPER.writeValueAsBytes(body);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Map<String, Value> toTable(JsonNode object) {
        Map<String, Value> table = new LinkedHashMap<>();
        object.properties().forEach(field -> table.put(field.getKey(), toValue(field.getValue())));
        return table;
    }

    static Map<String, @Nullable Object> fromTable(Map<String, Value> table) {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        table.forEach((key, value) -> object.put(key, fromValue(value)));
        return object;
    }

    private static Value toValue(JsonNode node) {
        if (node.isObject()) {
            return new Value.Table(toTable(node));
        } else if (node.isArray()) {
            List<Value> items = new ArrayList<>();
            node.forEach(item -> items.add(toValue(item)));
            return new Value.Array(items);
        } else if (node.isIntegralNumber() && node.canConvertToLong()) {
            return new Value.Whole(node.longValue());
        } else if (node.isNumber()) {
            return new Value.Real(node.doubleValue());
        } else if (node.isBoolean()) {
            return new Value.Flag(node.booleanValue());
        }
        return node.isNull() ? new Value.Nothing() : new Value.Chars(node.asText());
    }

    private static @Nullable Object fromValue(Value value) {
        if (value instanceof Value.Table table) {
            return fromTable(table.fields());
        } else if (value instanceof Value.Array array) {
            return array.items().stream().map(Json::fromValue).toList();
        } else if (value instanceof Value.Whole whole) {
            return whole.value();
        } else if (value instanceof Value.Real real) {
            return real.value();
        } else if (value instanceof Value.Flag flag) {
            return flag.value();
        }
        return value instanceof Value.Nothing ? null : value.show();
    }
}
