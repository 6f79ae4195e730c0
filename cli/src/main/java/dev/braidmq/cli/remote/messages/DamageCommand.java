package dev.braidmq.cli.remote.messages;

import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.ListingCommand;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Shell;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "damage",
        description = "What is set aside, as its stored bytes are damaged.",
        footer = {"", "Each stays, and holds up what must follow it, until it is given up:", "  braid damage give-up ID"
        })
public final class DamageCommand extends ListingCommand {
    private static final String ROUTE = Api.OWN + "/damage";

    public DamageCommand(Shell shell) {
        super(shell, "damaged messages");
    }

    @Override
    protected String route() {
        return everywhere(ROUTE);
    }

    @Override
    protected List<Column> columns() {
        return List.of(
                Column.text("ID", "id"),
                Column.text("KIND", "kind"),
                Column.number("MESSAGES", "messages"),
                Column.text("OWNER", "name"),
                Column.number("OTHER OWNERS", "other_owners"),
                Column.text("CAUSE", "cause"));
    }

    @Command(name = "give-up", description = "Drop what is damaged from all who hold it, so that they go on.")
    void giveUp(
            @Parameters(paramLabel = "ID", arity = "1..*", description = "As it is listed.") List<String> ids,
            @Mixin Consent consent) {
        confirm(consent, () -> "Drop the messages of " + String.join(", ", ids) + " for good?");
        long dropped = 0;
        for (String id : ids) {
            dropped += api().send("POST", ROUTE + Api.parts(id, "give-up"), null)
                    .path("dropped")
                    .asLong();
        }
        report(
                Api.object().put("dropped", dropped),
                "Dropped "
                        + Formats.count(
                                dropped, ids.stream().allMatch(id -> id.startsWith("pages-")) ? "value" : "message")
                        + ".");
    }
}
