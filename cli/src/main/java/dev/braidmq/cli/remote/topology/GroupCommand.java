package dev.braidmq.cli.remote.topology;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.BacklogColumns;
import dev.braidmq.cli.api.KeyBacklog;
import dev.braidmq.cli.api.ListingCommand;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.CommandFailure;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Shell;
import dev.braidmq.cli.terminal.Table;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "groups",
        aliases = {"group", "channels", "channel"},
        description = "The lag of every NSQ channel and RocketMQ consumer group.")
public final class GroupCommand extends ListingCommand {
    static final List<Column> COLUMNS = List.of(
            Column.VHOST,
            Column.text("TOPIC", "topic"),
            Column.text("NAME", "name"),
            Column.text("KIND", "kind"),
            Column.of("MODE", "mode", false, mode -> mode.asText().equals("pop") ? "pop" : "")
                    .unless(""),
            Column.number("LAG", "backlog"),
            Column.number("UNACKED", "unacknowledged"),
            Column.number("DELAYED", "delayed").unless("0"),
            Column.number("LOST", "lost").unless("0"),
            BacklogColumns.OLDEST,
            BacklogColumns.CONSUMERS,
            BacklogColumns.IN,
            BacklogColumns.OUT,
            Column.notes(row -> Stream.of(
                    BacklogColumns.outlook(row), row.hasNonNull("warning") ? "members subscribe differently" : "")));

    private static final String ROUTE = Api.OWN + "/groups";

    public GroupCommand(Shell shell) {
        super(shell, "channels or consumer groups");
    }

    @Override
    protected String route() {
        return everywhere(ROUTE);
    }

    @Override
    protected List<Column> columns() {
        return COLUMNS;
    }

    /** A group has a topic for its retries from the start, which is worth a line only while something waits there. */
    @Override
    protected boolean shows(JsonNode row) {
        return json
                || !row.path("topic").asText().startsWith("%RETRY%")
                || row.path("backlog").asLong() + row.path("delayed").asLong() > 0;
    }

    @Command(name = "show", description = "Show one, with its lag in each partition.")
    void show(
            @Parameters(index = "0", paramLabel = "TOPIC") String topic,
            @Parameters(index = "1", paramLabel = "NAME") String name) {
        named(topic, name).stream()
                .map(row -> KeyBacklog.addTo(row, api(), path(Api.OWN + "/channels", topic, name)))
                .forEach(json ? this::print : this::show);
    }

    @Command(
            name = "create",
            aliases = "add",
            description = "Create an NSQ channel, which keeps messages before its consumers come.")
    void create(
            @Parameters(index = "0", paramLabel = "TOPIC") String topic,
            @Parameters(index = "1", paramLabel = "NAME") String name) {
        create(
                "channel '" + name + "' of topic '" + topic + "'",
                path(Api.OWN + "/channels", topic, name),
                Api.object());
    }

    @Command(
            name = "mode",
            description = {
                "Say how a RocketMQ group reads a topic.",
                "It is for the consumers that leave that to the broker. With pop, any number share each partition."
            })
    void mode(
            @Parameters(index = "0", paramLabel = "TOPIC") String topic,
            @Parameters(index = "1", paramLabel = "NAME") String name,
            @Parameters(index = "2", paramLabel = "pull|pop") String mode) {
        api().post(path(ROUTE, topic, name) + "/mode", Api.object().put("mode", mode));
        reportDone("Group '" + name + "' is to " + mode + " topic '" + topic + "'.");
    }

    @Command(
            name = "delete",
            aliases = "remove",
            description = {
                "Delete an NSQ channel, or a RocketMQ group's offsets in a topic.",
                "The topic then keeps nothing for it."
            })
    void delete(
            @Parameters(index = "0", paramLabel = "TOPIC") String topic,
            @Parameters(index = "1", paramLabel = "NAME") String name,
            @Option(names = "--kind", paramLabel = "channel|group", description = "Which, if the topic has both.")
                    @Nullable
                    String kind,
            @Option(
                            names = "--all-topics",
                            description = "Delete the whole group, with its other offsets, retries and dead letters.")
                    boolean allTopics,
            @Mixin Consent consent) {
        if (kind != null && !kind.equals("group") && (allTopics || !kind.equals("channel"))) {
            throw mistake(allTopics ? "--all-topics is for groups alone" : "--kind is channel or group");
        }
        JsonNode row = one(topic, name, allTopics ? "group" : kind);
        String found = row.path("kind").asText();
        String what = found + " '" + name + "'" + (allTopics ? "" : " of topic '" + topic + "'");
        String loses = allTopics
                ? "offsets in all topics, its retries and its dead letters"
                : Formats.count(row.path("backlog").asLong(), "unfinished message");
        confirm(consent, () -> "Delete " + what + " with its " + loses + "?");
        delete(
                what,
                allTopics ? path(Api.OWN + "/consumer-groups", name) : path(Api.OWN + "/" + found + "s", topic, name));
    }

    /** Returns the channel and the group that have a name: either, or both. */
    private List<JsonNode> named(String topic, String name) {
        List<JsonNode> named = api().get(path(ROUTE, topic))
                .valueStream()
                .filter(row -> row.path("name").asText().equals(name))
                .toList();
        if (named.isEmpty()) {
            throw new CommandFailure("topic '" + topic + "' has no channel or group '" + name + "'; see braid groups");
        }
        return named;
    }

    private JsonNode one(String topic, String name, @Nullable String kind) {
        List<JsonNode> rows = named(topic, name).stream()
                .filter(row -> kind == null || row.path("kind").asText().equals(kind))
                .toList();
        if (rows.size() != 1) {
            throw new CommandFailure("topic '" + topic + "' has "
                    + (rows.isEmpty()
                            ? "no " + kind + " '" + name + "'; see braid groups"
                            : "both a channel and a group '" + name + "'; pass --kind channel or --kind group"));
        }
        return rows.get(0);
    }

    private static String modeOf(JsonNode group) {
        String mode = group.path("mode").asText("");
        boolean waitsForPop =
                mode.equals("pull") && group.path("assigned_mode").asText().equals("pop");
        return waitsForPop ? "pull, and pop for the members that leave it to the broker" : mode;
    }

    private void show(JsonNode group) {
        Table.printFacts(
                out(),
                "Address",
                group.path("kind").asText() + ":" + group.path("topic").asText() + "/"
                        + group.path("name").asText(),
                "Mode",
                modeOf(group),
                "Lag",
                BacklogColumns.describe(group),
                "Oldest",
                BacklogColumns.oldest(group),
                "Blocked key",
                KeyBacklog.blocked(group),
                "Consumers",
                group.path("consumers").asText(),
                "Delivered",
                BacklogColumns.flow(group, "delivered"),
                "Acknowledged",
                BacklogColumns.flow(group, "acknowledged"),
                "Lost",
                group.path("lost").asLong() == 0
                        ? ""
                        : Formats.count(group.path("lost").asLong(), "unfinished message") + " removed from the topic",
                "In force",
                Formats.pairs(group.path("rules")),
                "Warning",
                Formats.text(group.path("warning")));
        KeyBacklog.print(out(), group);
        Table.print(
                out(),
                group.path("partition_details"),
                Column.number("PARTITION", "partition"),
                Column.number("OFFSET", "offset"),
                Column.number("END", "end_offset"),
                Column.number("LAG", "lag"));
    }
}
