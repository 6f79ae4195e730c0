package dev.braidmq.broker;

import dev.braidmq.store.disk.FileOperations;
import dev.braidmq.store.disk.OwnerOnly;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Keeps a data folder, or a copy of one, for its owner alone. */
public final class PrivateFolder {
    private static final int STICKY_BIT = 1 << 9;

    private PrivateFolder() {}

    /** Makes a file that must not exist yet. */
    public static FileChannel createFile(Path file) throws IOException {
        return OwnerOnly.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    }

    /** Makes a folder, and those above it that are missing. */
    public static void create(Path folder) throws IOException {
        Path parent = folder.toAbsolutePath().getParent();
        if (parent != null && !Files.isDirectory(parent)) {
            Files.createDirectories(parent);
        }
        OwnerOnly.createFolder(folder);
    }

    /** Renames a file atomically. */
    public static void rename(Path from, Path to) throws IOException {
        FileOperations.rename(from, to);
    }

    /** Makes the names in a folder survive a power cut. */
    public static void sync(Path folder) throws IOException {
        FileOperations.syncFolder(folder);
    }

    /**
     * Tightens a folder and all of a broker's files in it, and warns of what stays open. A folder that serves others
     * too, such as /tmp or /srv, keeps its own mode, which shows them only the names of the broker's files.
     */
    public static void restrict(Path named, Consumer<String> warnings) throws IOException {
        Path folder = named.toRealPath();
        List<Path> exposed = new ArrayList<>();
        boolean servesOthers = isSticky(folder);
        try (Stream<Path> entries = Files.list(folder)) {
            for (Path entry : entries.toList()) {
                String name = entry.getFileName().toString();
                if (Folder.isOwn(name) || name.equals("lock") || isClusterFolder(entry)) {
                    exposed.addAll(OwnerOnly.restrictAll(entry));
                } else {
                    servesOthers |= Files.isDirectory(entry) && !name.equals("lost+found") && !name.startsWith(".");
                }
            }
        }
        if (servesOthers ? OwnerOnly.isRestricted(folder) : OwnerOnly.restrict(folder)) {
            return;
        }
        warnings.accept(
                exposed.isEmpty()
                        ? "Other users can reach the folder " + named + ", though not its data, as it is shared with"
                                + " them or belongs to one of them; use a new folder within it"
                        : "Other users may be able to read " + exposed.get(0) + ", whose mode cannot be changed; give"
                                + " the files to this user, or mount the volume for this user alone");
    }

    private static boolean isClusterFolder(Path entry) {
        return entry.endsWith("cluster") && Files.isDirectory(entry.resolve("raft"));
    }

    private static boolean isSticky(Path folder) throws IOException {
        return folder.getFileSystem().supportedFileAttributeViews().contains("unix")
                && ((Integer) Files.getAttribute(folder, "unix:mode") & STICKY_BIT) != 0;
    }
}
