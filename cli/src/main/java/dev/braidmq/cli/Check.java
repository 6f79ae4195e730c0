package dev.braidmq.cli;

import dev.braidmq.broker.config.Printable;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.server.DataCheck;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Verifies or salvages a data folder. */
@Command(
        name = "check",
        description = "Verify the data of a stopped broker.",
        exitCodeOnExecutionException = 2,
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {"0:The data is sound.", "1:Damage was found.", "2:The check could not run."})
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class Check implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "DIR", description = "The data folder.")
    private Path dataDir;

    @Option(
            names = "--salvage",
            paramLabel = "NEWDIR",
            description = "Copy what is sound to this new folder, and list what is lost.")
    private @Nullable Path newDir;

    @Override
    public Integer call() throws StartupException {
        Consumer<String> report = line -> spec.commandLine().getOut().println(Printable.escape(line));
        boolean sound = newDir == null ? DataCheck.verify(dataDir, report) : DataCheck.salvage(dataDir, newDir, report);
        if (newDir != null) {
            report.accept("What is sound is now in " + newDir + "; start on it with braid serve --data-dir " + newDir);
        } else if (sound) {
            report.accept(dataDir + " is sound");
        } else {
            report.accept(dataDir + " is damaged; add --salvage NEWDIR to copy what is sound to a new folder");
        }
        return sound ? 0 : 1;
    }
}
