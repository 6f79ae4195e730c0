package dev.braidmq.store.disk;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Syncs, renames and deletes by path, on Windows too. Elsewhere each is one plain call, whose failure is thrown. */
public final class FileOperations {
    private static final int ATTEMPTS_ON_WINDOWS = 100;
    private static final Duration PAUSE = Duration.ofMillis(20);

    interface Operation {
        void run() throws IOException;
    }

    private FileOperations() {}

    /**
     * Makes a folder's creations, renames and deletions survive a power cut. Java cannot open a folder on Windows, so
     * there it rests on NTFS, which journals them in order and writes its journal when a file is synced.
     */
    public static void syncFolder(Path folder) throws IOException {
        if (isOnWindows(folder)) {
            return;
        }
        try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
            channel.force(true);
        }
    }

    /** Windows syncs a file only if it was opened for writing, and otherwise Java reports success all the same. */
    public static void syncFile(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.force(true);
        }
    }

    /** Renames atomically, in place of any file that has the new name. Windows requires that one to be closed. */
    public static void rename(Path from, Path to) throws IOException {
        whenNotInUse(from, () -> Files.move(from, to, StandardCopyOption.ATOMIC_MOVE));
    }

    /** Deletes a file or an empty folder, if it exists. */
    public static void delete(Path path) throws IOException {
        whenNotInUse(path, () -> Files.deleteIfExists(path));
    }

    /**
     * Virus scanners and indexers open each new file for a moment, and Windows meanwhile refuses to rename or delete it.
     * A refusal has changed nothing, so it is safe to try again.
     */
    static void whenNotInUse(Path path, Operation operation) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                operation.run();
                return;
            } catch (FileSystemException e) {
                // A sharing violation has no class of its own, and its text is in the system's language.
                boolean mayBeInUse = e instanceof AccessDeniedException || e.getClass() == FileSystemException.class;
                if (!mayBeInUse || !isOnWindows(path) || attempt == ATTEMPTS_ON_WINDOWS) {
                    throw e;
                }
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }

    static boolean isOnWindows(Path path) {
        return path.getFileSystem().getSeparator().equals("\\");
    }
}
