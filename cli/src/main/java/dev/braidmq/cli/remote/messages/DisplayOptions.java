package dev.braidmq.cli.remote.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.RemoteCommand;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.Formats;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The flags that say how messages are shown, and the showing. */
final class DisplayOptions {
    private static final int BRIEF_BYTES = 1000;
    private static final int WHOLE_BYTES = 16 << 20;
    private static final int PAGE_SIZE = 500;
    private static final int HEX_BYTES_PER_LINE = 32;
    private static final String INDENT = "    ";

    @Option(names = "--full", description = "Show whole bodies, not their first " + BRIEF_BYTES + " bytes.")
    private boolean full;

    @Option(names = "--bodies", description = "Show only the bodies, whole, one to a line.")
    private boolean bodies;

    /** Asks for a page of up to so many messages, and moves the request on to the next. */
    JsonNode fetch(RemoteCommand command, ObjectNode request, long maxCount) {
        request.put("limit", Math.min(PAGE_SIZE, maxCount))
                .put("max_body", full || bodies || command.json ? WHOLE_BYTES : BRIEF_BYTES);
        JsonNode page = command.api().post(command.path(Api.OWN + "/peek"), request);
        request.put("skip", 0).set("position", page.path("next"));
        return page;
    }

    /** JSON comes as one line for each message. */
    void show(RemoteCommand command, JsonNode message) {
        boolean isText = message.path("payload_encoding").asText().equals("string");
        String payload = message.path("payload").asText();
        byte[] bytes = isText ? payload.getBytes(UTF_8) : Base64.getDecoder().decode(payload);
        if (command.json) {
            command.say(message.toString());
        } else if (bodies) {
            command.say(isText ? payload : HexFormat.of().formatHex(bytes));
        } else {
            command.say(headline(message));
            JsonNode note = message.path("undeliverable");
            if (note.isObject()) {
                command.say("  undeliverable (" + note.path("reason").asText() + "): from "
                        + note.path("source").asText() + ", for "
                        + note.path("target").asText());
            }
            details(message.path("properties")).forEach(line -> command.say("  " + line));
            (isText ? payload.replace("\t", INDENT).lines() : hex(bytes)).forEach(line -> command.say(INDENT + line));
            long restBytes = message.path("payload_bytes").asLong() - bytes.length;
            if (restBytes > 0) {
                command.say(INDENT + "... and " + Formats.size(restBytes) + " more; add --full");
            }
            command.say("");
        }
    }

    private static String headline(JsonNode message) {
        long timeMillis = message.path("time_ms").asLong();
        return Stream.of(
                        "id " + message.path("id").asText(),
                        timeMillis == 0 ? "" : Formats.time(timeMillis),
                        message.hasNonNull("due_ms")
                                ? "due " + Formats.time(message.path("due_ms").asLong())
                                : "",
                        Formats.size(message.path("payload_bytes").asLong()),
                        labelled("exchange", message.path("exchange")),
                        labelled("key", message.path("routing_key")),
                        message.path("held").asBoolean() ? "held by a consumer" : Column.noteIf(message, "redelivered"))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("  "));
    }

    /** The headers that repeat the deaths or the id are left to the JSON. */
    private static List<String> details(JsonNode properties) {
        List<String> lines = new ArrayList<>();
        properties.forEachEntry((name, value) -> {
            if (!name.equals("headers") && !name.equals("delivery_mode")) {
                lines.add(name + ": " + Formats.text(value));
            }
        });
        properties.path("headers").forEachEntry((name, value) -> {
            if (!name.matches("x-(first|last)-death-.*|x-stream-(offset|partition)")
                    && !(name.equals("x-death") && value.isArray())) {
                lines.add("header " + name + ": " + Formats.text(value));
            }
        });
        for (JsonNode death : properties.at("/headers/x-death")) {
            long count = death.path("count").asLong();
            lines.add("died in '" + death.path("queue").asText() + "' ("
                    + death.path("reason").asText() + ") "
                    + (count == 1 ? "at " : Formats.count(count, "time") + ", first at ")
                    + Formats.time(1000 * death.path("time").asLong()));
        }
        return lines;
    }

    private static Stream<String> hex(byte[] bytes) {
        return IntStream.iterate(0, from -> from < bytes.length, from -> from + HEX_BYTES_PER_LINE)
                .mapToObj(from -> HexFormat.ofDelimiter(" ")
                        .formatHex(bytes, from, Math.min(bytes.length, from + HEX_BYTES_PER_LINE)));
    }

    private static String labelled(String label, JsonNode value) {
        return value.asText().isEmpty() ? "" : label + " " + value.asText();
    }
}
