package dev.braidmq.rocketmq.connection;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The JSON in the bodies of frames. */
public final class Json {
    /** A tree takes many times the size of its text. */
    private static final int MAX_BODY_BYTES = 1 << 20;

    private static final ObjectMapper MAPPER = new ObjectMapper();

    private Json() {}

    /** Reads what the broker has kept as text. It returns a missing node for anything that is not JSON. */
    static JsonNode parseOwn(String text) {
        try {
            return MAPPER.readTree(text);
        } catch (JsonProcessingException e) {
            return MAPPER.missingNode();
        }
    }

    public static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    public static ObjectNode object(String field, JsonNode value) {
        return object().set(field, value);
    }

    public static ArrayNode array(Stream<? extends JsonNode> items) {
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        items.forEach(array::add);
        return array;
    }

    public static ArrayNode texts(Stream<String> items) {
        return array(items.map(JsonNodeFactory.instance::textNode));
    }

    public static ObjectNode queue(String topic, int queue) {
        return object().put("brokerName", RocketMqOptions.BROKER)
                .put("queueId", queue)
                .put("topic", topic);
    }

    /** Returns a table whose keys are {@link #queue}s. That is not JSON, but it is the only form that clients read. */
    public static String offsetTable(Map<ObjectNode, ?> byQueue) {
        return offsetTable(byQueue, "");
    }

    /** Returns such a table with a rate. */
    public static String offsetTable(Map<ObjectNode, ?> byQueue, String rateField, double perSecond) {
        return offsetTable(byQueue, ",\"" + rateField + "\":" + perSecond);
    }

    private static String offsetTable(Map<ObjectNode, ?> byQueue, String moreFields) {
        return byQueue.entrySet().stream()
                .map(row -> row.getKey() + ":" + row.getValue())
                .collect(Collectors.joining(",", "{\"offsetTable\":{", "}" + moreFields + "}"));
    }

    /** Returns the version of a table of settings. Tables are sent whole, so it need never change. */
    public static ObjectNode dataVersion() {
        return object().put("counter", 0).put("stateVersion", 0).put("timestamp", 0);
    }

    public static JsonNode bodyOf(Frame frame) {
        ByteBuffer body = frame.body();
        if (body.remaining() > MAX_BODY_BYTES) {
            throw Rejection.error("a JSON body may have at most " + MAX_BODY_BYTES + " bytes");
        }
        byte[] bytes = new byte[body.remaining()];
        body.get(bytes);
        try {
            return MAPPER.readTree(bytes);
        } catch (IOException e) {
            throw new Rejection(Result.ERROR, "the body of request " + frame.code() + " is not JSON", e);
        }
    }

    public static String text(JsonNode object, String field) {
        if (!object.path(field).isTextual()) {
            throw Rejection.error("the body lacks the text '" + field + "'");
        }
        return object.path(field).asText();
    }
}
