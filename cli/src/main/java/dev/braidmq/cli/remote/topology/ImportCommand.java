package dev.braidmq.cli.remote.topology;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.RemoteCommand;
import dev.braidmq.cli.terminal.CommandFailure;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Progress;
import dev.braidmq.cli.terminal.Shell;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "import",
        description = {
            "Make all that a definitions.json defines, or nothing.",
            "It deletes nothing, and lists what it skipped and what to check. With --vhost, everything goes to that vhost."
        })
@SuppressWarnings("NullAway.Init")
public // Picocli sets the fields.
final class ImportCommand extends RemoteCommand {
    private static final int MAX_BYTES = 24 << 20;

    @Parameters(paramLabel = "FILE", description = "From RabbitMQ or braid export, or - for standard input.")
    private Path file;

    @Option(names = "--dry-run", description = "Only say what it would do.")
    private boolean dryRun;

    public ImportCommand(Shell shell) {
        super(shell);
    }

    @Override
    protected void run() throws InterruptedException {
        byte[] definitions = read();
        String route = Api.with(everywhere("/api/definitions"), "dry_run", dryRun);
        JsonNode outcome;
        try (Progress progress = progress()) {
            outcome = progress.during("Importing", () -> api().send("POST", route, definitions));
        } catch (CommandFailure failure) {
            throw failure.getCause() != null
                    ? failure
                    : new CommandFailure("nothing of " + file + " was imported: " + failure.getMessage(), failure);
        }
        String changed = Stream.of(
                        "vhosts",
                        "vhost_limits",
                        "users",
                        "permissions",
                        "topic_permissions",
                        "policies",
                        "operator_policies",
                        "exchanges",
                        "queues",
                        "topics",
                        "channels",
                        "groups",
                        "bindings",
                        "links")
                .filter(outcome.path("changed")::has)
                .map(kind -> counted(outcome.path("changed").get(kind).asLong(), kind.replace('_', ' ')))
                .collect(Collectors.joining(", "));
        long unchanged = outcome.path("unchanged").asLong();
        report(
                outcome,
                (dryRun ? "Would import " : "Imported ")
                        + (changed.isEmpty() ? "nothing new" : changed)
                        + (unchanged == 0 ? "." : "; found " + Formats.number(unchanged) + " as defined."));
        if (!json) {
            outcome.path("skipped")
                    .forEach(skipped -> say("Skipped " + skipped.path("what").asText() + ": "
                            + skipped.path("reason").asText() + "."));
            outcome.path("notes")
                    .forEach(note -> say("Check " + note.path("what").asText() + ": "
                            + note.path("reason").asText() + "."));
        }
    }

    private static String counted(long count, String plural) {
        return Formats.number(count) + " "
                + (count == 1 ? plural.replace("ies", "ys").replaceFirst("s$", "") : plural);
    }

    private byte[] read() {
        try (InputStream in = file.toString().equals("-") ? shell.in() : Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new CommandFailure(file + " has more than " + Formats.size(MAX_BYTES) + "; split it");
            }
            return bytes;
        } catch (IOException e) {
            throw CommandFailure.onFile("read", file, e);
        }
    }
}
