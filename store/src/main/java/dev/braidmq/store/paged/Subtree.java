package dev.braidmq.store.paged;

/** A page with all that is below it, as its parent sees it: in memory because it has changed, or on disk. */
abstract sealed class Subtree permits Node, StoredPage {
    /** How far it is above the leaves. */
    final int level;

    // The sums over all its entries, as in Totals.
    long count;
    long bytes;
    long heldBytes;

    Subtree(int level) {
        this.level = level;
    }

    final void addTotals(long moreCount, long moreBytes, long moreHeldBytes) {
        count += moreCount;
        bytes += moreBytes;
        heldBytes += moreHeldBytes;
    }

    final void addTotals(Subtree other, int sign) {
        addTotals(sign * other.count, sign * other.bytes, sign * other.heldBytes);
    }
}
