package dev.braidmq.cli.remote.messages;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.cli.api.Address;
import dev.braidmq.cli.api.Parsers;
import dev.braidmq.cli.api.RemoteCommand;
import dev.braidmq.cli.terminal.Shell;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "tail",
        description = {
            "Watch messages arrive, without consuming them.",
            "It looks four times a second, so it misses what a queue's or list's consumers finish sooner. In a topic it sees all."
        })
@SuppressWarnings("NullAway.Init")
public // Picocli sets the fields.
final class TailCommand extends RemoteCommand {
    private static final long REST_MILLIS = 250;

    @Parameters(paramLabel = "ADDRESS", converter = Address.Converter.class, description = PeekCommand.ADDRESSES)
    private Address address;

    @Option(
            names = {"-n", "--limit"},
            paramLabel = "N",
            converter = Parsers.Count.class,
            description = "Stop after so many. Default: at Ctrl-C.")
    private long limit = Long.MAX_VALUE;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            converter = Parsers.Moment.class,
            description = "Begin earlier than now, at " + PeekCommand.TIMES)
    private @Nullable Long sinceMillis;

    @Mixin
    private SearchOptions search;

    @Mixin
    private DisplayOptions display;

    public TailCommand(Shell shell) {
        super(shell);
    }

    @Override
    protected void run() throws InterruptedException {
        ObjectNode request = search.request(address).put("since", sinceMillis).put("at_end", sinceMillis == null);
        boolean announced = false;
        for (long shown = 0; shown < limit && !out().checkError(); ) {
            JsonNode page = display.fetch(this, request, limit - shown);
            if (!announced) {
                remark("Watching " + address + "; stop with Ctrl-C.");
                announced = true;
            }
            page.path("messages").forEach(message -> display.show(this, message));
            shown += page.path("messages").size();

            if (page.path("at_end").asBoolean() && shown < limit) {
                Thread.sleep(REST_MILLIS);
            }
        }
    }
}
