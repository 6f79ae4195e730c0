package dev.braidmq.engine.runtime;

import java.util.function.BooleanSupplier;

/**
 * Bounds what clients can declare while only the disk's reserve is left. Consumers need a little to start, such as a queue
 * for replies or a group. It goes by the price in memory, which is more than a thing takes in a checkpoint.
 */
final class DeclarationRoom {
    static final long ALLOWANCE_BYTES = 4 << 20;

    private final BooleanSupplier isInReserve;
    private final MemoryLedger ledger;

    /** The least that was declared since the reserve was reached. */
    private long leastBytes = Long.MAX_VALUE;

    DeclarationRoom(BooleanSupplier isInReserve, MemoryLedger ledger) {
        this.isInReserve = isInReserve;
        this.ledger = ledger;
    }

    boolean allows(long bytes, long allowanceBytes) {
        if (!isInReserve.getAsBoolean()) {
            leastBytes = Long.MAX_VALUE;
            return true;
        }
        leastBytes = Math.min(leastBytes, ledger.totalBytes());
        return ledger.totalBytes() + bytes - leastBytes <= allowanceBytes;
    }
}
