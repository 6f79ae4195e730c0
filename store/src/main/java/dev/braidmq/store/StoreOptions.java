package dev.braidmq.store;

import dev.braidmq.store.format.FormatRange;

/**
 * How a store behaves. Every other size follows from these, so that a test can shrink the whole store.
 *
 * @param syncEachCommit whether a commit waits for the sync, rather than only for the write
 * @param freeMinBytes the free space below which publishers are blocked
 * @param segmentBytes the size at which a segment is left for the next
 * @param tailEntries how many index entries may stay in the tails of sequences over a checkpoint
 * @param replicated whether the store is a {@link Replica}, whose commits come from a cluster
 * @param formats those that it may write and share with other nodes
 */
public record StoreOptions(
        boolean syncEachCommit,
        long freeMinBytes,
        int segmentBytes,
        int tailEntries,
        boolean replicated,
        FormatRange formats) {
    public StoreOptions(boolean syncEachCommit, long freeMinBytes, int segmentBytes, int tailEntries) {
        this(syncEachCommit, freeMinBytes, segmentBytes, tailEntries, false, FormatRange.CURRENT);
    }

    public static StoreOptions of(boolean syncEachCommit, long freeMinBytes) {
        return new StoreOptions(syncEachCommit, freeMinBytes, 16 << 20, 200_000);
    }

    /** Returns them for a member of a cluster, whose own log need not be synced for a commit. */
    public StoreOptions asReplica() {
        return new StoreOptions(false, freeMinBytes, segmentBytes, tailEntries, true, formats);
    }

    public StoreOptions withFormats(FormatRange supported) {
        return new StoreOptions(syncEachCommit, freeMinBytes, segmentBytes, tailEntries, replicated, supported);
    }

    int chunkBytes() {
        return segmentBytes / 16;
    }

    /** A batch is closed at the first boundary between commands once it is this large. */
    int batchBytes() {
        return segmentBytes / 64;
    }

    /** How many zeros a segment that grows by small synced writes gets ahead of them. */
    int padBytes() {
        return syncEachCommit ? segmentBytes / 64 : 0;
    }

    /** Publishers wait while this much is uncommitted. */
    int publisherLeadBytes() {
        return segmentBytes / 4;
    }

    /** Everything waits while this much is uncommitted. One spare segment holds more. */
    int maxLeadBytes() {
        return segmentBytes / 2;
    }

    /** How much of the committed log stays in memory. */
    int hotBytes() {
        return segmentBytes;
    }

    /** The size of each of the two caches, for blobs and for index pages. */
    int cacheBytes() {
        return segmentBytes / 2;
    }

    long checkpointBytes() {
        return 4L * segmentBytes;
    }
}
