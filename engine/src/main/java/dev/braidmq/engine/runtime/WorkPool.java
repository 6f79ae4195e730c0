package dev.braidmq.engine.runtime;

import dev.braidmq.shares.FairShares;

/**
 * The heap that all clients hold for one kind of work in progress. It has a total of its own, which shrinks while the
 * other kinds and the {@link MemoryBudget} leave less than that.
 */
public final class WorkPool {
    private final MemoryBudget budget;
    private final long maxBytes;
    private final long floorBytes;
    private long usedBytes;

    WorkPool(MemoryBudget budget, long maxBytes, long floorBytes) {
        this.budget = budget;
        this.maxBytes = maxBytes;
        this.floorBytes = Math.min(floorBytes, maxBytes);
    }

    /** Notes that it holds so many more bytes or, if negative, fewer. */
    public void add(long bytes) {
        usedBytes += bytes;
        budget.countWork(bytes);
    }

    public long usedBytes() {
        return usedBytes;
    }

    /** Returns its total as it is now. */
    public long totalBytes() {
        return Math.min(maxBytes, Math.max(floorBytes, usedBytes + budget.freeWorkBytes()));
    }

    /** Shares it among clients, each of whom may hold between two sizes. */
    public FairShares share(long mostEachBytes, long leastEachBytes) {
        return shareInUnits(1, mostEachBytes, leastEachBytes);
    }

    /** Does the same, for things of one size that are counted. */
    FairShares shareInUnits(long unitBytes, long mostEach, long leastEach) {
        return new FairShares(new Units(this, unitBytes), mostEach, leastEach);
    }

    private record Units(WorkPool pool, long unitBytes) implements FairShares.Pool {
        @Override
        public long total() {
            return pool.totalBytes() / unitBytes;
        }

        @Override
        public void add(long amount) {
            pool.add(amount * unitBytes);
        }
    }
}
