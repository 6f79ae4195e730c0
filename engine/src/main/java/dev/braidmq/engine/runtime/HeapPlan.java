package dev.braidmq.engine.runtime;

/**
 * How the heap is divided. The store's caches and the broker itself come first. Of the rest, three quarters are the budget,
 * 15% are for work in progress, and a tenth is for checkpoints and listings, which grow with the budget.
 *
 * @param budgetBytes for all that clients create
 * @param workBytes for unacknowledged messages, open transactions and unfinished requests together
 * @param isLowered whether a setting keeps the budget below what the heap allows
 */
public record HeapPlan(long budgetBytes, long workBytes, boolean isLowered) {
    private static final long FIXED_BYTES = 44 << 20;

    /** The entries that a cluster's node caches, and those that it has yet to write or to have answered. */
    private static final long REPLICATION_BYTES = 40 << 20;

    private static final long MAX_LIST_BYTES = 256 << 20;

    /** Prices assume references of four bytes. With eight, things take half as much again. */
    public static HeapPlan ofThisJvm(boolean replicated) {
        long heapBytes = Runtime.getRuntime().maxMemory();
        return of(System.getProperty("java.vm.compressedOopsMode") != null ? heapBytes : heapBytes / 3 * 2, replicated);
    }

    public static HeapPlan of(long heapBytes) {
        return of(heapBytes, false);
    }

    public static HeapPlan of(long heapBytes, boolean replicated) {
        long restBytes = replicated
                ? Math.max(heapBytes - FIXED_BYTES - REPLICATION_BYTES, heapBytes / 4)
                : Math.max(heapBytes - FIXED_BYTES, heapBytes / 2);
        return new HeapPlan(restBytes / 4 * 3, restBytes / 20 * 3, false);
    }

    /** Returns it with a budget of at most so many bytes. */
    public HeapPlan limitedTo(long bytes) {
        return bytes < budgetBytes ? new HeapPlan(bytes, workBytes, true) : this;
    }

    /** Returns how much memory one of Redis's lists or streams may take. It follows the heap, and not a lowered budget. */
    public long listBytes() {
        return Math.min(MAX_LIST_BYTES, workBytes / 4 * 5);
    }

    /** Says how an operator gets a larger budget. */
    String wayOut() {
        return isLowered ? "raise --memory-budget" : "raise the heap with -Xmx";
    }
}
