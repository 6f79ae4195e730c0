package dev.braidmq.cli.remote.access;

import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.ListingCommand;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.Shell;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "topic-permission",
        aliases = "topic-permissions",
        description = "The routing keys that a user may use on a topic exchange.")
public final class TopicPermissionCommand extends ListingCommand {
    private static final String ROUTE = "/api/topic-permissions";

    public TopicPermissionCommand(Shell shell) {
        super(shell, "topic permissions");
    }

    @Override
    protected String route() {
        return chosenVhost() == null ? ROUTE : path("/api/vhosts") + "/topic-permissions";
    }

    @Override
    protected List<Column> columns() {
        return List.of(
                Column.text("VHOST", "vhost"),
                Column.text("USER", "user"),
                Column.text("EXCHANGE", "exchange"),
                PermissionCommand.pattern("write"),
                PermissionCommand.pattern("read"));
    }

    @Command(
            name = "set",
            aliases = {"create", "add"},
            description = {
                "Restrict a user to some routing keys on a topic exchange.",
                "Each pattern is searched for in a key, and may have {username} and {vhost}. One that is left out allows only the empty key."
            })
    void set(
            @Parameters(index = "0", paramLabel = "USER") String user,
            @Parameters(index = "1", paramLabel = "EXCHANGE") String exchange,
            @Option(names = "--write", paramLabel = "PATTERN", description = "What they may publish with.") @Nullable
                    String write,
            @Option(names = "--read", paramLabel = "PATTERN", description = "What they may bind with.") @Nullable
                    String read) {
        if (write == null && read == null) {
            throw mistake("give --write, --read or both");
        }
        store(
                describe(user, exchange),
                path(ROUTE, user),
                Api.object()
                        .put("exchange", exchange)
                        .put("write", Objects.requireNonNullElse(write, ""))
                        .put("read", Objects.requireNonNullElse(read, "")));
    }

    @Command(name = "delete", aliases = "remove", description = "Let a user use any routing key on an exchange again.")
    void revoke(
            @Parameters(index = "0", paramLabel = "USER") String user,
            @Parameters(index = "1", paramLabel = "EXCHANGE") String exchange) {
        delete(describe(user, exchange), path(ROUTE, user, exchange));
    }

    private String describe(String user, String exchange) {
        return "the topic permission of '" + user + "' for exchange '" + exchange + "' in vhost '" + vhost() + "'";
    }
}
