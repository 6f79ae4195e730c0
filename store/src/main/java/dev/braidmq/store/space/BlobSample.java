package dev.braidmq.store.space;

import java.util.Arrays;

/**
 * Estimates the total size of the distinct blobs among any number of references, in fixed memory.
 *
 * <p>It is a priority sample. A blob's rank is a hash of its address divided by its size, so a second reference changes
 * nothing, and the lowest ranks are kept. The result is exact for fewer blobs than it keeps, and is otherwise typically
 * within a fifth.
 */
public final class BlobSample {
    private static final int KEPT = 32;
    private static final double HASH_RANGE = 0x1p53;

    private final long salt;

    /** Ascending. Each is the bits of a positive float, the rank, followed by the blob's size. */
    private long[] lowest = {};

    /** Another salt draws another sample, so that no file is misjudged every time. */
    public BlobSample(long salt) {
        this.salt = salt;
    }

    public void add(long address, int sizeBytes) {
        float rank = (float) (((mix(address ^ mix(salt)) >>> 11) + 1) / (HASH_RANGE * sizeBytes));
        long item = (long) Float.floatToRawIntBits(rank) << Integer.SIZE | sizeBytes;
        if (lowest.length == KEPT && item >= lowest[KEPT - 1]) {
            return;
        }
        int at = -Arrays.binarySearch(lowest, item) - 1;
        if (at >= 0) {
            lowest = lowest.length < KEPT ? Arrays.copyOf(lowest, lowest.length + 1) : lowest;
            System.arraycopy(lowest, at, lowest, at + 1, lowest.length - at - 1);
            lowest[at] = item;
        }
    }

    public long estimateBytes() {
        // A blob below this size was kept only by chance, and stands for that many bytes of its like.
        double certainBytes =
                lowest.length < KEPT ? 0 : 1.0 / Float.intBitsToFloat((int) (lowest[KEPT - 1] >>> Integer.SIZE));
        return (long) Arrays.stream(lowest)
                .limit(KEPT - 1)
                .mapToDouble(item -> Math.max((int) item, certainBytes))
                .sum();
    }

    private static long mix(long value) {
        long mixed = (value ^ value >>> 30) * 0xbf58476d1ce4e5b9L;
        mixed = (mixed ^ mixed >>> 27) * 0x94d049bb133111ebL;
        return mixed ^ mixed >>> 31;
    }
}
