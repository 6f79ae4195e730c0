package dev.braidmq.cli.remote.access;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.ListingCommand;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.Shell;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
                Column.pairs("LIMITS", "limits"),
                Column.of(
                                "TAGS",
                                "tags",
                                false,
                                tags -> tags.valueStream().map(JsonNode::asText).collect(Collectors.joining(",")))
                        .unless(""),
                Column.text("DESCRIPTION", "description").unless(""),
                Column.notes(row -> Stream.of(
                        row.path("protected_from_deletion").asBoolean() ? "protected" : "",
                        row.path("tracing").asBoolean() ? "tracing" : "")));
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
                    String type,
            @Option(names = "--protected", negatable = true, description = "Whether deleting it is refused.") @Nullable
                    Boolean isProtected,
            @Option(
                            names = "--tracing",
                            negatable = true,
                            description = "Whether AMQP messages are copied to amq.rabbitmq.trace, until a restart.")
                    @Nullable
                    Boolean traces) {
        ObjectNode body = Api.object()
                .put("description", description)
                .put("tags", tags)
                .put("default_queue_type", type)
                .put("protected_from_deletion", isProtected)
                .put("tracing", traces);
        String path = Api.OWN + "/vhosts" + Api.parts(name);
        if (description == null && tags == null && type == null && isProtected == null && traces == null) {
            create("vhost '" + name + "'", path, body);
        } else {
            store("vhost '" + name + "'", path, body);
        }
    }

    @Command(
            name = "limit",
            description = {
                "Set max-connections or max-queues, or lift one with none.",
                "What is open or there already stays."
            },
            footer = {"", "Example: braid vhost limit shop max-connections=100 max-queues=none"})
    void limit(
            @Parameters(index = "0", paramLabel = "NAME") String name,
            @Parameters(index = "1..*", arity = "1..*", paramLabel = "LIMIT=N") Map<String, String> limits) {
        LimitSetting.apply(
                this,
                "vhost '" + name + "'",
                "/api/vhost-limits" + Api.parts(name),
                List.of("max-connections", "max-queues"),
                limits);
    }

    @Command(
            name = "delete",
            aliases = "remove",
            description = "Delete a vhost with everything in it, unless it is protected.")
    void delete(@Parameters(paramLabel = "NAME") String name, @Mixin Consent consent) {
        confirm(consent, () -> "Delete vhost '" + name + "' with all its queues, topics and Redis keys?");
        delete("vhost '" + name + "'", ROUTE + Api.parts(name));
    }
}
