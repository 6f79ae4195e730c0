package dev.braidmq.cluster.log;

import java.nio.ByteBuffer;

/**
 * Whole batches that follow one another, as Ratis's entries carry them. A run is one entry, unless it is a single
 * batch too large for that. Each entry starts with:
 *
 * <pre>
 *  0  u64  the term in which the engine that made it leads
 *  8  u64  the address that the run follows
 * 16  u32  the checksum of the batch that ends there
 * 20  u64  the address at which it ends
 * 28  u32  the checksum of its last batch
 * 32  u8   1 if it ends between the leader's tasks, where a follower may take a checkpoint
 * 33  u32  where in the run this entry's bytes belong
 * </pre>
 *
 * This layout has no version of its own. Each batch names its format, and another layout would need a new format level.
 */
public record BatchRun(
        long term, long fromAddress, int fromChecksum, long toAddress, int toChecksum, boolean endsAtRest) {
    static final int HEADER_BYTES = 37;

    static BatchRun of(ByteBuffer entry) {
        return new BatchRun(
                entry.getLong(0),
                entry.getLong(8),
                entry.getInt(16),
                entry.getLong(20),
                entry.getInt(28),
                entry.get(32) != 0);
    }

    static int offsetOf(ByteBuffer entry) {
        return entry.getInt(33);
    }

    static ByteBuffer bytesOf(ByteBuffer entry) {
        return entry.slice(HEADER_BYTES, entry.limit() - HEADER_BYTES);
    }

    int sizeBytes() {
        return Math.toIntExact(toAddress - fromAddress);
    }

    /** Returns an entry with its header written, and room for so many of the run's bytes. */
    ByteBuffer newEntry(int offset, int sizeBytes) {
        return ByteBuffer.allocate(HEADER_BYTES + sizeBytes)
                .putLong(term)
                .putLong(fromAddress)
                .putInt(fromChecksum)
                .putLong(toAddress)
                .putInt(toChecksum)
                .put((byte) (endsAtRest ? 1 : 0))
                .putInt(offset);
    }
}
