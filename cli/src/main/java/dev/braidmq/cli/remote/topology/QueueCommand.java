package dev.braidmq.cli.remote.topology;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.BacklogColumns;
import dev.braidmq.cli.api.KeyBacklog;
import dev.braidmq.cli.api.ListingCommand;
import dev.braidmq.cli.api.Parsers;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Shell;
import dev.braidmq.cli.terminal.Table;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "queue", aliases = "queues", description = "Queues, with their backlogs and rates.")
public final class QueueCommand extends ListingCommand {
    public QueueCommand(Shell shell) {
        super(shell, "queues");
    }

    @Override
    protected String route() {
        return everywhere(Api.OWN + "/queues");
    }

    @Override
    protected List<Column> columns() {
        return List.of(
                Column.VHOST,
                Column.text("NAME", "name"),
                Column.text("TYPE", "type").unless("classic"),
                Column.number("READY", "ready"),
                Column.number("UNACKED", "unacknowledged"),
                Column.size("SIZE", "bytes"),
                BacklogColumns.OLDEST,
                BacklogColumns.CONSUMERS,
                BacklogColumns.IN,
                BacklogColumns.OUT,
                Column.notes(row -> Stream.of(
                        BacklogColumns.outlook(row), Column.noteIf(row, "exclusive"), Column.policyNote(row))));
    }

    @Command(name = "show", description = "Show one queue, with its settings, keys and bindings.")
    void show(@Parameters(paramLabel = "NAME") String name) {
        String path = path(Api.OWN + "/queues", name);
        JsonNode queue = KeyBacklog.addTo(api().get(path), api(), path);
        if (json) {
            print(queue);
            return;
        }
        Table.printFacts(
                out(),
                "Queue",
                name + " (" + queue.path("type").asText()
                        + (queue.path("durable").asBoolean() ? ", durable)" : ", transient)"),
                "Messages",
                BacklogColumns.describe(queue),
                "Size",
                Formats.size(queue.path("bytes").asLong()),
                "Oldest",
                BacklogColumns.oldest(queue),
                "Blocked key",
                KeyBacklog.blocked(queue),
                "Consumers",
                queue.path("consumers").asText(),
                "Published",
                BacklogColumns.flow(queue, "published"),
                "Duplicates",
                BacklogColumns.duplicates(queue),
                "Delivered",
                BacklogColumns.flow(queue, "delivered"),
                "Redelivered",
                BacklogColumns.flow(queue, "redelivered"),
                "Acknowledged",
                BacklogColumns.flow(queue, "acknowledged"),
                "Arguments",
                Formats.pairs(queue.path("arguments")),
                "No effect",
                queue.path("ignored_arguments")
                        .valueStream()
                        .map(JsonNode::asText)
                        .collect(Collectors.joining(", ")),
                "Policy",
                BacklogColumns.policy(queue),
                "In force",
                Formats.pairs(queue.path("rules")));
        KeyBacklog.print(out(), queue);
        Table.print(
                out(),
                api().get(path("/api/queues", name) + "/bindings")
                        .valueStream()
                        .filter(BindingCommand::isExplicit)
                        .toList(),
                Column.text("BOUND TO", "source"),
                Column.text("KEY", "routing_key"),
                Column.pairs("ARGUMENTS", "arguments"));
    }

    @Command(
            name = "create",
            aliases = "add",
            description = "Create a durable queue.",
            footer = {
                "",
                "Settings: " + Parsers.SETTINGS + ", max-priority=9, single-active-consumer=true.",
                Parsers.KEYS,
                "A policy can change most of them later; a queue's own are fixed."
            })
    void create(
            @Parameters(index = "0", paramLabel = "NAME") String name,
            @Parameters(index = "1..*", paramLabel = "SETTING=VALUE") @Nullable Map<String, String> settings,
            @Option(names = "--quorum", description = "Make it a quorum queue, which counts deliveries.")
                    boolean quorum,
            @Option(names = "--classic", description = "Make it a classic queue, whatever the vhost's default is.")
                    boolean classic) {
        if (quorum && classic) {
            throw mistake("give --quorum or --classic, not both");
        }
        ObjectNode body = Api.object().put("type", quorum ? "quorum" : classic ? "classic" : null);
        body.set("arguments", Parsers.settings(Objects.requireNonNullElse(settings, Map.of()), "x-"));
        create("queue '" + name + "'", path("/api/queues", name), body);
    }

    @Command(name = "delete", aliases = "remove", description = "Delete a queue with its messages.")
    void delete(
            @Parameters(paramLabel = "NAME") String name,
            @Option(names = "--if-empty", description = "Refuse if it has ready messages.") boolean ifEmpty,
            @Option(names = "--if-unused", description = "Refuse if it has consumers.") boolean ifUnused,
            @Mixin Consent consent) {
        long backlog =
                api().get(path(Api.OWN + "/queues", name)).path("backlog").asLong();
        if (backlog > 0 && !ifEmpty) {
            confirm(consent, () -> "Delete queue '" + name + "' with its " + Formats.count(backlog, "message") + "?");
        }
        delete(
                "queue '" + name + "'",
                path(Api.OWN + "/queues", name) + "?if-empty=" + ifEmpty + "&if-unused=" + ifUnused);
    }
}
