package dev.braidmq.store.log;

import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FormatRange;
import dev.braidmq.store.format.NewerRecordException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The start of a batch. Records follow it; a batch without any is a seal.
 *
 * <pre>
 *  0  u32  marker, to find batches again beyond damage: 0xB7A1D0C4 plus the format version of the records
 *  4  u32  CRC32C of the folder id (u64), the batch's address (u64) and bytes 8 to 40, plus the version less 1
 *  8  u32  size of the whole batch
 * 12  u32  CRC32C of the records
 * 16  u64  sequence number
 * 24  u64  durable address: everything below it had been synced when this batch was made
 * 32  u32  epoch
 * 36  u32  bytes 4 to 8 of the batch before
 * </pre>
 *
 * The checksum covers the address, so what a recycled file held before never validates. Each batch names its
 * own format because a cluster's node may be sent batches of an older one at any time after its folder was upgraded.
 */
record BatchHeader(int format, LogPosition position, int sizeBytes, int recordsCrc, long durableAddress) {
    static final int BYTES = 40;
    static final int MAX_BATCH_BYTES = 1 << 30;

    private static final int MARKER_BASE = 0xB7A1_D0C4;
    private static final int MAX_FORMAT = 255;

    void write(ByteBuffer target, int start, long folderId) {
        ByteBuffer covered = covered(folderId);
        target.putInt(start, MARKER_BASE + format).putInt(start + 4, checksum(covered));
        target.put(start + 8, covered, 2 * Long.BYTES, BYTES - 8);
    }

    /** Returns the header at an index, or null if none was written there for that address. */
    static @Nullable BatchHeader read(ByteBuffer bytes, int start, long folderId, long address) {
        int format = bytes.limit() - start < BYTES ? 0 : formatAt(bytes, start);
        if (format < 1 || format > MAX_FORMAT) {
            return null;
        }
        LogPosition position =
                new LogPosition(address, bytes.getLong(start + 16), bytes.getInt(start + 32), bytes.getInt(start + 36));
        BatchHeader header = new BatchHeader(
                format, position, bytes.getInt(start + 8), bytes.getInt(start + 12), bytes.getLong(start + 24));
        boolean sound = header.sizeBytes >= BYTES
                && header.sizeBytes <= MAX_BATCH_BYTES
                && bytes.getInt(start + 4) == header.checksum(header.covered(folderId));
        return sound ? header : null;
    }

    static int formatAt(ByteBuffer bytes, int start) {
        return bytes.getInt(start) - MARKER_BASE;
    }

    static int checksumAt(ByteBuffer bytes, int start) {
        return bytes.getInt(start + 4);
    }

    long address() {
        return position.address();
    }

    /** Returns the position after this batch. */
    LogPosition next(long folderId) {
        return new LogPosition(
                address() + sizeBytes, position.nextSequence() + 1, position.epoch(), checksum(covered(folderId)));
    }

    boolean continues(LogPosition before) {
        return position.nextSequence() == before.nextSequence()
                && position.previousCrc() == before.previousCrc()
                && position.epoch() >= before.epoch();
    }

    /** @throws NewerRecordException if this release cannot read the records */
    void requireKnownFormat(FormatRange formats) {
        if (format > formats.newest()) {
            throw new NewerRecordException("a batch of format version " + format);
        }
    }

    private int checksum(ByteBuffer covered) {
        return FileHeader.checksum(covered) + format - 1;
    }

    private ByteBuffer covered(long folderId) {
        return ByteBuffer.allocate(2 * Long.BYTES + BYTES - 8)
                .putLong(folderId)
                .putLong(address())
                .putInt(sizeBytes)
                .putInt(recordsCrc)
                .putLong(position.nextSequence())
                .putLong(durableAddress)
                .putInt(position.epoch())
                .putInt(position.previousCrc())
                .flip();
    }
}
