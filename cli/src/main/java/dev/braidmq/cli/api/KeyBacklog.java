package dev.braidmq.cli.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.CommandFailure;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Table;
import java.io.PrintWriter;

/** How a queue or channel shows its keys. */
public final class KeyBacklog {
    private KeyBacklog() {}

    /** Adds its keys to the row of a queue or channel, if it has any. A user who may not read it still sees the rest. */
    public static JsonNode addTo(JsonNode row, Api api, String path) {
        if (row instanceof ObjectNode fields
                && (row.path("rules").has("order-by") || row.path("rules").has("fair-by"))) {
            try {
                fields.set("keys", api.get(path + "/keys"));
            } catch (CommandFailure failure) {
                fields.putObject("keys").put("error", failure.getMessage());
            }
        }
        return row;
    }

    /** Says which key has been blocked for longest and why, or why that is not known. */
    public static String blocked(JsonNode row) {
        JsonNode keys = row.path("keys");
        if (keys.has("error")) {
            return "unknown: " + keys.get("error").asText();
        } else if (!keys.hasNonNull("oldest_blocked")) {
            return "";
        }
        JsonNode blocked = keys.get("oldest_blocked");
        String why = switch (blocked.path("reason").asText()) {
            case "retry" -> "behind one that waits for a retry";
            case "in_flight_limit" -> "at fair-max-in-flight, behind one that is unacknowledged";
            default -> "behind one that is unacknowledged";
        };
        return nameOf(blocked.path("key")) + ": " + (keys.path("estimated").asBoolean() ? "about " : "")
                + Formats.count(blocked.path("ready").asLong(), "message") + " " + why + " and is "
                + Formats.duration(blocked.path("holder_age_ms").asLong()) + " old";
    }

    /** Prints the keys that have the largest backlogs. */
    public static void print(PrintWriter out, JsonNode row) {
        print(out, row.path("keys"), "by_order", "ORDER KEY");
        print(out, row.path("keys"), "by_fairness", "FAIR KEY");
    }

    private static void print(PrintWriter out, JsonNode keys, String list, String heading) {
        Table.print(
                out,
                keys.path(list),
                Column.of(heading, "key", false, KeyBacklog::nameOf),
                Column.number(keys.path("estimated").asBoolean() ? "READY (ABOUT)" : "READY", "ready"),
                Column.number("UNACKED", "unacknowledged"),
                BacklogColumns.OLDEST);
    }

    private static String nameOf(JsonNode key) {
        return key.isTextual() ? key.asText() : "(no key)";
    }
}
