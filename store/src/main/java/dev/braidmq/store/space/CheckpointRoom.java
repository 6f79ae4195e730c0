package dev.braidmq.store.space;

import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Index;

/**
 * How much free space it takes to replace both checkpoints. The state is taken to have grown by every record since the
 * last one, which errs towards too much. Owned by the engine thread.
 */
public final class CheckpointRoom {
    private final Index index;
    private long newestBytes;
    private long olderBytes;
    private long grownBytes;
    private long grownBytesWhenFrozen;

    public CheckpointRoom(Index index, long newestBytes, long olderBytes) {
        this.index = index;
        this.newestBytes = newestBytes;
        this.olderBytes = olderBytes;
    }

    public void recorded(long sizeBytes) {
        grownBytes += sizeBytes;
    }

    public void frozen() {
        grownBytesWhenFrozen = grownBytes;
    }

    /** Hears that the state that was frozen last is on the disk. */
    public void written(long sizeBytes) {
        olderBytes = newestBytes;
        newestBytes = sizeBytes;
        grownBytes -= grownBytesWhenFrozen;
    }

    public void olderDeleted() {
        olderBytes = 0;
    }

    public long newestBytes() {
        return newestBytes;
    }

    /** Returns the part of {@link #neededBytes} that is only a guess, which the next checkpoint replaces with a fact. */
    public long guessedBytes() {
        return 2 * grownBytes + index.paged().paging().unwrittenBytes();
    }

    /** The first is written beside both that there are, and the second once the older has gone. */
    public long neededBytes() {
        long nextBytes = newestBytes + grownBytes;
        return nextBytes
                + Math.max(0, nextBytes - olderBytes)
                + index.residentEntries() * Entry.BYTES
                + index.paged().paging().neededBytes();
    }
}
