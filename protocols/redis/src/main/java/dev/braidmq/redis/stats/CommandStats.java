package dev.braidmq.redis.stats;

/** How often one command has run in one vhost, and for how long. */
public final class CommandStats {
    /** The last one takes all that lasted more than 2^30 microseconds. */
    public static final int BUCKETS = 32;

    public final String name;

    public long callCount;

    /** Calls that were refused before they ran. They are not in {@link #callCount}. */
    public long rejectedCount;

    public long failedCount;

    private final long[] buckets = new long[BUCKETS];
    private long timedCount;
    private long totalNanos;

    CommandStats(String name) {
        this.name = name;
    }

    /** Notes how long a call took. Those within a transaction or script are not timed, which spares reading the clock. */
    public void time(long nanos) {
        timedCount++;
        totalNanos += nanos;
        buckets[Math.min(BUCKETS - 1, Long.SIZE - Long.numberOfLeadingZeros(Math.max(0, nanos - 1) / 1000))]++;
    }

    public long timedCount() {
        return timedCount;
    }

    public long totalMicros() {
        return totalNanos / 1000;
    }

    public double meanMicros() {
        return totalNanos / 1e3 / Math.max(1, timedCount);
    }

    /** Returns how many calls took at most 2^bucket microseconds, and more than those of the bucket before. */
    public long countIn(int bucket) {
        return buckets[bucket];
    }
}
