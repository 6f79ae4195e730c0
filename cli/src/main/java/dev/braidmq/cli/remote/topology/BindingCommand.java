package dev.braidmq.cli.remote.topology;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.cli.api.Address;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.ListingCommand;
import dev.braidmq.cli.api.Parsers;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.CommandFailure;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Shell;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "binding",
        aliases = "bindings",
        description = "Bindings from exchanges to queues, topics and other exchanges.")
public final class BindingCommand extends ListingCommand {
    public BindingCommand(Shell shell) {
        super(shell, "bindings");
    }

    /** What names one binding. */
    @SuppressWarnings("NullAway.Init") // Picocli sets the fields.
    static final class Ends {
        @Parameters(index = "0", paramLabel = "EXCHANGE")
        String source;

        @Parameters(
                index = "1",
                paramLabel = "DESTINATION",
                converter = Address.Converter.class,
                description = "queue:NAME, topic:NAME or exchange:NAME.")
        Address destination;

        @Parameters(index = "2..*", paramLabel = "ARGUMENT=VALUE", description = "For a headers exchange.")
        Map<String, String> arguments = new LinkedHashMap<>();

        @Option(names = "--key", paramLabel = "KEY", description = "The binding key, such as orders.#.")
        String key = "";

        String describe() {
            return "the binding from '" + source() + "' to " + destination
                    + (key.isEmpty() ? "" : " with key '" + key + "'");
        }

        String source() {
            return source.replaceFirst("^exchange:", "");
        }
    }

    /** Every queue is bound to the default exchange, so that goes without saying. */
    static boolean isExplicit(JsonNode binding) {
        return !binding.path("source").asText().isEmpty();
    }

    @Override
    protected String route() {
        return everywhere("/api/bindings");
    }

    @Override
    protected boolean shows(JsonNode row) {
        return isExplicit(row);
    }

    @Override
    protected List<Column> columns() {
        return List.of(
                Column.VHOST,
                Column.text("EXCHANGE", "source"),
                new Column(
                        "DESTINATION",
                        "destination",
                        false,
                        null,
                        row -> row.path("destination_kind").asText() + ":"
                                + row.path("destination").asText()),
                Column.text("KEY", "routing_key"),
                Column.pairs("ARGUMENTS", "arguments"));
    }

    @Command(name = "create", aliases = "add", description = "Bind a queue, a topic or an exchange.")
    void create(@Mixin Ends ends) {
        api().post(
                        between(ends),
                        Api.object().put("routing_key", ends.key).set("arguments", Parsers.table(ends.arguments)));
        reportDone("Created " + ends.describe() + ".");
    }

    @Command(name = "delete", aliases = "remove", description = "Remove a binding.")
    void delete(@Mixin Ends ends) {
        String arguments = Formats.pairs(Parsers.table(new TreeMap<>(ends.arguments)));
        JsonNode binding = api().get(between(ends))
                .valueStream()
                .filter(row -> row.path("routing_key").asText().equals(ends.key)
                        && Formats.pairs(row.path("arguments")).equals(arguments))
                .findFirst()
                .orElseThrow(() -> new CommandFailure("cannot find " + ends.describe()
                        + "; give its key and arguments as braid bindings lists them"));
        delete(
                ends.describe(),
                between(ends) + Api.parts(binding.path("properties_key").asText()));
    }

    private String between(Ends ends) {
        String kind = ends.destination.kind();
        if (!List.of("queue", "topic", "exchange").contains(kind)) {
            throw mistake("a binding leads to a queue, a topic or an exchange; for " + ends.destination
                    + " use braid link add");
        } else if (kind.equals("queue")) {
            // RabbitMQ's route would take a topic for a queue, and this one refuses it.
            api().get(ends.destination.route(this, "", kind));
        }
        return path(
                "/api/bindings",
                "e",
                ends.source(),
                kind.substring(0, 1),
                ends.destination.names().get(0));
    }
}
