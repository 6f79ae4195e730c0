package dev.braidmq.cli.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Shell;
import dev.braidmq.cli.terminal.Table;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that lists things when it is given no subcommand. */
@Command(synopsisSubcommandLabel = "[COMMAND]", commandListHeading = "%nCommands:%n")
@SuppressWarnings("NullAway.Init")
public // Picocli sets the fields.
abstract class ListingCommand extends RemoteCommand {
    private final String things;

    @Mixin
    private Choice choice;

    /** Which rows to show, and in what order. */
    static final class Choice {
        @Option(names = "--match", paramLabel = "TEXT", description = "List only the names that contain this.")
        @Nullable
        String match;

        @Option(names = "--sort", paramLabel = "COLUMN", description = "Sort by a column; numbers go largest first.")
        @Nullable
        String sort;

        @Option(
                names = {"-n", "--limit"},
                paramLabel = "N",
                converter = Parsers.Count.class,
                description = "List at most so many.")
        long limit = Long.MAX_VALUE;
    }

    /** Takes what the rows are, in the plural. */
    public ListingCommand(Shell shell, String things) {
        super(shell);
        this.things = things;
    }

    protected abstract String route();

    protected abstract List<Column> columns();

    /** Whether a row that the broker lists is shown. */
    protected boolean shows(JsonNode row) {
        return true;
    }

    @Override
    protected final void run() {
        list(choice);
    }

    @Command(name = "list", description = "List them, as giving no command does.")
    final void list(@Mixin Choice chosen) {
        String path = Api.with(route(), "name", chosen.match);
        if (chosen.sort != null) {
            Column column = column(chosen.sort);
            path = Api.with(Api.with(path, "sort", column.field()), "sort_reverse", column.isNumber());
        }
        Table table = new Table(columns());
        String[] separator = {"["};
        api().each(path, chosen.limit, this::shows, row -> {
            if (json) {
                out().print(separator[0] + System.lineSeparator() + Formats.safe(row.toString()));
                separator[0] = ",";
            } else {
                table.add(row);
            }
        });
        if (json) {
            out().println(separator[0].equals("[") ? "[]" : System.lineSeparator() + "]");
        } else if (table.isEmpty()) {
            remark("There are no " + things + (chosen.match == null ? "." : " that match '" + chosen.match + "'."));
        } else {
            table.print(out());
        }
    }

    private Column column(String typed) {
        List<Column> sortable =
                columns().stream().filter(column -> !column.field().isEmpty()).toList();
        return sortable.stream()
                .filter(column -> column.heading().equalsIgnoreCase(typed)
                        || column.heading().equalsIgnoreCase(typed + "/s"))
                .findFirst()
                .orElseThrow(() -> mistake("there is no column '" + typed + "'; sort by "
                        + Formats.either(sortable.stream()
                                .map(column -> column.heading().toLowerCase(Locale.ROOT))
                                .toList())));
    }
}
