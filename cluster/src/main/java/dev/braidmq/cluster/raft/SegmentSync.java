package dev.braidmq.cluster.raft;

import dev.braidmq.store.disk.FileOperations;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Ratis syncs the bytes of the segment that it writes, but never the folder, nor a segment that it cuts. A power cut
 * could then take a new segment away with all that was acknowledged from it. Starting, finishing and cutting a segment
 * all lead to a new open one, so this syncs the rest whenever that has changed, before Ratis syncs entries there.
 */
final class SegmentSync implements Closeable {
    /** The file is held open, so that no later one of the same name can get its key. */
    private record Synced(
            Path segment, FileChannel held, @Nullable Object key) {}

    private final LogFolder folder;
    private @Nullable Synced synced;

    SegmentSync(LogFolder folder) {
        this.folder = folder;
    }

    /** Only the thread that writes Ratis's log calls it, so the files stand still meanwhile. */
    synchronized void beforeFlush() throws IOException {
        if (synced != null && synced.key != null && synced.key.equals(keyOf(synced.segment))) {
            return;
        }
        close();
        List<Path> segments = folder.segments();
        if (segments.isEmpty()) {
            throw new IOException("the segment that Ratis writes is missing from " + folder.path());
        }
        if (segments.size() > 1) {
            FileOperations.syncFile(segments.get(segments.size() - 2));
        }
        folder.sync();
        Path open = segments.get(segments.size() - 1);
        Object key = keyOf(open);
        synced = new Synced(open, FileChannel.open(open, StandardOpenOption.READ), key);
    }

    @Override
    public synchronized void close() throws IOException {
        Synced closing = synced;
        synced = null;
        if (closing != null) {
            closing.held.close();
        }
    }

    private static @Nullable Object keyOf(Path file) throws IOException {
        try {
            return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
        } catch (NoSuchFileException renamed) {
            return null;
        }
    }
}
