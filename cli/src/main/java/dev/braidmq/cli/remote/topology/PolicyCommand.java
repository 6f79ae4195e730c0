package dev.braidmq.cli.remote.topology;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.ListingCommand;
import dev.braidmq.cli.api.Parsers;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.Shell;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "policy",
        aliases = "policies",
        description = "Policies, which change the settings of whatever matches a pattern.")
public final class PolicyCommand extends ListingCommand {
    static final List<Column> COLUMNS = List.of(
            Column.VHOST,
            Column.text("NAME", "name"),
            Column.text("PATTERN", "pattern"),
            Column.text("APPLIES", "apply-to"),
            Column.number("PRIORITY", "priority"),
            Column.pairs("SETTINGS", "definition"),
            Column.notes(row -> row.path("ignored_keys").valueStream().map(key -> key.asText() + " has no effect")));

    private static final String ROUTE = "/api/policies";

    public PolicyCommand(Shell shell) {
        super(shell, "policies");
    }

    @Override
    protected String route() {
        return everywhere(ROUTE);
    }

    @Override
    protected List<Column> columns() {
        return COLUMNS;
    }

    @Command(
            name = "set",
            aliases = {"create", "add"},
            description = "Create or replace a policy.",
            footer = {
                "",
                "Settings: " + Parsers.SETTINGS + ", max-age=7d, alternate-exchange=NAME.",
                Parsers.KEYS,
                "",
                "Example: braid policy set slow '^orders' max-publish-rate=500 retention=1h"
            })
    void set(
            @Parameters(index = "0", paramLabel = "NAME") String name,
            @Parameters(
                            index = "1",
                            paramLabel = "PATTERN",
                            description = "A regular expression (PCRE), searched for in names.")
                    String pattern,
            @Parameters(index = "2..*", arity = "1..*", paramLabel = "SETTING=VALUE") Map<String, String> settings,
            @Option(
                            names = "--apply-to",
                            paramLabel = "KIND",
                            defaultValue = "all",
                            description =
                                    "all (the default), exchanges, queues, classic_queues, quorum_queues or streams.")
                    String applyTo,
            @Option(
                            names = "--priority",
                            paramLabel = "N",
                            description = "Of the policies that match, only the highest applies.")
                    long priority) {
        ObjectNode body =
                Api.object().put("pattern", pattern).put("apply-to", applyTo).put("priority", priority);
        store("policy '" + name + "'", path(ROUTE, name), body.set("definition", Parsers.settings(settings, "")));
    }

    @Command(name = "delete", aliases = "remove", description = "Delete a policy.")
    void delete(@Parameters(paramLabel = "NAME") String name) {
        delete("policy '" + name + "'", path(ROUTE, name));
    }
}
