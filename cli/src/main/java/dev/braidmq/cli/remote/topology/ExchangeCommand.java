package dev.braidmq.cli.remote.topology;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.ListingCommand;
import dev.braidmq.cli.api.Parsers;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Shell;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "exchange", aliases = "exchanges", description = "AMQP exchanges.")
public final class ExchangeCommand extends ListingCommand {
    private static final String ROUTE = "/api/exchanges";

    public ExchangeCommand(Shell shell) {
        super(shell, "exchanges");
    }

    @Override
    protected String route() {
        return everywhere(ROUTE);
    }

    @Override
    protected List<Column> columns() {
        return List.of(
                Column.VHOST,
                Column.of("NAME", "name", false, name -> name.asText().isEmpty() ? "amq.default" : name.asText()),
                Column.text("TYPE", "type"),
                Column.number("BINDINGS", "bindings"),
                Column.number("PUBLISHED", "message_stats.publish_in"),
                Column.number("ROUTED", "message_stats.publish_out"),
                Column.number("DELAYED", "messages_delayed").unless("0"),
                Column.rate("IN/s", "message_stats.publish_in_details.rate"),
                Column.notes(row -> Stream.of(
                        Column.noteIf(row, "internal"),
                        Column.noteIf(row, "auto_delete"),
                        Formats.pairs(row.path("arguments")),
                        Column.policyNote(row))));
    }

    @Command(name = "create", aliases = "add", description = "Create a durable exchange.")
    void create(
            @Parameters(index = "0", paramLabel = "NAME") String name,
            @Parameters(index = "1..*", paramLabel = "ARGUMENT=VALUE", description = "Such as alternate-exchange=NAME.")
                    @Nullable
                    Map<String, String> arguments,
            @Option(
                            names = "--type",
                            paramLabel = "TYPE",
                            defaultValue = "direct",
                            description =
                                    "direct (the default), topic, fanout, headers, x-consistent-hash or x-delayed-message.")
                    String type,
            @Option(names = "--internal", description = "Only other exchanges may send to it.") boolean internal) {
        ObjectNode body = Api.object().put("type", type).put("internal", internal);
        create(
                "exchange '" + name + "'",
                path(ROUTE, name),
                body.set("arguments", Parsers.table(Objects.requireNonNullElse(arguments, Map.of()))));
    }

    @Command(name = "delete", aliases = "remove", description = "Delete an exchange with its bindings.")
    void delete(@Parameters(paramLabel = "NAME") String name) {
        delete("exchange '" + name + "'", path(ROUTE, name));
    }
}
