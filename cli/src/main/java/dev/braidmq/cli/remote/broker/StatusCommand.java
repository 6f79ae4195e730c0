package dev.braidmq.cli.remote.broker;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.broker.protocol.ProtocolDescriptor;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.BacklogColumns;
import dev.braidmq.cli.api.RemoteCommand;
import dev.braidmq.cli.remote.messages.UndeliverableCommand;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.CommandFailure;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Shell;
import dev.braidmq.cli.terminal.Table;
import dev.braidmq.server.Server;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(
        name = "status",
        description = {
            "Show health, rates, the largest backlogs and what holds the disk space.",
            "It fails if the broker has a problem."
        })
public final class StatusCommand extends RemoteCommand {
    public StatusCommand(Shell shell) {
        super(shell);
    }

    @Override
    protected void run() {
        JsonNode status = api().get(Api.OWN + "/status");
        ((ObjectNode) status).set("space", api().get(Api.OWN + "/space"));
        if (json) {
            print(status);
        } else {
            show(status);
        }
        if (!status.path("healthy").asBoolean()) {
            throw new CommandFailure(
                    status.path("problems").valueStream().map(JsonNode::asText).collect(Collectors.joining("; ")));
        }
    }

    private void show(JsonNode status) {
        JsonNode disk = status.path("disk");
        JsonNode budget = status.path("memory").path("budget");
        long scheduled = status.at("/messages/scheduled").asLong();
        say("Braid " + status.path("version").asText() + " at " + api().url() + " is "
                + (status.path("healthy").asBoolean() ? "healthy" : "UNHEALTHY") + ", up "
                + Formats.duration(status.path("uptime_ms").asLong()));
        say("");
        Table.printFacts(
                out(),
                "Holds",
                Stream.of("vhost", "queue", "topic", "group", "list", "consumer")
                        .map(kind ->
                                Formats.count(status.at("/counts/" + kind + "s").asLong(), kind))
                        .collect(Collectors.joining(", ")),
                "Backlog",
                BacklogColumns.describe(status.path("messages"))
                        + (scheduled == 0 ? "" : ", " + Formats.number(scheduled) + " scheduled"),
                "Disk",
                size(disk, "used_bytes") + " used, " + size(disk, "free_bytes") + " free; "
                        + String.format(
                                Locale.ROOT,
                                "a sync takes %.2f ms",
                                disk.path("mean_sync_ms").asDouble()),
                "Files",
                SpaceReport.files(status.path("space")),
                "Data",
                SpaceReport.kinds(status.path("space")),
                "Heap",
                size(status.path("memory"), "heap_used_bytes") + " of " + size(status.path("memory"), "heap_max_bytes"),
                "Memory budget",
                size(budget, "used_bytes") + " of " + size(budget, "limit_bytes") + ", mostly "
                        + budget.path("largest").asText());
        Table.print(
                out(),
                ports(status),
                Column.text("PROTOCOL", "name"),
                Column.text("ADDRESS", "address"),
                Column.number("CONNECTIONS", "connections"),
                Column.number("PUBLISHED", "published.total"),
                Column.number("DELIVERED", "delivered.total"),
                BacklogColumns.IN,
                BacklogColumns.OUT);
        Table.print(
                out(),
                status.path("largest_backlogs"),
                Column.VHOST,
                Column.text("LARGEST BACKLOGS", "address"),
                Column.number("MESSAGES", "backlog"),
                BacklogColumns.OLDEST,
                BacklogColumns.CONSUMERS,
                BacklogColumns.IN,
                BacklogColumns.OUT,
                Column.notes(row -> Stream.of(BacklogColumns.outlook(row))));
        Table.print(
                out(),
                status.path("largest_redis_backlogs"),
                Column.VHOST,
                Column.text("LARGEST IN REDIS", "name"),
                Column.text("TYPE", "type"),
                Column.number("DB", "db"),
                Column.number("READY", "ready"),
                Column.number("UNACKED", "unacknowledged"),
                Column.number("SCHEDULED", "scheduled"));
        Table.print(out(), status.at("/space/largest"), SpaceReport.COLUMNS.toArray(Column[]::new));
        Table.print(out(), status.path("undeliverable"), UndeliverableCommand.COLUMNS.toArray(Column[]::new));
        Table.print(
                out(),
                status.path("waiting_dead_letters"),
                Column.VHOST,
                Column.text("DEAD LETTERS WAIT AT", "queue"),
                Column.number("MESSAGES", "messages"),
                Column.text("WHY", "obstacle"),
                Column.notes(row -> Stream.of(Column.noteIf(row, "deleted"))));
        showAbandoned(status);
    }

    private void showAbandoned(JsonNode status) {
        long count = status.at("/counts/abandoned_groups").asLong();
        if (count == 0) {
            return;
        }
        say("");
        say("Needs attention: topics keep messages for " + Formats.count(count, "abandoned group") + ".");
        say("Start the consumers, or free the space with: braid groups delete TOPIC NAME");
        Table.print(
                out(),
                status.path("abandoned_groups"),
                Column.VHOST,
                Column.text("TOPIC", "topic"),
                Column.text("NAME", "name"),
                Column.text("KIND", "kind"),
                Column.number("MESSAGES", "backlog"),
                Column.duration("AWAY", "away_ms"));
    }

    /** Gives each protocol a row if it has a port or has had a client. */
    private static Collection<JsonNode> ports(JsonNode status) {
        Map<String, JsonNode> rows = new LinkedHashMap<>();
        status.path("listeners").forEachEntry((name, address) -> {
            if (!isSidePort(name)) {
                rows.put(name, Api.object().put("name", name).set("address", address));
            }
        });
        for (JsonNode protocol : status.path("protocols")) {
            ((ObjectNode) rows.computeIfAbsent(protocol.path("name").asText(), name -> atSharedPort(name, status)))
                    .setAll((ObjectNode) protocol);
        }
        return rows.values();
    }

    /** Starts the row of a protocol that has no listener, with the address of the one that it shares, if any. */
    private static ObjectNode atSharedPort(String name, JsonNode status) {
        ObjectNode row = Api.object();
        Server.PROTOCOLS
                .named(name)
                .flatMap(ProtocolDescriptor::sharedPorts)
                .map(shared -> status.path("listeners").get(shared.owner()))
                .ifPresent(address -> row.set("address", address));
        return row;
    }

    /** Whether a listener is a further one of some protocol, such as its port for TLS. */
    private static boolean isSidePort(String name) {
        return Server.PROTOCOLS.named(name).isEmpty()
                && Server.PROTOCOLS.listeners().stream()
                        .anyMatch(listener -> listener.name().equals(name));
    }

    private static String size(JsonNode object, String field) {
        return Formats.size(object.path(field).asLong());
    }
}
