package dev.braidmq.cli.remote.messages;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.cli.api.Address;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.Parsers;
import dev.braidmq.cli.api.RemoteCommand;
import dev.braidmq.cli.terminal.CommandFailure;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Progress;
import dev.braidmq.cli.terminal.Shell;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "redrive",
        description = {
            "Send dead letters back to where they died, or undeliverable messages on.",
            "All go unless some are chosen. It fails if any had to stay."
        },
        footer = {
            "",
            "Examples:",
            "  braid redrive queue:orders.dead --text timeout",
            "  braid redrive topic:%%DLQ%%billing",
            "  braid redrive undeliverable"
        })
@SuppressWarnings("NullAway.Init")
public // Picocli sets the fields.
final class RedriveCommand extends RemoteCommand {
    @Parameters(
            paramLabel = "ADDRESS",
            converter = Address.Converter.class,
            description = "A dead-letter queue as queue:NAME, a RocketMQ group's dead letters as topic:%%DLQ%%GROUP,"
                    + " or undeliverable[:REASON].")
    private Address address;

    @Mixin
    private SearchOptions search;

    @Option(
            names = {"-n", "--limit"},
            paramLabel = "N",
            converter = Parsers.Count.class,
            description = "Send at most so many.")
    private long limit = Integer.MAX_VALUE;

    @Option(
            names = "--to",
            paramLabel = "QUEUE",
            description = "Send a queue's or undeliverable messages here instead, whether or not they died.")
    private @Nullable String toQueue;

    private final Map<String, Long> skipped = new LinkedHashMap<>();
    private long moved;

    public RedriveCommand(Shell shell) {
        super(shell);
    }

    @Override
    protected void run() {
        String route = path(Api.OWN + "/redrive");
        ObjectNode request =
                search.request(address).put("to", toQueue == null ? null : toQueue.replaceFirst("^queue:", ""));

        try (Progress progress = progress()) {
            for (boolean atEnd = false; !atEnd && moved < limit; ) {
                JsonNode page = api().post(route, request.put("limit", limit - moved));
                moved += page.path("moved").asLong();
                page.path("skipped").forEachEntry((reason, count) -> skipped.merge(reason, count.asLong(), Long::sum));
                request.set("position", page.path("next"));
                atEnd = page.path("at_end").asBoolean();
                progress.show(() -> "Redrove " + Formats.count(moved, "message"));
            }
        } catch (CommandFailure failure) {
            throw moved == 0
                    ? failure
                    : new CommandFailure(
                            "stopped after " + Formats.count(moved, "message") + ": " + failure.getMessage(), failure);
        }
        ObjectNode outcome = Api.object().put("moved", moved);
        skipped.forEach(outcome.putObject("skipped")::put);
        report(outcome, "Redrove " + Formats.count(moved, "message") + " from " + address + ".");
        if (!skipped.isEmpty()) {
            throw new CommandFailure(skipped.entrySet().stream()
                    .map(stayed -> Formats.count(stayed.getValue(), "message") + " stayed: " + stayed.getKey())
                    .collect(Collectors.joining("; ")));
        }
    }
}
