package dev.braidmq.rocketmq.connection;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.rocketmq.filter.Filter;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer wants of one topic.
 *
 * @param version it grows when the client changes the subscription
 */
public record Subscription(String type, String expression, long version, Filter filter) {
    public static final String TAG = "TAG";
    public static final Subscription ALL = of(TAG, "*", 0, null);

    /** About what a parsed expression takes for each of its characters. */
    private static final int BYTES_A_CHARACTER = 32;

    /** Parses an expression, unless it is that of an earlier subscription. */
    public static Subscription of(String type, String expression, long version, @Nullable Subscription earlier) {
        if (earlier != null && earlier.type.equals(type) && earlier.expression.equals(expression)) {
            return new Subscription(type, expression, version, earlier.filter);
        }
        try {
            return new Subscription(type, expression, version, Filter.parse(type, expression));
        } catch (IllegalArgumentException e) {
            throw new Rejection(Result.BAD_SUBSCRIPTION, String.valueOf(e.getMessage()), e);
        }
    }

    public static Subscription of(JsonNode data, @Nullable Subscription earlier) {
        return of(
                data.path("expressionType").asText(TAG),
                data.path("subString").asText(""),
                data.path("subVersion").asLong(),
                earlier);
    }

    boolean isByTag() {
        return type.equals(TAG) || type.isEmpty();
    }

    public long heldBytes() {
        return (long) BYTES_A_CHARACTER * expression.length();
    }

    /** Returns the expression so that lists of the same tags read the same. */
    public String normalized() {
        if (filter.takesAll()) {
            return "*";
        }
        return isByTag()
                ? Arrays.stream(expression.split("\\|\\|"))
                        .map(String::strip)
                        .filter(tag -> !tag.isEmpty())
                        .distinct()
                        .sorted()
                        .collect(Collectors.joining(" || "))
                : expression.strip();
    }

    /** Tools tell by the tags whether a group has consumed a message or passed over it. */
    public ObjectNode describe(String topic) {
        ObjectNode data = Json.object("tagsSet", Json.texts(filter.tags().stream()));
        ArrayNode hashes = data.putArray("codeSet");
        filter.tags().forEach(tag -> hashes.add(tag.hashCode()));
        return data.put("classFilterMode", false)
                .put("topic", topic)
                .put("expressionType", type)
                .put("subString", expression)
                .put("subVersion", version);
    }
}
