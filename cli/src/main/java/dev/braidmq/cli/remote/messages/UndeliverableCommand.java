package dev.braidmq.cli.remote.messages;

import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.BacklogColumns;
import dev.braidmq.cli.api.ListingCommand;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.Shell;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "undeliverable",
        description = "Messages that could not be delivered, by reason.",
        footer = {
            "",
            "They are kept for a while. Work on all, or on those of one reason:",
            "  braid peek undeliverable",
            "  braid redrive undeliverable:dead_letter_no_route",
            "  braid purge undeliverable:link_no_route"
        })
public final class UndeliverableCommand extends ListingCommand {
    public static final List<Column> COLUMNS = List.of(
            Column.VHOST,
            Column.text("UNDELIVERABLE", "name"),
            Column.number("MESSAGES", "messages"),
            Column.size("SIZE", "bytes"),
            BacklogColumns.OLDEST,
            Column.duration("DROPPED IN", "expires_in_ms"),
            Column.text("WHY", "explanation"));

    public UndeliverableCommand(Shell shell) {
        super(shell, "undeliverable messages");
    }

    @Override
    protected String route() {
        return everywhere(Api.OWN + "/undeliverables");
    }

    @Override
    protected List<Column> columns() {
        return COLUMNS;
    }
}
