package dev.braidmq.server;

import dev.braidmq.store.disk.FileOperations;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A temporary data folder, for a broker that is to leave nothing behind. Close it after the broker. */
public final class Throwaway implements Closeable {
    private final Path path;

    public Throwaway() throws IOException {
        this.path = Files.createTempDirectory("braid-");
    }

    public Path path() {
        return path;
    }

    @Override
    public void close() throws IOException {
        if (Files.exists(path)) {
            try (Stream<Path> files = Files.walk(path)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    FileOperations.delete(file);
                }
            }
        }
    }
}
