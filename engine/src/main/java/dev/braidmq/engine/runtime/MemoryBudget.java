package dev.braidmq.engine.runtime;

import dev.braidmq.engine.value.Refusal;

/**
 * The memory that all sessions together hold on to. Each may have a generous share until a total is reached, and then
 * only a small one: enough to make progress, so that clients that hoard can neither stop others nor fill the heap.
 */
public final class MemoryBudget {
    /** The most that one set of leases may hold, whatever the prefetch: as many as a client can ask for. */
    public static final int MAX_LEASE_SHARE = 65_535;

    private static final int MAX_JOBS = 32;

    /** A lease takes about 200 bytes, so these take a fifth of the heap at most. */
    private final long maxLeases = Math.min(2_000_000, Runtime.getRuntime().maxMemory() / 1000);

    private long leases;
    private int jobs;
    private long uploadBytes;
    private long stagedBytes;

    /** Returns how many messages one set of leases may hold now. */
    public int leaseShare() {
        return leases < maxLeases ? MAX_LEASE_SHARE : 16;
    }

    public void countLeases(int change) {
        leases += change;
    }

    /** Returns how much a new upload may buffer before it logs a part. */
    public int uploadShareBytes() {
        return uploadBytes < 16 << 20 ? Integer.MAX_VALUE : 8 << 10;
    }

    /** Counts the buffers of bodies that are arriving. */
    public void countUpload(long changeBytes) {
        uploadBytes += changeBytes;
    }

    /** Returns what one session's transactions may hold now. It also bounds the batch of a commit. */
    public int stagedShareBytes() {
        return stagedBytes < 48 << 20 ? 16 << 20 : 16 << 10;
    }

    /** Counts what open transactions hold. */
    public void countStaged(long changeBytes) {
        stagedBytes += changeBytes;
    }
    /** Counts an operator's search or bulk action until {@link #endJob}, or refuses if too many are running. */
    public void beginJob() {
        if (jobs == MAX_JOBS) {
            throw new Refusal(
                    Refusal.Kind.LOCKED, MAX_JOBS + " searches or bulk actions are running; try again shortly");
        }
        jobs++;
    }

    public void endJob() {
        jobs--;
    }
}
