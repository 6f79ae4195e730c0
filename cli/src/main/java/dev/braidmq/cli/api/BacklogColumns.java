package dev.braidmq.cli.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.Formats;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How queues, channels and groups show what they have yet to finish. */
public final class BacklogColumns {
    public static final Column OLDEST = Column.duration("OLDEST", "oldest_age_ms");
    public static final Column CONSUMERS = Column.number("CONSUMERS", "consumers");
    public static final Column IN = Column.rate("IN/s", "published.rate");
    public static final Column OUT = Column.rate("OUT/s", "acknowledged.rate");

    /** What a backlog must gain each second, or a hundredth of its inflow if that is more, to count as changing. */
    private static final double MIN_CHANGE = 0.1;

    private BacklogColumns() {}

    /** Says where a backlog is heading, if there is one. */
    public static String outlook(JsonNode row) {
        long backlog = row.path("backlog").asLong();
        double in = row.at("/published/rate").asDouble();
        double gain = in - row.at("/acknowledged/rate").asDouble();
        if (row.path("abandoned").asBoolean()) {
            return "away for " + Formats.duration(row.path("away_ms").asLong());
        } else if (row.path("paused").asBoolean()) {
            return "paused";
        } else if (backlog == 0
                || (row.path("ready").asLong() == 0 && row.path("oldest_age_ms").asLong() < 10_000)) {
            return "";
        } else if (row.path("consumers").asInt() == 0) {
            return "no consumers";
        } else if (Math.abs(gain) < Math.max(MIN_CHANGE, in / 100)) {
            return in == 0 ? "not moving" : "steady";
        }
        return gain > 0 ? "growing" : "drains in " + Formats.duration((long) (1000.0 * backlog / -gain));
    }

    public static String describe(JsonNode row) {
        String outlook = outlook(row);
        long delayed = row.path("delayed").asLong();
        return Formats.number(row.path("ready").asLong()) + " ready, "
                + Formats.number(row.path("unacknowledged").asLong()) + " unacknowledged"
                + (delayed == 0 ? "" : ", " + Formats.number(delayed) + " delayed")
                + (outlook.isEmpty() ? "" : "; " + outlook);
    }

    public static String oldest(JsonNode row) {
        return row.path("oldest_age_ms").asLong() == 0 ? "" : OLDEST.cell().apply(row);
    }

    /** Returns one of a row's counts, with its rate. */
    public static String flow(JsonNode row, String count) {
        return Formats.number(row.path(count).path("total").asLong()) + " ("
                + Formats.rate(row.path(count).path("rate").asDouble()) + "/s)";
    }

    /** Returns how many repeats a queue or topic has left out, if any. */
    public static String duplicates(JsonNode row) {
        long count = row.path("duplicates").asLong();
        return count == 0 ? "" : Formats.number(count) + " not stored";
    }

    public static String policy(JsonNode row) {
        String names = Stream.of(
                        row.path("policy").asText(""),
                        row.hasNonNull("operator_policy")
                                ? "operator policy "
                                        + row.get("operator_policy").asText()
                                : "")
                .filter(name -> !name.isEmpty())
                .collect(Collectors.joining(" and "));
        return names.isEmpty() ? "" : names + ": " + Formats.pairs(row.path("policy_definition"));
    }
}
