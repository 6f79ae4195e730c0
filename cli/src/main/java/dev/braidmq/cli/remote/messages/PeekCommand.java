package dev.braidmq.cli.remote.messages;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.cli.api.Address;
import dev.braidmq.cli.api.Parsers;
import dev.braidmq.cli.api.RemoteCommand;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Progress;
import dev.braidmq.cli.terminal.Shell;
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
            "  braid peek topic:events --since 10m --header region=eu",
            "  braid peek exchange:reminders --delayed"
        })
@SuppressWarnings("NullAway.Init")
public // Picocli sets the fields.
final class PeekCommand extends RemoteCommand {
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
            converter = Parsers.Count.class,
            description = "Show at most so many. Default: 10.")
    private long limit = 10;

    @Option(names = "--skip", paramLabel = "N", description = "Begin so many messages further on.")
    private long skip;

    @Option(names = "--since", paramLabel = "TIME", converter = Parsers.Moment.class, description = "Begin at " + TIMES)
    private @Nullable Long sinceMillis;

    @Option(names = "--after", paramLabel = "POSITION", description = "Go on where the last page ended.")
    private @Nullable String after;

    @Option(
            names = "--delayed",
            description = "Show the delayed messages and retries that wait for it instead. It may be exchange:NAME.")
    private boolean delayed;

    @Mixin
    private SearchOptions search;

    @Mixin
    private DisplayOptions display;

    private long shown;
    private long looked;

    public PeekCommand(Shell shell) {
        super(shell);
    }

    /** A search answers after a bounded amount of work, so it may take many requests to fill one page. */
    @Override
    protected void run() {
        ObjectNode request = search.request(address)
                .put("delayed", delayed)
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

                progress.show(() -> "Looked at " + Formats.count(looked, "message"));
            } while (shown < limit && !page.path("at_end").asBoolean() && !out().checkError());
        }
        if (!page.path("at_end").asBoolean()) {
            remark("For the next page, add --after " + page.path("next").asText());
        } else if (shown == 0) {
            remark(
                    search.isSet()
                            ? "No match among " + Formats.count(looked, "message") + "."
                            : "There are no messages there.");
        }
    }
}
