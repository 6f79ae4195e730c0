package dev.braidmq.cli.remote.access;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.ListingCommand;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.Shell;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "vhost", aliases = "vhosts", description = "Vhosts, which keep applications apart.")
public final class VhostCommand extends ListingCommand {
    private static final String ROUTE = "/api/vhosts";

    public VhostCommand(Shell shell) {
        super(shell, "vhosts that this user may see");
    }

    @Override
    protected String route() {
        return ROUTE;
    }

    @Override
    protected List<Column> columns() {
        return List.of(
                Column.text("NAME", "name"),
                Column.text("TYPE", "default_queue_type").unless("classic"),
                Column.number("QUEUES", "queues"),
                Column.number("MESSAGES", "messages"),
                Column.rate("IN/s", "message_stats.publish_details.rate"),
                Column.rate("OUT/s", "message_stats.ack_details.rate"),
                Column.text("DESCRIPTION", "description").unless(""));
    }

    @Command(
            name = "create",
            aliases = {"add", "set"},
            description = "Create a vhost, with all permissions in it for yourself, or change what a flag names.")
    void create(
            @Parameters(paramLabel = "NAME") String name,
            @Option(names = "--description", paramLabel = "TEXT", description = "What it is for.") @Nullable
                    String description,
            @Option(names = "--tags", paramLabel = "TAGS", description = "Labels of your own, separated by commas.")
                    @Nullable
                    String tags,
            @Option(
                            names = "--default-queue-type",
                            paramLabel = "TYPE",
                            description =
                                    "classic, quorum or stream, for durable queues that are declared without one.")
                    @Nullable
                    String type) {
        ObjectNode body =
                Api.object().put("description", description).put("tags", tags).put("default_queue_type", type);
        if (description == null && tags == null && type == null) {
            create("vhost '" + name + "'", ROUTE + Api.parts(name), body);
        } else {
            store("vhost '" + name + "'", ROUTE + Api.parts(name), body);
        }
    }

    @Command(name = "delete", aliases = "remove", description = "Delete a vhost with everything in it.")
    void delete(@Parameters(paramLabel = "NAME") String name, @Mixin Consent consent) {
        confirm(consent, () -> "Delete vhost '" + name + "' with all its queues, topics and Redis keys?");
        delete("vhost '" + name + "'", ROUTE + Api.parts(name));
    }
}
