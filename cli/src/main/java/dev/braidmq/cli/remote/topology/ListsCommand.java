package dev.braidmq.cli.remote.topology;

import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.ListingCommand;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.Shell;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "lists", description = "Redis lists, with their lengths.")
public final class ListsCommand extends ListingCommand {
    public ListsCommand(Shell shell) {
        super(shell, "lists with items");
    }

    @Override
    protected String route() {
        return everywhere(Api.OWN + "/lists");
    }

    @Override
    protected List<Column> columns() {
        return List.of(
                Column.VHOST,
                Column.number("DB", "db").unless("0"),
                Column.text("NAME", "name"),
                Column.number("LENGTH", "length"));
    }
}
