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
        name = "operator-policy",
        aliases = "operator-policies",
        description = "Operator policies, which cap what arguments and policies ask for.")
public final class OperatorPolicyCommand extends ListingCommand {
    private static final String ROUTE = "/api/operator-policies";

    public OperatorPolicyCommand(Shell shell) {
        super(shell, "operator policies");
    }

    @Override
    protected String route() {
        return everywhere(ROUTE);
    }

    @Override
    protected List<Column> columns() {
        return PolicyCommand.COLUMNS;
    }

    @Command(
            name = "set",
            aliases = {"create", "add"},
            description = "Create or replace an operator policy.",
            footer = {
                "",
                "Settings: max-length, max-length-bytes, overflow, message-ttl, expires, delivery-limit.",
                "",
                "Example: braid operator-policy set cap '.*' max-length=100000 overflow=reject-publish"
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
                            defaultValue = "queues",
                            description = "queues (the default), classic_queues, quorum_queues or streams.")
                    String applyTo,
            @Option(
                            names = "--priority",
                            paramLabel = "N",
                            description = "Of the operator policies that match, only the highest applies.")
                    long priority) {
        ObjectNode body =
                Api.object().put("pattern", pattern).put("apply-to", applyTo).put("priority", priority);
        store(
                "operator policy '" + name + "'",
                path(ROUTE, name),
                body.set("definition", Parsers.settings(settings, "")));
    }

    @Command(name = "delete", aliases = "remove", description = "Delete an operator policy.")
    void delete(@Parameters(paramLabel = "NAME") String name) {
        delete("operator policy '" + name + "'", path(ROUTE, name));
    }
}
