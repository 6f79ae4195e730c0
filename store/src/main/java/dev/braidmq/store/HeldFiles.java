package dev.braidmq.store;

import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A checkpoint with the index and page files and the log that it needs, kept as they are for a backup. */
public final class HeldFiles {
    private final Disk disk;
    private final Map<String, Long> sizes;
    private final Runnable onClose;
    private volatile @Nullable String ended;

    HeldFiles(Disk disk, Map<String, Long> sizes, Runnable onClose) {
        this.disk = disk;
        this.sizes = Collections.unmodifiableMap(sizes);
        this.onClose = onClose;
    }

    /** Returns how much of each file belongs to the copy. The file that makes them a data folder comes last. */
    public Map<String, Long> sizes() {
        return sizes;
    }

    /** Reads so many bytes. It blocks, so any thread but the engine's may call it. */
    public ByteBuffer read(String name, long position, int sizeBytes) throws IOException {
        requireHeld();
        ByteBuffer bytes;
        try (DiskFile file = disk.openToRead(name)) {
            bytes = file.read(position, sizeBytes);
        }
        // Had the hold ended meanwhile, the file might have been recycled under the read.
        requireHeld();
        if (bytes.remaining() < sizeBytes) {
            throw new IOException(disk.describe(name) + " has become shorter");
        }
        return bytes;
    }

    /** Lets the files go. Only the engine thread calls it. */
    public void close() {
        end("the backup is closed");
    }

    void end(String reason) {
        if (ended == null) {
            ended = reason;
            onClose.run();
        }
    }

    private void requireHeld() throws IOException {
        String reason = ended;
        if (reason != null) {
            throw new IOException(reason);
        }
    }
}
