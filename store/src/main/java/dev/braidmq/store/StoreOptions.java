package dev.braidmq.store;

/**
 * How a store behaves. Every other size follows from these, so that a test can shrink the whole store.
 *
 * @param syncEachCommit whether a commit waits for the sync, rather than only for the write
 * @param freeMinBytes the free space below which publishers are blocked
 * @param segmentBytes the size at which a segment is left for the next
 * @param tailEntries how many index entries may stay in the tails of sequences over a checkpoint
 */
public record StoreOptions(boolean syncEachCommit, long freeMinBytes, int segmentBytes, int tailEntries) {
    public static StoreOptions of(boolean syncEachCommit, long freeMinBytes) {
        return new StoreOptions(syncEachCommit, freeMinBytes, 16 << 20, 200_000);
    }

    int chunkBytes() {
        return segmentBytes / 16;
    }

    /** A batch is closed at the first boundary between commands once it is this large. */
    int batchBytes() {
        return segmentBytes / 64;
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
