package dev.braidmq.cli.remote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "peek",
        description = "Browse and search messages without consuming them.",
        footer = {
            "",
            "Examples:",
            "  braid peek queue:orders --text timeout",
            "  braid peek topic:events --since 10m --header region=eu"
        })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class PeekCommand extends Remote {
    static final String ADDRESSES = "queue:NAME, topic:NAME or list:NAME,%nor channel:TOPIC/NAME or group:TOPIC/NAME.";
    static final String TIMES = "an age such as 10m,%nor a time such as 14:30 or 2026-03-01T14:30.";

    @Parameters(
            paramLabel = "ADDRESS",
            converter = Address.Converter.class,
            description = "undeliverable[:REASON], " + ADDRESSES)
    private Address address;

    @Option(
            names = {"-n", "--limit"},
            paramLabel = "N",
            converter = Typed.Count.class,
            description = "Show at most so many. Default: 10.")
    private long limit = 10;

    @Option(names = "--skip", paramLabel = "N", description = "Begin so many messages further on.")
    private long skip;

    @Option(names = "--since", paramLabel = "TIME", converter = Typed.Moment.class, description = "Begin at " + TIMES)
    private @Nullable Long sinceMillis;

    @Option(names = "--after", paramLabel = "POSITION", description = "Go on where the last page ended.")
    private @Nullable String after;

    @Mixin
    private Search search;

    @Mixin
    private Display display;

    private long shown;
    private long looked;

    PeekCommand(Shell shell) {
        super(shell);
    }

    /** A search answers after a bounded amount of work, so it may take many requests to fill one page. */
    @Override
    void run() {
        ObjectNode request = search.request(address)
                .put("position", after)
                .put("since", sinceMillis)
                .put("skip", after == null ? skip : 0);
        JsonNode page;
        try (Progress progress = progress()) {
            do {
                page = display.fetch(this, request, limit - shown);
                for (JsonNode message : page.path("messages")) {
                    progress.clear();
                    display.show(this, message);
                    shown++;
                }
                looked += page.path("looked").asLong();

                progress.show(() -> "Looked at " + Words.count(looked, "message"));
            } while (shown < limit && !page.path("at_end").asBoolean() && !out().checkError());
        }
        if (!page.path("at_end").asBoolean()) {
            remark("For the next page, add --after " + page.path("next").asText());
        } else if (shown == 0) {
            remark(
                    search.isSet()
                            ? "No match among " + Words.count(looked, "message") + "."
                            : "There are no messages there.");
        }
    }
}
