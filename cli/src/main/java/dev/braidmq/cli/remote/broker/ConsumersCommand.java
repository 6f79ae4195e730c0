package dev.braidmq.cli.remote.broker;

import dev.braidmq.cli.api.ListingCommand;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Shell;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(name = "consumers", description = "AMQP and NSQ consumers, with what each holds.")
public final class ConsumersCommand extends ListingCommand {
    public ConsumersCommand(Shell shell) {
        super(shell, "consumers");
    }

    @Override
    protected String route() {
        return everywhere("/api/consumers");
    }

    @Override
    protected List<Column> columns() {
        return List.of(
                Column.text("VHOST", "queue.vhost").unless("/"),
                Column.text("READS", "queue.name"),
                Column.text("CHANNEL", "group").unless(""),
                Column.of("CLIENT", "channel_details.connection_name", false, ConnectionCommand::clientOf),
                Column.text("USER", "channel_details.user"),
                Column.number("UNACKED", "messages_unacknowledged"),
                Column.of(
                        "PREFETCH",
                        "prefetch_count",
                        true,
                        count -> count.asInt() == 0 ? "-" : Formats.number(count.asInt())),
                Column.notes(row -> Stream.of(
                        row.path("active").asBoolean() ? "" : "waiting",
                        row.path("consumer_tag").asText())));
    }
}
