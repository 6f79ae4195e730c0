package dev.braidmq.cli;

import dev.braidmq.broker.config.Printable;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.cli.terminal.Shell;
import dev.braidmq.server.PasswordReset;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The way back in for an operator who holds the data folder but no password. */
@Command(
        name = "set-password",
        description = {
            "Set a user's password in the data of a stopped broker.",
            "The password is asked for, or read from standard input."
        })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class SetPassword implements Callable<Integer> {
    private final Shell shell;

    @Spec
    private CommandSpec spec;

    @Parameters(index = "0", paramLabel = "DIR", description = "The data folder.")
    private Path dataDir;

    @Parameters(index = "1", paramLabel = "NAME", description = "The user.")
    private String name;

    @Option(
            names = "--administrator",
            description = "Make the user an administrator too. One who is new gets all permissions in every vhost.")
    private boolean administrator;

    SetPassword(Shell shell) {
        this.shell = shell;
    }

    @Override
    public Integer call() throws StartupException, IOException {
        PasswordReset reset = new PasswordReset(dataDir);
        boolean isAdministered = reset.set(name, shell.readSecret("Password for " + name), administrator);
        PrintWriter out = spec.commandLine().getOut();
        out.println(
                Printable.escape("Set the password of " + (administrator ? "administrator '" : "user '") + name + "'"));
        if (!isAdministered) {
            out.println("The broker has no administrator; add --administrator to make one");
        }
        return ExitCode.OK;
    }
}
