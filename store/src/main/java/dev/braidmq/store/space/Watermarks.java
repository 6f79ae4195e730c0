package dev.braidmq.store.space;

/**
 * The amounts of free space at which the {@link Headroom} changes. The room that the next checkpoints need comes on top of
 * each, since nothing is reclaimed without them.
 *
 * <pre>
 * low       publishers stop. It is at least the configured minimum
 * reserve   all else that grows stops
 * bottom    nothing can be logged: 0, or in a cluster where a node stops taking entries
 * </pre>
 */
public record Watermarks(long lowBytes, long reserveBytes, long bottomBytes) {
    /** The reserve need not grow beyond what the largest command logs, however high the minimum is set. */
    private static final int MAX_STEP_SEGMENTS = 4;

    public static Watermarks of(long freeMinBytes, int segmentBytes, boolean replicated) {
        long stepBytes = Math.min(freeMinBytes / 4, (long) MAX_STEP_SEGMENTS * segmentBytes);
        long bottomBytes = replicated ? bottomOfCluster(freeMinBytes, segmentBytes) : 0;
        long reserveBytes = bottomBytes + Math.max(replicated ? stepBytes : 2 * stepBytes, segmentBytes / 2);
        return new Watermarks(reserveBytes + Math.max(stepBytes, segmentBytes / 2), reserveBytes, bottomBytes);
    }

    private static long bottomOfCluster(long freeMinBytes, int segmentBytes) {
        return Math.max(freeMinBytes / 2, 2L * segmentBytes);
    }
}
