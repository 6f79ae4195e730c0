package dev.braidmq.cli.remote;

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
final class UndeliverableCommand extends Listing {
    static final List<Column> COLUMNS = List.of(
            Column.VHOST,
            Column.text("UNDELIVERABLE", "name"),
            Column.number("MESSAGES", "messages"),
            Column.size("SIZE", "bytes"),
            Backlogs.OLDEST,
            Column.duration("DROPPED IN", "expires_in_ms"),
            Column.text("WHY", "explanation"));

    UndeliverableCommand(Shell shell) {
        super(shell, "undeliverable messages");
    }

    @Override
    String route() {
        return everywhere(Api.OWN + "/undeliverables");
    }

    @Override
    List<Column> columns() {
        return COLUMNS;
    }
}
