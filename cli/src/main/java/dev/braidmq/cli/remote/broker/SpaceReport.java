package dev.braidmq.cli.remote.broker;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.Formats;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Words what holds the disk space. */
final class SpaceReport {
    static final List<Column> COLUMNS = List.of(
            Column.VHOST,
            Column.text("HOLDS THE MOST SPACE", "name"),
            Column.of("KIND", "kind", false, kind -> wordsFor(kind.asText())),
            Column.number("COUNT", "count"),
            Column.size("SIZE", "bytes"));

    private static final Map<String, String> WORDS = Map.of(
            "recent", "recent log",
            "garbage", "garbage not yet reclaimed",
            "cluster", "cluster's log",
            "dead_letters", "dead letters that wait");

    /** Smaller parts of the folder are left out. */
    private static final long MIN_PART_BYTES = 64 << 10;

    private SpaceReport() {}

    static String files(JsonNode space) {
        String parts = largestFirst(space.path("files").propertyStream(), MIN_PART_BYTES);
        return parts + (space.path("held_by_backup").asBoolean() ? "; a backup holds up reclamation" : "");
    }

    static String kinds(JsonNode space) {
        return largestFirst(
                Stream.concat(
                        space.path("kinds").propertyStream(),
                        Stream.of(Map.entry("staged", space.path("staged_bytes")))),
                1);
    }

    private static String largestFirst(Stream<Map.Entry<String, JsonNode>> sizes, long minBytes) {
        String words = sizes.filter(size -> size.getValue().asLong() >= minBytes)
                .sorted(Comparator.comparingLong(size -> -size.getValue().asLong()))
                .map(size -> wordsFor(size.getKey()) + " "
                        + Formats.size(size.getValue().asLong()))
                .collect(Collectors.joining(", "));
        return words.isEmpty() ? "-" : words;
    }

    private static String wordsFor(String label) {
        return WORDS.getOrDefault(label, label);
    }
}
