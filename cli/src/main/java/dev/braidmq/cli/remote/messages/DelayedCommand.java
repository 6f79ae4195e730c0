package dev.braidmq.cli.remote.messages;

import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.ListingCommand;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.Shell;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "delayed",
        description = "Delayed messages and retries, by what they wait for.",
        footer = {
            "",
            "Work on those of one address:",
            "  braid peek exchange:reminders --delayed",
            "  braid purge exchange:reminders --delayed"
        })
public final class DelayedCommand extends ListingCommand {
    public DelayedCommand(Shell shell) {
        super(shell, "delayed messages");
    }

    @Override
    protected String route() {
        return everywhere(Api.OWN + "/delayed");
    }

    @Override
    protected List<Column> columns() {
        return List.of(
                Column.VHOST,
                Column.text("ADDRESS", "name"),
                Column.number("MESSAGES", "messages"),
                Column.size("SIZE", "bytes"));
    }
}
