package dev.braidmq.engine.group.leases;

import dev.braidmq.engine.queue.returns.Filed;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import org.jspecify.annotations.Nullable;

/**
 * What a group has taken of one partition from its committed offset on. A taken message is <em>leased</em> until it is
 * acknowledged, whether or not its invisibility has ended.
 *
 * <p>Which messages they are is kept here, in two bits each at most, and that is the truth. Their times and counts are in the
 * paged map. If some of those are lost, the partition's leases are given up, and their messages are delivered anew.
 */
@Durable
public final class PartitionLeases {
    private final Sequence partition;
    private final LeasePages pages;
    private final OffsetSet taken = new OffsetSet();
    private final OffsetSet leased = new OffsetSet();

    PartitionLeases(Sequence partition, LeasePages pages) {
        this.partition = partition;
        this.pages = pages;
    }

    public boolean isLeased(long offset) {
        return leased.contains(offset);
    }

    /** Returns a message's lease, unless it has none or that is lost. */
    public @Nullable PopLease leaseOf(long offset) {
        return leased.contains(offset) ? pages.get(offset) : null;
    }

    public long leasedCount() {
        return leased.size();
    }

    /** Returns an offset from which on no message is leased. */
    public long leasedEnd() {
        return leased.end();
    }

    public long acknowledgedCount() {
        return taken.size() - leased.size();
    }

    public long invisibleCount(long nowMillis) {
        return leased.isEmpty() ? 0 : Math.max(0, leased.size() - pages.endedCount(nowMillis));
    }

    /** Returns the first kept offset at or after one that has not been taken, which may be the end. */
    public long nextUntaken(long from) {
        long offset = partition.nextKept(from);
        while (taken.contains(offset)) {
            offset = partition.nextKept(taken.nextAbsent(offset));
        }
        return offset;
    }

    /** Likewise for one that has not been acknowledged. */
    public long nextUnacknowledged(long from) {
        long firstLeased = leased.nextPresent(from);
        while (firstLeased != Long.MAX_VALUE && partition.nextKept(firstLeased) != firstLeased) {
            // Salvage has released it.
            firstLeased = leased.nextPresent(firstLeased + 1);
        }
        return Math.min(firstLeased, nextUntaken(from));
    }

    /** Returns the first lease to end at or after a place. It throws for a page that cannot be read. */
    public @Nullable Filed firstEnding(Filed from) {
        return leased.isEmpty() ? null : pages.firstEnding(from);
    }

    /** Whether the paged map has as many rows as it should. */
    public boolean isIntact() {
        return leased.isEmpty() || pages.holds(leased.size());
    }

    public OffsetSet copyOfTaken() {
        return taken.copy();
    }

    public OffsetSet copyOfLeased() {
        return leased.copy();
    }

    public OffsetSet copyOfAcknowledged() {
        OffsetSet acknowledged = taken.copy();
        acknowledged.removeAll(leased);
        return acknowledged;
    }

    /** Whether all that is leased is taken, and all that is taken lies between an offset and the partition's end. */
    public boolean liesFrom(long committed) {
        OffsetSet stray = leased.copy();
        stray.removeAll(taken);
        return stray.isEmpty() && taken.nextPresent(0) >= committed && taken.end() <= partition.endOffset();
    }

    @Applies
    public void restore(OffsetSet takenOffsets, OffsetSet leasedOffsets) {
        taken.addAll(takenOffsets);
        leased.addAll(leasedOffsets);
        forgetBeyondEnd();
    }

    @Applies
    void lease(OffsetSet offsets, PopLease lease) {
        for (long at = offsets.nextPresent(0); at != Long.MAX_VALUE; at = offsets.nextPresent(at + 1)) {
            if (leased.contains(at)) {
                pages.remove(at);
            }
            pages.put(at, lease);
        }
        taken.addAll(offsets);
        leased.addAll(offsets);
        forgetBeyondEnd();
    }

    @Applies
    public void acknowledge(OffsetSet offsets) {
        endLeases(offsets);
        taken.addAll(offsets);
        forgetBeyondEnd();
    }

    /** Forgets messages, and returns whether any was leased. */
    @Applies
    boolean forget(OffsetSet offsets) {
        taken.removeAll(offsets);
        return endLeases(offsets);
    }

    /** Makes all leased messages as if they had never been delivered. */
    @Applies
    void giveUpLeases() {
        forget(leased.copy());
    }

    /** The end is short of what was taken only when salvaging a log that has lost messages. */
    @Applies
    private void forgetBeyondEnd() {
        if (taken.end() > partition.endOffset()) {
            forget(OffsetSet.of(partition.endOffset(), taken.end()));
        }
    }

    @Applies
    private boolean endLeases(OffsetSet offsets) {
        OffsetSet ended = new OffsetSet();
        for (long at = leased.nextPresent(offsets.nextPresent(0)); at < offsets.end(); ) {
            long end = Math.min(offsets.nextAbsent(at), leased.nextAbsent(at));
            if (end > at) {
                ended.add(at, end);
            }
            at = leased.nextPresent(offsets.nextPresent(end));
        }
        if (ended.isEmpty()) {
            return false;
        }
        leased.removeAll(ended);
        if (leased.isEmpty()) {
            pages.clear();
            return true;
        }
        for (long at = ended.nextPresent(0); at != Long.MAX_VALUE; at = ended.nextPresent(at + 1)) {
            pages.remove(at);
        }
        return true;
    }
}
