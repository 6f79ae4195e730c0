package dev.braidmq.cli.remote.access;

import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.ListingCommand;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.Shell;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "permission",
        aliases = "permissions",
        description = "What each user may configure, write and read in each vhost.")
public final class PermissionCommand extends ListingCommand {
    private static final String ROUTE = "/api/permissions";

    public PermissionCommand(Shell shell) {
        super(shell, "permissions");
    }

    @Override
    protected String route() {
        return chosenVhost() == null ? ROUTE : path("/api/vhosts") + "/permissions";
    }

    @Override
    protected List<Column> columns() {
        return List.of(
                Column.text("VHOST", "vhost"),
                Column.text("USER", "user"),
                pattern("configure"),
                pattern("write"),
                pattern("read"));
    }

    @Command(
            name = "set",
            aliases = {"create", "add"},
            description = {
                "Give a user rights in a vhost, in place of those that they have.",
                "Each is a regular expression, searched for in names. One that is left out grants nothing."
            })
    void set(
            @Parameters(paramLabel = "USER") String user,
            @Option(names = "--configure", paramLabel = "PATTERN", description = "What they may create and delete.")
                    @Nullable
                    String configure,
            @Option(names = "--write", paramLabel = "PATTERN", description = "What they may publish to.") @Nullable
                    String write,
            @Option(names = "--read", paramLabel = "PATTERN", description = "What they may consume.") @Nullable
                    String read,
            @Option(names = "--all", description = "Grant everything where no pattern is given.") boolean all) {
        if (!all && configure == null && write == null && read == null) {
            throw mistake("give --all, or some of --configure, --write and --read");
        }
        String otherwise = all ? ".*" : "";
        store(
                describe(user),
                path(ROUTE, user),
                Api.object()
                        .put("configure", Objects.requireNonNullElse(configure, otherwise))
                        .put("write", Objects.requireNonNullElse(write, otherwise))
                        .put("read", Objects.requireNonNullElse(read, otherwise)));
    }

    @Command(name = "delete", aliases = "remove", description = "Shut a user out of a vhost.")
    void delete(@Parameters(paramLabel = "USER") String user) {
        delete(describe(user), path(ROUTE, user));
    }

    private String describe(String user) {
        return "the permissions of '" + user + "' in vhost '" + vhost() + "'";
    }

    static Column pattern(String right) {
        return Column.of(
                right.toUpperCase(Locale.ROOT),
                right,
                false,
                pattern -> pattern.asText().isEmpty() ? "-" : pattern.asText());
    }
}
