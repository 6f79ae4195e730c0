package dev.braidmq.store.format;

import dev.braidmq.store.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Writes a file from front to back through a buffer. */
public final class FileAppender {
    private static final int BUFFER_BYTES = 128 << 10;

    /** A sync of much dirty data holds up the log's syncs on the same device, so it is done a little at a time. */
    private static final int SYNC_EVERY_BYTES = 2 << 20;

    private final DiskFile file;
    private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
    private long flushedTo;
    private long syncedTo;

    public FileAppender(DiskFile file, long position) {
        this.file = file;
        this.flushedTo = position;
        this.syncedTo = position;
    }

    /** Returns where the next byte will go. */
    public long position() {
        return flushedTo + buffer.position();
    }

    /** Appends what remains in a buffer, without consuming it. */
    public void append(ByteBuffer bytes) throws IOException {
        for (int at = bytes.position(); at < bytes.limit(); ) {
            int count = Math.min(buffer.remaining(), bytes.limit() - at);
            buffer.put(bytes.slice(at, count));
            at += count;
            if (!buffer.hasRemaining()) {
                flush();
            }
        }
    }

    public void flush() throws IOException {
        long position = flushedTo;
        flushedTo += buffer.position();
        file.write(buffer.flip(), position);
        buffer.clear();
        if (flushedTo - syncedTo >= SYNC_EVERY_BYTES) {
            file.sync();
            syncedTo = flushedTo;
        }
    }
}
