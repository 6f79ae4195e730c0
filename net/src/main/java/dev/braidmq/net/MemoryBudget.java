package dev.braidmq.net;

import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/**
 * Bounds one kind of buffer over all connections. Each may have a generous share until the total is reached, and then
 * only a small one: enough to make progress, so that clients that hoard cannot stop the others.
 */
public final class MemoryBudget {
    private static final int TIGHT_SHARE_BYTES = 8 << 10;

    private final LongSupplier totalBytes;
    private final LongConsumer onChange;
    private final int shareBytes;
    private long usedBytes;

    public MemoryBudget(long totalBytes, int shareBytes) {
        this(() -> totalBytes, bytes -> {}, shareBytes);
    }

    /** Makes one that is part of something larger, which says what its total is now and hears of each change. */
    public MemoryBudget(LongSupplier totalBytes, LongConsumer onChange, int shareBytes) {
        this.onChange = onChange;
        this.totalBytes = totalBytes;
        this.shareBytes = shareBytes;
    }

    /** Notes that a connection has taken so many more bytes or, if negative, fewer. */
    public void add(long bytes) {
        usedBytes += bytes;
        onChange.accept(bytes);
    }

    /** Whether even the small shares have added up to too much, so that nobody may take more. */
    public boolean isExhausted() {
        return usedBytes >= 3 * totalBytes.getAsLong();
    }

    /** Whether more is held than the shares alone usually add up to, so that what has no share should wait. */
    boolean isCrowded() {
        return usedBytes >= 2 * totalBytes.getAsLong();
    }

    /** Returns how much one connection may hold now. */
    public int shareBytes() {
        return usedBytes < totalBytes.getAsLong() ? shareBytes : TIGHT_SHARE_BYTES;
    }
}
