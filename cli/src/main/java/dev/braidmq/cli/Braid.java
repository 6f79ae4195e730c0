package dev.braidmq.cli;

import dev.braidmq.broker.config.Printable;
import dev.braidmq.broker.config.SettingsException;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.cli.remote.RemoteCommands;
import dev.braidmq.cli.terminal.CommandFailure;
import dev.braidmq.cli.terminal.Shell;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;

/** The entry point. Whatever goes wrong in a command ends here, as one line on standard error and an exit code. */
@Command(
        name = "braid",
        description = "A message broker on one commit log.",
        subcommands = {Serve.class, Check.class, Demo.class},
        abbreviateSynopsis = true,
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = Braid.Version.class,
        usageHelpWidth = 100,
        sortOptions = false)
public final class Braid {
    private Braid() {}

    public static void main(String[] args) {
        // The JDK would send a publish again if its connection broke before the answer.
        System.setProperty("sun.net.http.retryPost", "false");
        System.exit(commandLine(Shell::ofProcess, args).execute(args));
    }

    /** Makes a command line for some arguments. Starting a broker does not wait for the other commands to load. */
    static CommandLine commandLine(Supplier<Shell> shell, String... arguments) {
        CommandLine root = new CommandLine(new Braid());
        String first = arguments.length == 0 ? "" : arguments[0];
        if (!root.getSubcommands().containsKey(first)) {
            root.addSubcommand(new SetPassword(shell.get()));
            root.addSubcommand(new Completion());
            RemoteCommands.addTo(root, shell.get(), first);
        }
        return root.setCaseInsensitiveEnumValuesAllowed(true)
                // A password may start with @ or -.
                .setExpandAtFiles(false)
                .setPosixClusteredShortOptionsAllowed(false)
                .setUsageHelpLongOptionsMaxWidth(30)
                .setParameterExceptionHandler(
                        (e, args) -> fail(e.getCommandLine(), UsageErrors.describe(e, args), ExitCode.USAGE))
                .setExecutionExceptionHandler((e, command, parsed) -> failed(command, e));
    }

    private static int failed(CommandLine command, Exception e) {
        if (e instanceof SettingsException || e instanceof TypeConversionException) {
            return fail(command, e.getMessage(), ExitCode.USAGE);
        }
        int exitCode = command.getCommandSpec().exitCodeOnExecutionException();
        if (e instanceof StartupException || e instanceof CommandFailure) {
            return fail(command, e.getMessage(), exitCode);
        }
        LoggerFactory.getLogger(Braid.class).error("Unexpected failure", e);
        return fail(command, "unexpected failure, logged above: " + e, exitCode);
    }

    static int fail(CommandLine command, @Nullable String message, int exitCode) {
        command.getErr().println("braid: " + Printable.escape(String.valueOf(message)));
        return exitCode;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Braid.class.getPackage().getImplementationVersion();
            return new String[] {"Braid " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
