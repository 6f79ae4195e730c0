package dev.braidmq.cli;

import dev.braidmq.server.StartupException;
import dev.braidmq.server.config.Printable;
import dev.braidmq.server.config.SettingsException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;

/** The entry point. Whatever goes wrong in a command ends here, as one line on standard error and an exit code. */
@Command(
        name = "braid",
        description = "A message broker on one commit log.",
        subcommands = {Serve.class, Check.class},
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = Braid.Version.class,
        usageHelpWidth = 100,
        sortOptions = false)
public final class Braid {
    private Braid() {}

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Braid())
                // A password may start with @ or -.
                .setExpandAtFiles(false)
                .setPosixClusteredShortOptionsAllowed(false)
                .setUsageHelpLongOptionsMaxWidth(30)
                .setParameterExceptionHandler(
                        (e, args) -> fail(e.getCommandLine(), UsageErrors.describe(e, args), ExitCode.USAGE))
                .setExecutionExceptionHandler((e, command, parsed) -> failed(command, e));
    }

    private static int failed(CommandLine command, Exception e) {
        if (e instanceof SettingsException) {
            return fail(command, e.getMessage(), ExitCode.USAGE);
        }
        int exitCode = command.getCommandSpec().exitCodeOnExecutionException();
        if (e instanceof StartupException) {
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
