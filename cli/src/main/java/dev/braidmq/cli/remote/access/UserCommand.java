package dev.braidmq.cli.remote.access;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.ListingCommand;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.CommandFailure;
import dev.braidmq.cli.terminal.Shell;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "user", aliases = "users", description = "Users, with their tags.")
public final class UserCommand extends ListingCommand {
    private static final String ROUTE = "/api/users";
    private static final String TAGS =
            "With commas between: administrator, monitoring, policymaker, management, impersonator.";

    public UserCommand(Shell shell) {
        super(shell, "users");
    }

    @Override
    protected String route() {
        return ROUTE + "?columns=name,tags,limits";
    }

    @Override
    protected List<Column> columns() {
        return List.of(
                Column.text("NAME", "name"),
                Column.of(
                        "TAGS",
                        "tags",
                        false,
                        tags -> tags.valueStream().map(JsonNode::asText).collect(Collectors.joining(","))),
                Column.pairs("LIMITS", "limits"));
    }

    @Command(
            name = "create",
            aliases = "add",
            description = {
                "Create a user, who has no permissions yet.",
                "The password is asked for, or read from standard input."
            })
    void create(
            @Parameters(paramLabel = "NAME") String name,
            @Option(names = "--tags", paramLabel = "TAGS", defaultValue = "", description = TAGS) String tags)
            throws IOException {
        if (api().get(Api.with(route(), "name", name)).findValuesAsText("name").contains(name)) {
            throw new CommandFailure("there is a user '" + name + "' already; change them with braid user update");
        }
        ObjectNode body = Api.object().put("tags", tags).put("password", shell.readSecret("Password for " + name));
        store("user '" + name + "'", ROUTE + Api.parts(name), body);
    }

    @Command(
            name = "update",
            description = {"Change a user's tags, password or secret key.", "Whatever is not named stays as it is."})
    void update(
            @Parameters(paramLabel = "NAME") String name,
            @Option(names = "--tags", paramLabel = "TAGS", description = TAGS) @Nullable String tags,
            @Option(names = "--password", description = "Ask for a new password, or read it from standard input.")
                    boolean password,
            @Option(names = "--secret-key", description = "Likewise the key that their RocketMQ clients sign with.")
                    boolean secretKey)
            throws IOException {
        if ((password && secretKey) || (tags == null && !password && !secretKey)) {
            throw mistake("give --tags, or one of --password and --secret-key");
        }
        JsonNode current = api().get(ROUTE + Api.parts(name));
        ObjectNode body = tags == null
                ? Api.object().set("tags", current.path("tags"))
                : Api.object().put("tags", tags);
        if (password || secretKey) {
            body.put(
                    password ? "password" : "secret_key",
                    shell.readSecret((password ? "Password for " : "Secret key for ") + name));
        }
        store("user '" + name + "'", ROUTE + Api.parts(name), body);
    }

    @Command(
            name = "limit",
            description = {
                "Set max-connections or max-channels, or lift one with none.",
                "What is open or there already stays."
            },
            footer = {"", "Example: braid user limit billing max-connections=10 max-channels=200"})
    void limit(
            @Parameters(index = "0", paramLabel = "NAME") String name,
            @Parameters(index = "1..*", arity = "1..*", paramLabel = "LIMIT=N") Map<String, String> limits) {
        LimitSetting.apply(
                this,
                "user '" + name + "'",
                "/api/user-limits" + Api.parts(name),
                List.of("max-connections", "max-channels"),
                limits);
    }

    @Command(name = "delete", aliases = "remove", description = "Delete a user, and close their connections.")
    void delete(@Parameters(paramLabel = "NAME") String name) {
        delete("user '" + name + "'", ROUTE + Api.parts(name));
    }
}
