package dev.braidmq.engine.queue;

import dev.braidmq.store.index.OffsetSet;

/**
 * Which of a cursor's messages a consumer could get now. Leases take offsets out of it and put them back, and no record
 * says so: after a restart everything unsettled is ready again. It is kept in the {@link Cursor} because every append
 * and every length limit needs it. An idle cursor has none.
 */
final class ReadySet {
    /** Everything that is not ready: settled, leased, or finished and about to be settled. */
    final OffsetSet taken;

    long readyBytes;

    /** Anything below has been handed to a consumer, although the open batch may have yet to say so. */
    long handedOutTo;

    ReadySet(OffsetSet taken, long readyBytes) {
        this.taken = taken;
        this.readyBytes = readyBytes;
    }
}
