package dev.braidmq.cli.remote;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "vhost", aliases = "vhosts", description = "Vhosts, which keep applications apart.")
final class VhostCommand extends Listing {
    private static final String ROUTE = "/api/vhosts";

    VhostCommand(Shell shell) {
        super(shell, "vhosts that this user may see");
    }

    @Override
    String route() {
        return ROUTE;
    }

    @Override
    List<Column> columns() {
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
