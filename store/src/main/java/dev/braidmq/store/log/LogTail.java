package dev.braidmq.store.log;

import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.FormatRange;
import dev.braidmq.store.format.Recordable;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The newest part of the log, in memory: the open batch, those on their way to the disk, and a bounded number of
 * committed bytes for consumers that keep up. Records are built here once and the journal writes them from here.
 *
 * <p>Owned by the engine thread. A record never spans chunks, though a batch may. Buffers are only used by index,
 * never by position, so the journal's thread can read the closed batches meanwhile.
 */
public final class LogTail {
    private static final int MAX_FREE_CHUNKS = 16;

    private static final class Chunk {
        final ByteBuffer buffer;
        final long address;
        int usedBytes;

        Chunk(ByteBuffer buffer, long address) {
            this.buffer = buffer;
            this.address = address;
        }
    }

    private final long folderId;
    private final int chunkBytes;
    private final long retainedBytes;
    private final List<Chunk> chunks = new ArrayList<>();
    private final ArrayDeque<ByteBuffer> freeBuffers = new ArrayDeque<>();
    private final FieldWriter fields = new FieldWriter();
    private final BlobWriter blobs = new BlobWriter();
    private Chunk newest;
    private LogPosition closed;
    private long endAddress;
    private int format = FormatRange.CURRENT.oldest();

    public LogTail(long folderId, LogPosition start, int chunkBytes, long retainedBytes) {
        this.folderId = folderId;
        this.chunkBytes = chunkBytes;
        this.retainedBytes = retainedBytes;
        this.closed = start;
        this.endAddress = start.address();
        this.newest = addChunk(chunkBytes);
    }

    /** Returns the position after the last closed batch. */
    public LogPosition closed() {
        return closed;
    }

    /** Returns the address after the last record. */
    public long endAddress() {
        return endAddress;
    }

    public long openBytes() {
        return endAddress - closed.address();
    }

    /** Marks the open batch and all later ones as of a format, unless they are of a later one already. */
    public void raiseFormat(int level) {
        format = Math.max(format, level);
    }

    public void add(Recordable record) {
        record.writeTo(fields.reset());
        int size = RecordHead.BYTES + fields.sizeBytes();
        int start = claimForRecord(size);
        newest.buffer.putInt(start, RecordHead.of(record.type(), size));
        fields.copyTo(newest.buffer, start + RecordHead.BYTES);
    }

    /** Adds a blob whose payload is {@code head} and then what remains in {@code rest}. */
    public BlobRef addBlob(List<BlobRef> links, FieldWriter head, ByteBuffer rest) {
        int size = BlobWriter.sizeOf(links, head, rest);
        int start = claimForRecord(size);
        long address = endAddress - size;
        blobs.write(newest.buffer, start, address, links, head, rest);
        return new BlobRef(address, size);
    }

    /** Closes the open batch. If it has no records the result is a seal. */
    public Batch closeBatch(long durableAddress) {
        if (openBytes() == 0) {
            claim(BatchHeader.BYTES);
        }
        long address = closed.address();
        List<Batch.Span> spans = new ArrayList<>(2);
        CRC32C crc = new CRC32C();
        for (int i = indexOf(address); i < chunks.size(); i++) {
            Chunk chunk = chunks.get(i);
            int start = (int) Math.max(0, address - chunk.address);
            int recordsStart = spans.isEmpty() ? start + BatchHeader.BYTES : start;
            crc.update(chunk.buffer.slice(recordsStart, chunk.usedBytes - recordsStart));
            spans.add(new Batch.Span(chunk.buffer, start, chunk.usedBytes));
        }
        BatchHeader header = new BatchHeader(format, closed, (int) openBytes(), (int) crc.getValue(), durableAddress);
        header.write(spans.get(0).buffer(), spans.get(0).start(), folderId);
        closed = header.next(folderId);
        return new Batch(address, header.sizeBytes(), spans);
    }

    /** Goes on at a position, in a tail to which nothing has been added: a follower's log grows without it. */
    public void restartAt(LogPosition position) {
        if (chunks.size() > 1 || newest.usedBytes > 0) {
            throw new IllegalStateException("a follower has made records of its own");
        }
        closed = position;
        endAddress = position.address();
        newest = new Chunk(newest.buffer, endAddress);
        chunks.set(0, newest);
    }

    public boolean holds(long address) {
        return address >= chunks.get(0).address;
    }

    /** Returns the blob at an address if it is still here. It is valid until the next {@link #trim}. */
    public @Nullable Blob blob(long address) {
        if (!holds(address)) {
            return null;
        }
        Chunk chunk = chunks.get(indexOf(address));
        return new Blob(chunk.buffer, (int) (address - chunk.address));
    }

    /** Lets go of the committed chunks that are too old to keep. */
    public void trim(long committedAddress) {
        while (chunks.size() > 1 && chunks.get(1).address <= committedAddress - retainedBytes) {
            ByteBuffer buffer = chunks.remove(0).buffer;
            if (buffer.isDirect()) {
                freeBuffers.push(buffer);
            }
        }
        while (freeBuffers.size() > MAX_FREE_CHUNKS) {
            freeBuffers.removeLast();
        }
    }

    private int indexOf(long address) {
        int index = chunks.size() - 1;
        while (chunks.get(index).address > address) {
            index--;
        }
        return index;
    }

    private int claimForRecord(int sizeBytes) {
        if (openBytes() == 0) {
            claim(BatchHeader.BYTES);
        } else if (openBytes() + sizeBytes > BatchHeader.MAX_BATCH_BYTES) {
            throw new IllegalStateException("a batch outgrew " + BatchHeader.MAX_BATCH_BYTES + " bytes");
        }
        return claim(sizeBytes);
    }

    /** Takes room in the newest chunk, starting another if need be, and returns its index there. */
    private int claim(int sizeBytes) {
        if (newest.buffer.capacity() - newest.usedBytes < sizeBytes) {
            newest = addChunk(sizeBytes);
        }
        int start = newest.usedBytes;
        newest.usedBytes += sizeBytes;
        endAddress += sizeBytes;
        return start;
    }

    private Chunk addChunk(int atLeastBytes) {
        ByteBuffer buffer;
        if (atLeastBytes > chunkBytes) {
            buffer = ByteBuffer.allocate(atLeastBytes);
        } else {
            buffer = freeBuffers.isEmpty() ? ByteBuffer.allocateDirect(chunkBytes) : freeBuffers.pop();
        }
        Chunk chunk = new Chunk(buffer, endAddress);
        chunks.add(chunk);
        return chunk;
    }
}
