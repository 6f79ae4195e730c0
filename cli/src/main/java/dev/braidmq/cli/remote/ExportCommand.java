package dev.braidmq.cli.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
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
final class ExportCommand extends Remote {
    @Parameters(arity = "0..1", paramLabel = "FILE", description = "Default: standard output.")
    private @Nullable Path file;

    ExportCommand(Shell shell) {
        super(shell);
    }

    @Override
    void run() {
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
                Files.move(
                        Files.write(temporary, bytes, StandardOpenOption.WRITE, StandardOpenOption.SYNC),
                        real,
                        StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(temporary);
            }
        } catch (IOException e) {
            throw CommandFailure.onFile("write", target, e);
        }
    }
}
