package dev.braidmq.admin.routing;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Request and response bodies, and the engine's values within them. */
public final class Json {
    /** A parsed token takes some 60 bytes, whatever it took in the body. */
    public static final int MAX_TOKENS = 50_000;

    private static final int MAX_DEPTH = 32;
    private static final int MAX_KEY_BYTES = 255;
    private static final ObjectMapper MAPPER = new ObjectMapper()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

    /** What the parser's complaints mean, by how they begin. */
    private static final Map<String, String> CAUSES = Map.of(
            "Duplicate", "a key is repeated",
            "Invalid UTF-8", "it is not UTF-8",
            "Unexpected end", "it ends too soon",
            "Unexpected character ('/'", "JSON has no comments",
            "Unexpected character ('}'", "a comma before that brace has nothing after it",
            "Unexpected character (']'", "a comma before that bracket has nothing after it",
            "Non-standard token", "JSON has no such number");

    private Json() {}

    public static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** Reads an object. The parser's own message quotes the body, which may hold a password, so only the place is given. */
    public static Form read(byte[] body, int maxTokens) {
        return read(body, maxTokens, null);
    }

    /** Does the same, but of a repeated key it keeps the first value, as RabbitMQ does, and gives the place of each other. */
    @SuppressWarnings("UnusedException")
    public static Form read(byte[] body, int maxTokens, @Nullable Consumer<String> onRepeatedKey) {
        JsonFactory factory = JsonFactory.builder()
                .configure(StreamReadFeature.STRICT_DUPLICATE_DETECTION, onRepeatedKey == null)
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(MAX_DEPTH)
                        .maxStringLength(Routes.MAX_LARGE_BODY_BYTES)
                        .maxTokenCount(maxTokens)
                        .build())
                .build();
        JsonNode node;
        try (JsonParser parser = factory.createParser(body)) {
            node = body.length == 0
                    ? object()
                    : MAPPER.readTree(onRepeatedKey == null ? parser : new FirstKeys(parser, onRepeatedKey));
        } catch (StreamConstraintsException e) {
            throw Refusal.precondition(
                    "the JSON is too large: it may nest " + MAX_DEPTH + " deep and have " + maxTokens + " tokens");
        } catch (IOException e) {
            throw Refusal.precondition("the body is not valid JSON" + explain(e));
        }
        if (node == null || !node.isObject()) {
            throw Refusal.precondition("the body must be a JSON object");
        }
        return new Form(node);
    }

    public static byte[] write(Object body) {
        try {
            return MAPPER.writeValueAsBytes(body);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns an object with its keys in order, so that equal tables are written alike. */
    public static ObjectNode fromTable(Map<String, Value> table) {
        ObjectNode object = object();
        new TreeMap<>(table).forEach((key, value) -> object.set(key, fromValue(value)));
        return object;
    }

    static Map<String, Value> toTable(JsonNode object) {
        Map<String, Value> table = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> field : object.properties()) {
            if (Text.encode(field.getKey()).length > MAX_KEY_BYTES) {
                throw Refusal.precondition("the name of a header or argument may have at most 255 bytes");
            }
            table.put(field.getKey(), toValue(field.getValue()));
        }
        return table;
    }

    private static String explain(IOException error) {
        if (!(error instanceof JsonProcessingException invalid) || invalid.getLocation() == null) {
            return "";
        }
        String message = invalid.getOriginalMessage();
        String cause = CAUSES.entrySet().stream()
                .filter(known -> message.startsWith(known.getKey()))
                .map(known -> ": " + known.getValue())
                .findAny()
                .orElse("");
        return " at line " + invalid.getLocation().getLineNr() + ", column "
                + invalid.getLocation().getColumnNr() + cause;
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

    private static JsonNode fromValue(Value value) {
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        if (value instanceof Value.Table table) {
            return fromTable(table.fields());
        } else if (value instanceof Value.Array array) {
            return nodes.arrayNode()
                    .addAll(array.items().stream().map(Json::fromValue).toList());
        } else if (value instanceof Value.Whole whole) {
            return nodes.numberNode(whole.value());
        } else if (value instanceof Value.Time time) {
            return nodes.numberNode(time.epochSeconds());
        } else if (value instanceof Value.Real real) {
            return nodes.numberNode(real.value());
        } else if (value instanceof Value.Decimal decimal) {
            return nodes.numberNode(decimal.value());
        } else if (value instanceof Value.Flag flag) {
            return nodes.booleanNode(flag.value());
        }
        return value instanceof Value.Nothing ? nodes.nullNode() : nodes.textNode(value.show());
    }
}
