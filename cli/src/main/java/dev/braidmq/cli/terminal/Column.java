package dev.braidmq.cli.terminal;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column of a table.
 *
 * @param field what the broker sorts it by, with dots that lead into objects
 * @param isNumber whether it is aligned to the right, and sorted largest first
 * @param usual what is not worth showing: the column is left out if every row has that
 */
public record Column(
        String heading,
        String field,
        boolean isNumber,
        @Nullable String usual,
        Function<JsonNode, String> cell) {
    public static final Column VHOST = text("VHOST", "vhost").unless("/");

    public static Column text(String heading, String field) {
        return of(heading, field, false, Formats::text);
    }

    public static Column number(String heading, String field) {
        return of(heading, field, true, value -> Formats.number(value.asLong()));
    }

    public static Column rate(String heading, String field) {
        return of(heading, field, true, value -> Formats.rate(value.asDouble()));
    }

    public static Column size(String heading, String field) {
        return of(heading, field, true, value -> Formats.size(value.asLong()));
    }

    public static Column duration(String heading, String field) {
        return of(heading, field, true, value -> value.asLong() == 0 ? "-" : Formats.duration(value.asLong()));
    }

    public static Column pairs(String heading, String field) {
        return of(heading, field, false, Formats::pairs).unless("");
    }

    /** Makes a column of remarks on a whole row. */
    public static Column notes(Function<JsonNode, Stream<String>> notes) {
        return new Column(
                "NOTES",
                "",
                false,
                "",
                row -> notes.apply(row).filter(note -> !note.isEmpty()).collect(Collectors.joining(", ")));
    }

    /** Returns a flag's name if a row has it set, as a note. */
    public static String noteIf(JsonNode row, String flag) {
        return row.path(flag).asBoolean() ? flag.replace('_', '-') : "";
    }

    public static String policyNote(JsonNode row) {
        return Stream.of("policy", "operator_policy")
                .filter(row::hasNonNull)
                .map(kind -> kind.replace('_', ' ') + " " + row.get(kind).asText())
                .collect(Collectors.joining(", "));
    }

    public static Column of(String heading, String field, boolean isNumber, Function<JsonNode, String> format) {
        String pointer = "/" + field.replace('.', '/');
        return new Column(heading, field, isNumber, null, row -> format.apply(row.at(pointer)));
    }

    public Column unless(String allAre) {
        return new Column(heading, field, isNumber, allAre, cell);
    }
}
