package dev.braidmq.admin.routing;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a JSON object that a client sent. Null counts as absent. Tools send booleans and numbers as strings
 * and an empty object as an empty array, so those are taken too. Anything else of the wrong type is refused by name.
 */
public record Form(JsonNode fields) {

    public boolean has(String field) {
        return fields.hasNonNull(field);
    }

    public @Nullable String optionalText(String field) {
        if (has(field) && !fields.get(field).isTextual()) {
            throw invalid(field, "a string");
        }
        return fields.path(field).textValue();
    }

    public String text(String field) {
        String value = optionalText(field);
        if (value == null) {
            throw Refusal.precondition("'" + field + "' is missing");
        }
        return value;
    }

    public String text(String field, String otherwise) {
        return Objects.requireNonNullElse(optionalText(field), otherwise);
    }

    public boolean flag(String field, boolean otherwise) {
        return !has(field)
                ? otherwise
                : switch (fields.get(field).asText().toLowerCase(Locale.ROOT)) {
                    case "true" -> true;
                    case "false" -> false;
                    default -> throw invalid(field, "true or false");
                };
    }

    public long whole(String field, long min, long max) {
        if (!has(field)) {
            throw Refusal.precondition("'" + field + "' is missing");
        }
        return whole(field, min, max, 0);
    }

    public long whole(String field, long min, long max, long otherwise) {
        if (!has(field)) {
            return otherwise;
        }
        JsonNode value = fields.get(field);
        String digits = value.canConvertToLong() && value.canConvertToExactIntegral()
                ? value.bigIntegerValue().toString()
                : value.asText();
        if (!digits.matches("-?\\d{1,18}") || Long.parseLong(digits) < min || Long.parseLong(digits) > max) {
            String range = min == Long.MIN_VALUE ? "" : " from " + min + (max == Long.MAX_VALUE ? "" : " to " + max);
            throw invalid(field, "a whole number" + range);
        }
        return Long.parseLong(digits);
    }

    /** Returns one of some words. The first is what an absent field means. */
    public String choice(String field, String... choices) {
        String chosen = text(field, choices[0]);
        if (!Arrays.asList(choices).contains(chosen)) {
            throw invalid(field, "one of " + String.join(", ", choices));
        }
        return chosen;
    }

    /** Returns an object's fields as the engine's values, in a map that the caller may change. */
    public Map<String, Value> table(String field) {
        JsonNode value = fields.path(field);
        if (has(field) && !value.isObject() && !(value.isArray() && value.isEmpty())) {
            throw invalid(field, "an object");
        }
        return Json.toTable(value);
    }

    /** Returns the words of an array of strings, or of one string with commas. */
    public List<String> words(String field) {
        JsonNode value = fields.path(field);
        List<String> given = new ArrayList<>();
        for (JsonNode word : value.isArray() ? value : List.of(value)) {
            if (word.isTextual()) {
                given.addAll(Arrays.asList(word.textValue().split(",")));
            } else if (!word.isMissingNode() && !word.isNull()) {
                throw invalid(field, "a string or an array of strings");
            }
        }
        return given.stream()
                .map(String::strip)
                .filter(word -> !word.isEmpty())
                .distinct()
                .toList();
    }

    /** Refuses a name that AMQP could not carry. It strips line breaks, so no client could reach such a thing. */
    public static String name(String name) {
        if (name.isEmpty() || Text.encode(name).length > 255 || name.contains("\n") || name.contains("\r")) {
            throw Refusal.precondition("a name must be one line of 1 to 255 bytes");
        }
        return name;
    }

    public static Refusal invalid(String field, String expected) {
        return Refusal.precondition("'" + field + "' must be " + expected);
    }
}
