package dev.braidmq.store.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** An open file, read and written by position. One thread uses it at a time. */
public interface DiskFile extends Closeable {
    /** Reads until the buffer is full or the file ends. */
    void read(ByteBuffer into, long position) throws IOException;

    /**
     * Writes all that remains in the buffer.
     *
     * @throws DiskFullException if there was no room, in which case some of the bytes may have been written
     */
    void write(ByteBuffer from, long position) throws IOException;

    /** Makes the file's bytes and size survive a power cut. After a failure nothing is known of unsynced bytes. */
    void sync() throws IOException;

    void truncate(long sizeBytes) throws IOException;

    long sizeBytes() throws IOException;

    /** Returns the bytes at a position, which are fewer than asked for where the file ends. */
    default ByteBuffer read(long position, int sizeBytes) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(available(position, sizeBytes));
        read(bytes, position);
        return bytes.flip();
    }

    /** Returns how many of so many bytes at a position the file has. Ask before allocating for a stored length. */
    default int available(long position, int sizeBytes) throws IOException {
        return (int) Math.max(0, Math.min(sizeBytes, sizeBytes() - position));
    }
}
