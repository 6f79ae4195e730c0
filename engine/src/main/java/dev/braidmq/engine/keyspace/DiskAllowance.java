package dev.braidmq.engine.keyspace;

import dev.braidmq.store.Store;
import dev.braidmq.store.space.Headroom;

/** What the keys may still take of a disk that is low on space. All clients share it. */
public final class DiskAllowance {
    /** What a worker may write about a job that it has popped, besides two copies of the job. */
    private static final int BYTES_PER_POP = 8 << 10;

    private static final long MAX_EARNED_BYTES = 4 << 20;

    /** How far moves and pending entries may grow the keys in the reserve, since checkpoints grow with them. */
    private static final long MAX_GROWTH_BYTES = 4 << 20;

    /** How far workers' notes and scripts may grow the keys in the reserve, with what they keep of the log. Moves stop later. */
    private static final long MAX_WORK_GROWTH_BYTES = 3 << 20;

    /** How far the notes of a job library that is about to delete may grow them. Scripts that only remove stop later. */
    private static final long MAX_NOTE_GROWTH_BYTES = 7 << 19;

    /** How far scripts that begin by deleting may grow them with what they keep of the log, if they turn out to add. */
    private static final long MAX_TRIED_GROWTH_BYTES = 8 << 20;

    /** A request of this size may begin whatever is left, as the spare segments have room for it. */
    private static final long SMALL_REQUEST_BYTES = 64 << 10;

    /** A script that was allowed to begin may log this much, whatever is left. */
    private static final long SMALL_EFFECT_BYTES = 1 << 20;

    private final Store store;
    private long earnedBytes;
    private long leastCostBytes = Long.MAX_VALUE;
    private long leastTotalBytes = Long.MAX_VALUE;
    private boolean beganWithoutRoomToWork;
    private boolean beganOvergrown;
    private long grownCostBytes;
    private long grownTotalBytes;
    private long batchBytesAtBegin;

    DiskAllowance(Store store) {
        this.store = store;
    }

    public boolean isLow() {
        return store.isLowOnSpace();
    }

    /**
     * Whether a request that takes a job and writes about it may begin. That goes by how things stood when the command at hand
     * began, so that it is not refused halfway.
     */
    public boolean hasRoomToWork(long sizeBytes) {
        return !beganWithoutRoomToWork && (sizeBytes <= SMALL_REQUEST_BYTES || fits(sizeBytes));
    }

    /** Whether a script that begins by deleting may be tried, though there is no room to work. */
    public boolean hasRoomToDelete(long sizeBytes) {
        return grownTotalBytes <= MAX_TRIED_GROWTH_BYTES && sizeBytes <= SMALL_REQUEST_BYTES;
    }

    /** Whether a job library may note that it is about to delete, or has found nothing to. */
    public boolean hasRoomToNote(long sizeBytes) {
        return grownCostBytes <= MAX_NOTE_GROWTH_BYTES && hasRoomToDelete(sizeBytes);
    }

    /** Whether the disk could take so many bytes, and checkpoints after them. */
    public boolean fits(long sizeBytes) {
        return sizeBytes <= store.bytesLeft();
    }

    /** Whether a script that has changed keys may add so much more. Only one that would fill the disk may not. */
    public boolean mayFinish(long sizeBytes) {
        return fits(sizeBytes) || store.openBatchBytes() - batchBytesAtBegin + sizeBytes <= SMALL_EFFECT_BYTES;
    }

    /**
     * Whether pops have earned a write of so many bytes below the watermark. Job libraries note a job in other keys right
     * after they pop it, often on another connection, and lose it if that is refused.
     */
    public boolean isEarned(long sizeBytes) {
        return sizeBytes <= earnedBytes && hasRoomToWork(sizeBytes);
    }

    public void spend(long sizeBytes) {
        earnedBytes = Math.max(0, earnedBytes - sizeBytes);
    }

    /** Whether the keys had grown in the reserve by all that they may when the command at hand began. */
    public boolean beganOvergrown() {
        return beganOvergrown;
    }

    void begin(long costBytes, long loggedBytes) {
        boolean inReserve = store.headroom() == Headroom.RESERVE;
        long totalBytes = costBytes + loggedBytes;
        batchBytesAtBegin = store.openBatchBytes();
        leastTotalBytes = inReserve ? Math.min(leastTotalBytes, totalBytes) : Long.MAX_VALUE;
        leastCostBytes = inReserve ? Math.min(leastCostBytes, costBytes) : Long.MAX_VALUE;
        grownCostBytes = inReserve ? costBytes - leastCostBytes : 0;
        grownTotalBytes = inReserve ? totalBytes - leastTotalBytes : 0;
        beganOvergrown = grownCostBytes > MAX_GROWTH_BYTES;
        beganWithoutRoomToWork = beganOvergrown || grownTotalBytes > MAX_WORK_GROWTH_BYTES;
    }

    /** Hears that a job has been taken from a list or a sorted set. */
    public void popped(int itemBytes) {
        earnedBytes = Math.min(MAX_EARNED_BYTES, earnedBytes + BYTES_PER_POP + 2L * itemBytes);
    }

    void requireRoomToGrow() {
        if (beganOvergrown) {
            throw new KeyspaceException(KeyspaceException.Kind.NO_SPACE, "the disk is almost full");
        }
    }
}
