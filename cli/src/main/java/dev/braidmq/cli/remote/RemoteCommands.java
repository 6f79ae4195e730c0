package dev.braidmq.cli.remote;

import dev.braidmq.cli.api.Actions;
import dev.braidmq.cli.remote.access.PermissionCommand;
import dev.braidmq.cli.remote.access.TopicPermissionCommand;
import dev.braidmq.cli.remote.access.UserCommand;
import dev.braidmq.cli.remote.access.VhostCommand;
import dev.braidmq.cli.remote.broker.BackupCommand;
import dev.braidmq.cli.remote.broker.ClusterCommand;
import dev.braidmq.cli.remote.broker.ConnectionCommand;
import dev.braidmq.cli.remote.broker.ConsumersCommand;
import dev.braidmq.cli.remote.broker.PerfCommand;
import dev.braidmq.cli.remote.broker.StatusCommand;
import dev.braidmq.cli.remote.messages.DamageCommand;
import dev.braidmq.cli.remote.messages.DelayedCommand;
import dev.braidmq.cli.remote.messages.PeekCommand;
import dev.braidmq.cli.remote.messages.PublishCommand;
import dev.braidmq.cli.remote.messages.RedriveCommand;
import dev.braidmq.cli.remote.messages.ReplayCommand;
import dev.braidmq.cli.remote.messages.TailCommand;
import dev.braidmq.cli.remote.messages.UndeliverableCommand;
import dev.braidmq.cli.remote.topology.BindingCommand;
import dev.braidmq.cli.remote.topology.ExchangeCommand;
import dev.braidmq.cli.remote.topology.ExportCommand;
import dev.braidmq.cli.remote.topology.GroupCommand;
import dev.braidmq.cli.remote.topology.ImportCommand;
import dev.braidmq.cli.remote.topology.LinkCommand;
import dev.braidmq.cli.remote.topology.ListsCommand;
import dev.braidmq.cli.remote.topology.OperatorPolicyCommand;
import dev.braidmq.cli.remote.topology.PolicyCommand;
import dev.braidmq.cli.remote.topology.QueueCommand;
import dev.braidmq.cli.remote.topology.TopicCommand;
import dev.braidmq.cli.terminal.Shell;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** Adds the commands to the root. Picocli is slow to read a command, so only the one that is named is added, if any is. */
public final class RemoteCommands {
    private RemoteCommands() {}

    public static void addTo(CommandLine root, Shell shell, String firstArgument) {
        Map<String, List<Object>> sections = new LinkedHashMap<>();
        sections.put(
                "See how it is doing",
                List.of(
                        new StatusCommand(shell),
                        new ClusterCommand(shell),
                        new GroupCommand(shell),
                        new ListsCommand(shell),
                        new DelayedCommand(shell),
                        new UndeliverableCommand(shell),
                        new DamageCommand(shell),
                        new ConnectionCommand(shell),
                        new ConsumersCommand(shell),
                        new PerfCommand(shell)));
        sections.put(
                "Work with messages",
                List.of(
                        new PublishCommand(shell),
                        new PeekCommand(shell),
                        new TailCommand(shell),
                        new RedriveCommand(shell),
                        new ReplayCommand(shell),
                        new Actions.Purge(shell),
                        new Actions.Pause(shell),
                        new Actions.Resume(shell)));
        sections.put(
                "List, create and delete",
                List.of(
                        new QueueCommand(shell),
                        new TopicCommand(shell),
                        new ExchangeCommand(shell),
                        new BindingCommand(shell),
                        new LinkCommand(shell),
                        new PolicyCommand(shell),
                        new OperatorPolicyCommand(shell),
                        new VhostCommand(shell),
                        new UserCommand(shell),
                        new PermissionCommand(shell),
                        new TopicPermissionCommand(shell)));
        sections.put(
                "Save and restore",
                List.of(new ExportCommand(shell), new ImportCommand(shell), new BackupCommand(shell)));

        List<Object> all = sections.values().stream().flatMap(List::stream).toList();
        List<Object> named = all.stream()
                .filter(command -> namesOf(command).contains(firstArgument))
                .toList();
        (named.isEmpty() ? all : named).forEach(root::addSubcommand);
        root.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST_HEADING, help -> "");
        root.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST, help -> list(help, sections));
    }

    private static String list(Help help, Map<String, List<Object>> sections) {
        Map<String, CommandSpec> left = new LinkedHashMap<>();
        help.subcommands()
                .values()
                .forEach(command -> left.put(command.commandSpec().name(), command.commandSpec()));
        StringBuilder text = new StringBuilder();
        sections.forEach((heading, commands) -> {
            text.append(String.format("%n%s:%n", heading));
            commands.forEach(command -> text.append(
                    line(Objects.requireNonNull(left.remove(namesOf(command).get(0))))));
        });
        return String.format("%nRun a broker:%n")
                + left.values().stream().map(RemoteCommands::line).collect(Collectors.joining())
                + text;
    }

    private static String line(CommandSpec command) {
        return String.format(
                "  %-13s %s%n", command.name(), command.usageMessage().description()[0]);
    }

    private static List<String> namesOf(Object command) {
        Command described = command.getClass().getAnnotation(Command.class);
        return Stream.concat(Stream.of(described.name()), Stream.of(described.aliases()))
                .toList();
    }
}
