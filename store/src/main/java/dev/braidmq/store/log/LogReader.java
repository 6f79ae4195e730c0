package dev.braidmq.store.log;

import dev.braidmq.store.disk.DiskFile;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** Reads committed blobs from disk and verifies them. It blocks, so the engine thread uses one only for a command that cannot pause. */
public final class LogReader implements Closeable {
    /** Reading through a gap this small is cheaper than another call. */
    private static final int MAX_GAP_BYTES = 8 << 10;

    private static final int MAX_WINDOW_BYTES = 256 << 10;

    /** @param knownToAddress where the next file begins, or 0 if there was none, as one may begin at any time */
    private record OpenFile(
            LogFile file,
            long knownToAddress,
            DiskFile handle,
            @Nullable PackTable table) {}

    private final Folder folder;
    private final LogFiles files;
    private final Lock held;
    private @Nullable OpenFile open;
    private ByteBuffer window = ByteBuffer.allocate(0);
    private long windowPosition;
    private boolean readsAhead = true;

    LogReader(Folder folder, LogFiles files, Lock held) {
        this.folder = folder;
        this.files = files;
        this.held = held;
    }

    public Blob read(BlobRef ref) throws IOException {
        return read(List.of(ref), 0);
    }

    /** Reads one of several blobs that the caller will read in order, fetching its close followers with it. */
    public Blob read(List<BlobRef> refs, int index) throws IOException {
        long address = refs.get(index).address();
        ByteBuffer bytes = readUnverified(refs, index);
        if (!Blob.isSound(bytes, address)) {
            throw folder.damage(fileHolding(address).file.name(), address, "a message fails its checksum");
        }
        return new Blob(bytes, 0);
    }

    /** Returns the bytes that lie where a blob should. */
    ByteBuffer readUnverified(List<BlobRef> refs, int index) throws IOException {
        long address = refs.get(index).address();
        int size = refs.get(index).sizeBytes();
        OpenFile source = fileHolding(address);
        long position = source.table == null ? source.file.positionOf(address) : source.table.positionOf(address);
        if (position < 0 || size < 0) {
            throw folder.damage(source.file.name(), address, "the message is missing");
        }
        if (position < windowPosition || position - windowPosition > window.limit() - (long) size) {
            readAhead(source.handle, position, size, readsAhead ? spanFrom(refs, index) : size);
        }
        int start = (int) (position - windowPosition);
        if (window.limit() - start < size) {
            throw folder.damage(source.file.name(), address, "the file ends within a message");
        }
        return ByteBuffer.allocate(size).put(0, window, start, size);
    }

    @Override
    public void close() throws IOException {
        try {
            closeFile();
        } finally {
            held.unlock();
        }
    }

    private static int spanFrom(List<BlobRef> refs, int index) {
        long start = refs.get(index).address();
        long end = start + refs.get(index).sizeBytes();
        for (BlobRef next : refs.subList(index + 1, refs.size())) {
            long nextEnd = next.address() + next.sizeBytes();
            if (next.address() < end || next.address() - end > MAX_GAP_BYTES || nextEnd - start > MAX_WINDOW_BYTES) {
                break;
            }
            end = Math.max(end, nextEnd);
        }
        return (int) (end - start);
    }

    /** The error may be a follower's, who meets it in turn. It must not be blamed on the blob that is wanted. */
    private void readAhead(DiskFile handle, long position, int wantedBytes, int spanBytes) throws IOException {
        try {
            fillWindow(handle, position, handle.available(position, spanBytes));
        } catch (IOException e) {
            if (spanBytes == wantedBytes) {
                throw e;
            }
            readsAhead = false;
            fillWindow(handle, position, handle.available(position, wantedBytes));
        }
    }

    private void fillWindow(DiskFile handle, long position, int sizeBytes) throws IOException {
        ByteBuffer buffer = window.capacity() >= sizeBytes ? window : ByteBuffer.allocate(sizeBytes);
        window = ByteBuffer.allocate(0);
        handle.read(buffer.clear().limit(sizeBytes), position);
        window = buffer.flip();
        windowPosition = position;
    }

    private OpenFile fileHolding(long address) throws IOException {
        if (open != null && address >= open.file.fromAddress() && address < open.knownToAddress) {
            return open;
        }
        LogFile file = files.holding(address);
        if (file == null) {
            throw folder.damage(FileKind.SEGMENT.fileName(0), address, "no log file holds the address");
        }
        if (open == null || !open.file.equals(file)) {
            closeFile();
            DiskFile handle = folder.disk().openToRead(file.name());
            try {
                LogFile next = files.after(file);
                open = new OpenFile(
                        file,
                        next == null ? 0 : next.fromAddress(),
                        handle,
                        file.isPack() ? PackTable.open(folder, file, handle) : null);
            } catch (IOException e) {
                handle.close();
                throw e;
            }
        }
        return open;
    }

    private void closeFile() throws IOException {
        OpenFile closing = open;
        open = null;
        window.limit(0);
        if (closing != null) {
            closing.handle.close();
        }
    }
}
