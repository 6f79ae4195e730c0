package dev.braidmq.cli.remote.messages;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.cli.api.Address;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.Parsers;
import dev.braidmq.cli.api.RemoteCommand;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Progress;
import dev.braidmq.cli.terminal.Shell;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "replay",
        description = {
            "Deliver again what was acknowledged since a time.",
            "It reaches as far back as the topic retains, or as the queue's retention policy."
        })
@SuppressWarnings("NullAway.Init")
public // Picocli sets the fields.
final class ReplayCommand extends RemoteCommand {
    @Parameters(
            paramLabel = "ADDRESS",
            converter = Address.Converter.class,
            description = "queue:NAME, channel:TOPIC/NAME or group:TOPIC/NAME.")
    private Address address;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            required = true,
            converter = Parsers.Moment.class,
            description = "From messages that arrived at " + PeekCommand.TIMES)
    private long sinceMillis;

    public ReplayCommand(Shell shell) {
        super(shell);
    }

    @Override
    protected void run() throws InterruptedException {
        ObjectNode request = Api.object().put("address", address.written()).put("since", sinceMillis);
        JsonNode outcome;
        try (Progress progress = progress()) {
            outcome = progress.during("Rewinding", () -> api().post(path(Api.OWN + "/replay"), request));
        }
        report(
                outcome,
                address + " will get " + Formats.count(outcome.path("replayed").asLong(), "message") + " again, from "
                        + Formats.time(sinceMillis) + ".");
    }
}
