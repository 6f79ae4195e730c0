package dev.braidmq.cli.remote.broker;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.BacklogColumns;
import dev.braidmq.cli.api.ListingCommand;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.CommandFailure;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Shell;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "connections",
        aliases = "connection",
        description = "The clients of every protocol; list them, or close one.")
public final class ConnectionCommand extends ListingCommand {
    private static final String ROUTE = "/api/connections";

    public ConnectionCommand(Shell shell) {
        super(shell, "connections");
    }

    @Override
    protected String route() {
        return chosenVhost() == null ? ROUTE : path("/api/vhosts") + "/connections";
    }

    @Override
    protected List<Column> columns() {
        return List.of(
                Column.VHOST,
                Column.of("CLIENT", "name", false, ConnectionCommand::clientOf),
                Column.of(
                        "PROTOCOL",
                        "protocol",
                        false,
                        protocol -> protocol.asText().split(" ", 2)[0]),
                Column.text("USER", "user"),
                Column.of(
                        "AGE",
                        "connected_at",
                        true,
                        since -> Formats.duration(Math.max(0, System.currentTimeMillis() - since.asLong()))),
                BacklogColumns.CONSUMERS,
                Column.number("UNACKED", "messages_unacknowledged"),
                Column.rate("IN/s", "message_stats.publish_details.rate"),
                Column.rate("OUT/s", "message_stats.deliver_get_details.rate"),
                Column.notes(row -> Stream.of(
                        row.path("user_provided_name").asText(), row.path("ssl").asBoolean() ? "TLS" : "")));
    }

    /** Returns the client's half of a connection's name. */
    static String clientOf(JsonNode name) {
        return name.asText().split(" -> ", 2)[0];
    }

    @Command(name = "close", description = "Send a client away. What it holds unacknowledged is delivered again.")
    void close(
            @Parameters(paramLabel = "CLIENT", description = "Its address and port, as they are listed.")
                    String client) {
        List<String> names = new ArrayList<>();
        api().each(
                        Api.with(route(), "name", client),
                        Long.MAX_VALUE,
                        row -> clientOf(row.path("name")).equals(client),
                        row -> names.add(row.path("name").asText()));
        if (names.isEmpty()) {
            throw new CommandFailure("there is no connection from " + client + "; see braid connections");
        }
        names.stream().distinct().forEach(name -> api().send("DELETE", ROUTE + Api.parts(name), null));
        reportDone("Closed the connection from " + client + ".");
    }
}
