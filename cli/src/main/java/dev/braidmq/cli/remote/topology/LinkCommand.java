package dev.braidmq.cli.remote.topology;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.cli.api.Address;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.ListingCommand;
import dev.braidmq.cli.api.Parsers;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Shell;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "link",
        aliases = "links",
        description = "Links, which carry messages between exchanges, queues, topics and lists.")
public final class LinkCommand extends ListingCommand {
    private static final String ROUTE = Api.OWN + "/links";

    /** The end of a list that holds its oldest item. */
    enum End {
        LEFT,
        RIGHT
    }

    public LinkCommand(Shell shell) {
        super(shell, "links");
    }

    @Override
    protected String route() {
        return everywhere(ROUTE);
    }

    @Override
    protected List<Column> columns() {
        return List.of(
                Column.VHOST,
                Column.number("ID", "id"),
                Column.text("SOURCE", "source"),
                Column.text("DESTINATION", "destination"),
                Column.text("KEY", "key").unless(""),
                Column.text("AS", "as").unless(""),
                Column.number("WAITING", "waiting"),
                Column.number("CARRIED", "carried.total"),
                Column.number("UNROUTED", "unrouted").unless("0"),
                Column.rate("OUT/s", "carried.rate"),
                Column.notes(row ->
                        Stream.of(usesOldEndRight(row) ? "old end right" : "", Formats.text(row.path("problem")))));
    }

    /** A job library has chosen its own ends, so with jobs the end is only worth a note for a source. */
    private static boolean usesOldEndRight(JsonNode link) {
        return link.path("old_end").asText().equals("right")
                && (!link.path("as").asText().contains(":")
                        || link.path("source").asText().startsWith("list"));
    }

    @Command(
            name = "add",
            aliases = "create",
            description = {
                "Link a source to a destination, making a queue or topic that is missing.",
                "It copies from an exchange or a topic, and moves from a queue or a list."
            },
            footer = {
                "",
                "Examples:",
                "  braid link add exchange:events list:jobs --key 'order.#'",
                "  braid link add queue:mail list:bull:mail:wait --as bullmq:send",
                "  braid link add queue:mail list:queue:default --as sidekiq:MailJob",
                "  braid link add queue:mail list:celery --as celery:tasks.send"
            })
    void add(
            @Parameters(
                            index = "0",
                            paramLabel = "SOURCE",
                            converter = Address.Converter.class,
                            description = "exchange:NAME, queue:NAME, topic:NAME or list:NAME.")
                    Address source,
            @Parameters(
                            index = "1",
                            paramLabel = "DESTINATION",
                            converter = Address.Converter.class,
                            description = "Likewise.")
                    Address destination,
            @Option(
                            names = "--key",
                            paramLabel = "KEY",
                            description = "From an exchange, the binding key. Otherwise the messages' new routing key.")
                    @Nullable
                    String key,
            @Option(
                            names = "--old-end",
                            paramLabel = "left|right",
                            defaultValue = "left",
                            description =
                                    "The end of a list with the oldest item: left (the default) for RPUSH and LPOP, right for LPUSH and RPOP.")
                    End oldEnd,
            @Option(
                            names = "--as",
                            paramLabel = "FORMAT",
                            description =
                                    "Deliver to a list as jobs: bullmq:NAME, sidekiq:CLASS or celery:TASK. With item, carry bare bodies even to or from a list that is named as BullMQ's or RQ's are.")
                    @Nullable
                    String format) {
        JsonNode link = api().post(
                        path(ROUTE),
                        Api.object()
                                .put("source", source.written())
                                .put("destination", destination.written())
                                .put("key", key)
                                .put("as", format)
                                .put("old_end", oldEnd.name().toLowerCase(Locale.ROOT)));
        report(
                link,
                "Link " + link.path("id").asText() + " carries messages from " + source + " to " + destination
                        + (format == null ? "" : " as " + format) + ".");
    }

    @Command(
            name = "remove",
            aliases = "delete",
            description = "Remove a link. Copies that it has not carried yet are dropped.")
    void remove(
            @Parameters(paramLabel = "ID", converter = Parsers.Count.class, description = "As braid links lists it.")
                    long id) {
        JsonNode outcome = api().send("DELETE", path(ROUTE, Long.toString(id)), null);
        long dropped = outcome.path("dropped").asLong();
        report(
                outcome,
                "Removed link " + id
                        + (dropped == 0
                                ? "."
                                : ", with " + Formats.count(dropped, "message") + " that it had not carried."));
    }
}
