package dev.braidmq.server.stored;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.store.format.FileHeader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.stream.IntStream;

/** The folders under {@code src/test/data}, one for each format version. Only copies of them are ever opened. */
final class KeptFolders {
    /** The system property that has the folders of the current version written. */
    static final String WRITE = "kept.write";

    /** Spares hold nothing, and Ratis's lock holds the name of the machine. */
    private static final String LEFT_OUT = "spare-.*|.*\\.braid-tmp|lock|in_use\\.lock";

    private KeptFolders() {}

    /** Every earlier version, so that none is left behind without its folders, and the current one once it is kept. */
    static IntStream versions() {
        return IntStream.rangeClosed(1, FileHeader.VERSION)
                .filter(version -> version < FileHeader.VERSION || Files.exists(of(version, "")));
    }

    static Path of(int version, String name) {
        return Path.of("src", "test", "data", "format-" + version, name);
    }

    /** Returns where a folder of the current version goes, unless there is one. */
    static Path toWrite(String name) {
        var folder = of(FileHeader.VERSION, name);
        assertThat(folder).as("a kept folder is never rewritten").doesNotExist();
        return folder;
    }

    static void copy(Path from, Path to) throws IOException {
        copy(from, to, ".*");
    }

    /** Copies the files whose names match. Like git, it makes no empty folders. */
    static void copy(Path from, Path to, String names) throws IOException {
        try (var paths = Files.walk(from)) {
            for (var file : paths.filter(Files::isRegularFile).toList()) {
                var name = file.getFileName().toString();
                if (name.matches(names) && !name.matches(LEFT_OUT)) {
                    var target = to.resolve(from.relativize(file));
                    Files.createDirectories(target.getParent());
                    Files.copy(file, target, StandardCopyOption.REPLACE_EXISTING);
                }
            }
        }
    }
}
