package dev.braidmq.engine.runtime;

import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.Store;
import dev.braidmq.store.space.Headroom;

/**
 * Bounds what clients can declare while only the disk's reserve is left. Consumers need a little to start, such as a queue
 * for replies or a group. It goes by the price in memory, which is more than a thing takes in a checkpoint.
 */
public final class DeclarationRoom {
    static final long ALLOWANCE_BYTES = 4 << 20;

    private final Store store;
    private final MemoryLedger ledger;

    /** The least that was declared since the reserve was reached. */
    private long leastBytes = Long.MAX_VALUE;

    public DeclarationRoom(Store store, MemoryLedger ledger) {
        this.store = store;
        this.ledger = ledger;
    }

    void require(long bytes, long allowanceBytes, String what) {
        if (store.headroom() != Headroom.RESERVE) {
            leastBytes = Long.MAX_VALUE;
            return;
        }
        leastBytes = Math.min(leastBytes, ledger.totalBytes());
        if (ledger.totalBytes() + bytes - leastBytes > allowanceBytes) {
            throw Refusal.noSpace(what);
        }
    }
}
