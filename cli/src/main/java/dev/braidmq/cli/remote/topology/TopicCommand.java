package dev.braidmq.cli.remote.topology;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.BacklogColumns;
import dev.braidmq.cli.api.ListingCommand;
import dev.braidmq.cli.api.Parsers;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Progress;
import dev.braidmq.cli.terminal.Shell;
import dev.braidmq.cli.terminal.Table;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "topic", aliases = "topics", description = "Topics, which NSQ, RocketMQ and AMQP streams share.")
public final class TopicCommand extends ListingCommand {
    private static final String ROUTE = Api.OWN + "/topics";

    public TopicCommand(Shell shell) {
        super(shell, "topics");
    }

    @Override
    protected String route() {
        return everywhere(ROUTE);
    }

    @Override
    protected List<Column> columns() {
        return List.of(
                Column.VHOST,
                Column.text("NAME", "name"),
                Column.number("PARTITIONS", "partitions"),
                Column.number("MESSAGES", "messages"),
                Column.size("SIZE", "bytes"),
                Column.duration("RETENTION", "retention_ms"),
                Column.number("GROUPS", "groups"),
                Column.number("LAG", "max_lag"),
                BacklogColumns.IN,
                Column.notes(row -> Stream.of(Column.noteIf(row, "paused"), Column.policyNote(row))));
    }

    @Command(name = "show", description = "Show one topic, with its partitions, channels and groups.")
    void show(@Parameters(paramLabel = "NAME") String name) {
        JsonNode topic = api().get(path(ROUTE, name));
        if (json) {
            print(topic);
            return;
        }
        Table.printFacts(
                out(),
                "Topic",
                name + (topic.path("paused").asBoolean() ? " (paused)" : ""),
                "Retains",
                Formats.count(topic.path("messages").asLong(), "message") + ", "
                        + Formats.size(topic.path("bytes").asLong()),
                "Oldest",
                BacklogColumns.oldest(topic),
                "Retention",
                topic.hasNonNull("retention_ms")
                        ? Formats.duration(topic.get("retention_ms").asLong())
                        : "no limit by age",
                "Published",
                BacklogColumns.flow(topic, "published"),
                "Duplicates",
                BacklogColumns.duplicates(topic),
                "Delivered",
                BacklogColumns.flow(topic, "delivered"),
                "Policy",
                BacklogColumns.policy(topic),
                "In force",
                Formats.pairs(topic.path("rules")));
        Table.print(
                out(),
                topic.path("partition_details"),
                Column.number("PARTITION", "partition"),
                Column.number("FIRST", "first_offset"),
                Column.number("END", "end_offset"),
                Column.number("MESSAGES", "messages"),
                Column.size("SIZE", "bytes"));
        Table.print(
                out(),
                api().get(path(Api.OWN + "/groups", name)),
                GroupCommand.COLUMNS.stream().skip(2).toArray(Column[]::new));
    }

    @Command(
            name = "create",
            aliases = "add",
            description = "Create a topic.",
            footer = {
                "",
                "Settings, of which all but dedup's are for its channels: " + Parsers.RULES + ".",
                Parsers.KEYS
            })
    void create(
            @Parameters(index = "0", paramLabel = "NAME") String name,
            @Parameters(index = "1..*", paramLabel = "SETTING=VALUE") @Nullable Map<String, String> settings,
            @Option(
                            names = "--partitions",
                            paramLabel = "N",
                            converter = Parsers.Count.class,
                            description = "Default: 1.")
                    @Nullable
                    Long partitions,
            @Option(
                            names = "--max-age",
                            paramLabel = "DURATION",
                            converter = Parsers.Millis.class,
                            description = "Drop older messages, even unfinished ones. Default: no limit.")
                    @Nullable
                    Long maxAgeMillis,
            @Option(
                            names = "--max-size",
                            paramLabel = "SIZE",
                            converter = Parsers.Size.class,
                            description = "Drop the oldest messages beyond this, even unfinished ones.")
                    @Nullable
                    Long maxBytes) {
        ObjectNode body = Api.object()
                .put("partitions", partitions)
                .put("max_age_ms", maxAgeMillis)
                .put("max_bytes", maxBytes);
        body.set("arguments", Parsers.settings(Objects.requireNonNullElse(settings, Map.of()), "x-"));
        create("topic '" + name + "'", path(ROUTE, name), body);
    }

    @Command(name = "delete", aliases = "remove", description = "Delete a topic with its messages and channels.")
    void delete(@Parameters(paramLabel = "NAME") String name, @Mixin Consent consent) {
        confirm(
                consent,
                () -> "Delete topic '" + name + "' with its "
                        + Formats.count(
                                api().get(path(ROUTE, name)).path("messages").asLong(), "message") + "?");
        delete("topic '" + name + "'", path(ROUTE, name));
    }

    @Command(
            name = "spread",
            description = {
                "Widen a topic, and spread a group's backlog over its partitions.",
                "More consumers can then work on it. Messages with the same value of --order-by stay in order."
            })
    void spread(
            @Parameters(paramLabel = "NAME") String name,
            @Option(
                            names = "--group",
                            paramLabel = "NAME",
                            required = true,
                            description = "The consumer group that is behind.")
                    String group,
            @Option(
                            names = "--partitions",
                            paramLabel = "N",
                            required = true,
                            converter = Parsers.Count.class,
                            description = "How many the topic is to have.")
                    long partitions,
            @Option(
                            names = "--order-by",
                            paramLabel = "PROPERTY",
                            description = "What orders the messages: a user property or header, KEYS, TAGS or"
                                    + " routing_key. Default: RocketMQ's sharding key, which each must then have.")
                    @Nullable
                    String orderBy,
            @Option(names = "--unordered", description = "Deal the messages in turn, keeping no order.")
                    boolean unordered)
            throws InterruptedException {
        ObjectNode request = Api.object()
                .put("group", group)
                .put("partitions", partitions)
                .put("order_by", orderBy)
                .put("unordered", unordered);
        JsonNode outcome;
        try (Progress progress = progress()) {
            outcome = progress.during("Spreading", () -> api().post(path(ROUTE, name) + "/spread", request));
        }
        report(
                outcome,
                "Topic '" + name + "' has " + Formats.count(partitions, "partition") + " now; spread "
                        + Formats.count(outcome.path("spread").asLong(), "message") + " of group '" + group + "'.");
    }
}
