package dev.braidmq.cli.remote.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braidmq.broker.PrivateFolder;
import dev.braidmq.cli.api.RemoteCommand;
import dev.braidmq.cli.terminal.CommandFailure;
import dev.braidmq.cli.terminal.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "export",
        description = {
            "Write vhosts, users, policies and topology as RabbitMQ's definitions.json.",
            "It holds password hashes, and no messages. With --vhost, it is that vhost's policies and topology."
        })
public final class ExportCommand extends RemoteCommand {
    @Parameters(arity = "0..1", paramLabel = "FILE", description = "Default: standard output.")
    private @Nullable Path file;

    public ExportCommand(Shell shell) {
        super(shell);
    }

    @Override
    protected void run() {
        byte[] definitions =
                api().call("GET", everywhere("/api/definitions"), null, (answer, body) -> body.readAllBytes());
        if (file == null || file.toString().equals("-")) {
            new String(definitions, UTF_8).lines().forEach(this::say);
        } else {
            write(file, definitions);
            reportDone("Exported the definitions to " + file + ".");
        }
    }

    /** A temporary file is its owner's alone, and a failure leaves any earlier export whole. A link is followed. */
    private static void write(Path target, byte[] bytes) {
        try {
            if (Files.exists(target) && !Files.isRegularFile(target)) {
                Files.write(target, bytes);
                return;
            }
            Path real = Files.exists(target) ? target.toRealPath() : target.toAbsolutePath();
            Path temporary = Files.createTempFile(real.getParent(), "definitions", ".tmp");
            try {
                PrivateFolder.rename(
                        Files.write(temporary, bytes, StandardOpenOption.WRITE, StandardOpenOption.SYNC), real);
            } finally {
                Files.deleteIfExists(temporary);
            }
        } catch (IOException e) {
            throw CommandFailure.onFile("write", target, e);
        }
    }
}
