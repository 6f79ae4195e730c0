package dev.braidmq.cli.remote.broker;

import dev.braidmq.broker.PrivateFolder;
import dev.braidmq.cli.terminal.CommandFailure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The folder that a backup is written to. A broker refuses a folder that has files of its kinds but not the one named
 * {@code format}, so that one gets its name only when all else is synced. Closing it unfinished removes what was written.
 */
final class BackupFolder implements AutoCloseable {
    private static final String LAST = "format";
    private static final String UNFINISHED = "format.unfinished";

    private final Path folder;
    private final Consumer<String> warnings;
    private final List<Path> written = new ArrayList<>();
    private @Nullable FileChannel file;
    private boolean finished;

    BackupFolder(Path folder, Consumer<String> warnings) {
        this.folder = folder;
        this.warnings = warnings;
        if (Files.exists(folder)) {
            try (Stream<Path> entries = Files.isDirectory(folder) ? Files.list(folder) : Stream.of(folder)) {
                if (entries.anyMatch(entry -> !entry.endsWith("lost+found"))) {
                    throw new CommandFailure(folder + " is not an empty folder; name a new one");
                }
            } catch (IOException e) {
                throw CommandFailure.onFile("read", folder, e);
            }
        }
    }

    /** Ends the file at hand and begins another. The folder is made only now, as an empty one would open as a new broker. */
    void begin(String name) {
        if (!name.matches("[a-z][a-z0-9.-]*")) {
            throw new CommandFailure("the backup has a file '" + name + "', which no data folder has; check --url");
        }
        try {
            boolean isFirst = written.isEmpty();
            endFile();
            if (!Files.exists(folder)) {
                PrivateFolder.create(folder);
                written.add(folder);
            }
            Path path = folder.resolve(name.equals(LAST) ? UNFINISHED : name);
            file = PrivateFolder.createFile(path);
            written.add(0, path);
            if (isFirst) {
                PrivateFolder.restrict(folder, warnings);
            }
        } catch (IOException e) {
            throw CommandFailure.onFile("write to", folder, e);
        }
    }

    void write(ByteBuffer bytes) {
        try {
            while (bytes.hasRemaining()) {
                Objects.requireNonNull(file).write(bytes);
            }
        } catch (IOException e) {
            throw CommandFailure.onFile("write to", folder, e);
        }
    }

    void finish() {
        try {
            endFile();
            PrivateFolder.sync(folder);
            PrivateFolder.rename(folder.resolve(UNFINISHED), folder.resolve(LAST));
            written.add(0, folder.resolve(LAST));
            PrivateFolder.sync(folder);
            PrivateFolder.sync(folder.toAbsolutePath().resolve(".."));
            finished = true;
        } catch (IOException e) {
            throw CommandFailure.onFile("write to", folder, e);
        }
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
            for (Path path : finished ? List.<Path>of() : written) {
                Files.deleteIfExists(path);
            }
        } catch (IOException e) {
            throw CommandFailure.onFile("remove the unfinished backup in", folder, e);
        }
    }

    private void endFile() throws IOException {
        if (file != null) {
            file.force(false);
            file.close();
            file = null;
        }
    }
}
