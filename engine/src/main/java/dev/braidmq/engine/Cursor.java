package dev.braidmq.engine;

import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A queue's progress through one of its sequences.
 *
 * <p>What it has settled, it releases, at once unless its queue has a retention. Until then it is in {@link #retained}. Leases are
 * volatile: they only take offsets out of the ready ones, and after a restart everything unsettled is ready again.
 */
sealed class Cursor permits SharedCursor {
    final Queue queue;
    final int lane;
    final Sequence sequence;

    // Durable. Only changes alter these.

    /** Anything below may have been seen by a consumer. */
    private long deliveredTo;

    private boolean hasDeadlines;

    /** How often each unsettled message has come back, where the queue counts that. */
    private @Nullable TreeMap<Long, Integer> returns;

    /** Marked by format 1 as yet to be dead-lettered. See {@link Format1Rejections}. */
    private @Nullable OffsetSet rejected;

    private long rejectedBytes;

    /** Settled, and not released by this cursor. */
    final OffsetSet retained = new OffsetSet();

    private long retainedBytes;

    // Volatile.

    /** Everything that is not ready: settled, leased, rejected, or finished and about to be settled. */
    private OffsetSet taken;

    private long readyBytes;

    /** What the open batch will say of this cursor when it closes. */
    @Nullable
    Progress progress;

    @Nullable
    SequenceReader reader;

    @Nullable
    Declined declined;

    Cursor(Queue queue, int lane, Sequence sequence) {
        this.queue = queue;
        this.lane = lane;
        this.sequence = sequence;
        this.taken = sequence.copyOfReleased();
        this.readyBytes = sequence.bodyBytes();
    }

    long readyCount() {
        return Math.max(0, endOffset() - taken.size());
    }

    /** Returns the offset below which it may read. */
    long endOffset() {
        return sequence.endOffset();
    }

    boolean isUnsettled(long offset) {
        return nextUnsettled(offset) == offset;
    }

    /** Returns the first offset at or after one that is neither settled nor released. */
    long nextUnsettled(long from) {
        long offset = sequence.nextKept(from);
        while (retained.contains(offset)) {
            offset = sequence.nextKept(retained.nextAbsent(offset));
        }
        return offset;
    }

    /** Returns the first retained offset at or after one, or Long.MAX_VALUE. */
    long nextSettled(long offset) {
        return retained.nextPresent(offset);
    }

    /** Whether an unsettled message is not ready. */
    boolean isTaken(long offset) {
        return taken.contains(offset);
    }

    long retainedBytes() {
        return retainedBytes;
    }

    long readyBytes() {
        return readyBytes;
    }

    /** Returns the oldest ready offset, or the end. */
    long head() {
        return taken.nextAbsent(0);
    }

    OffsetSet ready() {
        return taken.absentBelow(endOffset());
    }

    boolean wasDelivered(long offset) {
        return offset < deliveredTo || (progress != null && offset < progress.deliveredTo);
    }

    /** Returns how often a message has come back. A crash forgets its leases, but not that there was one. */
    int returnCount(long offset, int whenAppended) {
        Integer counted = returns == null ? null : returns.get(offset);
        return counted != null ? counted : whenAppended + (wasDelivered(offset) ? 1 : 0);
    }

    /** Whether the head has to be looked at for its age or its delivery count. */
    boolean headMayDie() {
        return readyCount() > 0
                && (hasDeadlines
                        || queue.settings.ttlMillis() != QueueSettings.NONE
                        || returnCount(head(), 0) > queue.settings.deliveryLimit());
    }

    /** Returns the oldest offset that awaits dead-lettering, or -1. */
    long firstRejected() {
        return rejected == null ? -1 : rejected.from(0);
    }

    /** Takes a ready message. */
    void take(long offset, int bodyBytes) {
        taken.add(offset);
        readyBytes -= bodyBytes;
    }

    void take(OffsetSet offsets) {
        taken.addAll(offsets);
    }

    void takeAllReady() {
        taken.add(0, endOffset());
        readyBytes = 0;
    }

    /** Makes leased messages ready again, in their old places. */
    void putBack(OffsetSet offsets, long bodyBytes) {
        taken.removeAll(offsets);
        readyBytes += bodyBytes;
    }

    /** Forgets all leases. */
    void resetVolatileState() {
        taken = sequence.copyOfReleased();
        reconcileRetained(taken);
        taken.addAll(retained);
        if (rejected != null) {
            // Salvage may have released what was rejected, or lost the record that appended it.
            rejected.removeAll(taken);
            rejected.removeAll(OffsetSet.of(sequence.endOffset(), Long.MAX_VALUE));
            taken.addAll(rejected);
            forgetRejectedIfEmpty();
        }
        readyBytes = sequence.bodyBytes() - rejectedBytes - retainedBytes;
    }

    /** Takes account of what salvage has released. */
    void reconcileRetained(OffsetSet released) {
        retained.removeAll(released);
        retained.removeAll(OffsetSet.of(sequence.endOffset(), Long.MAX_VALUE));
        retainedBytes = retained.isEmpty() ? 0 : Math.min(retainedBytes, sequence.bodyBytes());
    }

    void append(long offset, Entry entry) {
        sequence.append(offset, entry);
        hasDeadlines |= entry.deadlineMillis() != 0;
        readyBytes += entry.bodyBytes();
    }

    void delivered(long toOffset) {
        deliveredTo = Math.max(deliveredTo, toOffset);
    }

    void returned(long offset, int count) {
        if (returns == null) {
            returns = new TreeMap<>();
        }
        returns.put(offset, count);
    }

    void rejected(OffsetSet offsets, long bodyBytes) {
        if (rejected == null) {
            rejected = new OffsetSet();
        }
        rejected.addAll(offsets);
        rejectedBytes += bodyBytes;
        forgetRejectedIfEmpty();
    }

    void buried(long offset, int bodyBytes) {
        if (rejected != null && rejected.contains(offset)) {
            rejected.remove(offset);
            rejectedBytes -= bodyBytes;
            forgetRejectedIfEmpty();
        }
        settled(OffsetSet.of(offset, offset + 1), bodyBytes);
    }

    /** Forgets that messages await dead-lettering, as they have been removed. */
    void forgetRejected(OffsetSet offsets) {
        if (rejected != null) {
            rejected.removeAll(offsets);
            forgetRejectedIfEmpty();
        }
    }

    /** Returns what it has settled that its sequence has not released. */
    OffsetSet ownSettled() {
        return retained.copy();
    }

    void markSettled(OffsetSet offsets, long bodyBytes) {
        if (queue.settings.retentionMillis() == 0) {
            sequence.release(offsets, bodyBytes);
        } else {
            retained.addAll(offsets);
            retainedBytes += bodyBytes;
        }
    }

    /** Makes retained messages ready again. */
    void rewind(OffsetSet offsets, long bodyBytes) {
        unretain(offsets, bodyBytes);
        putBack(offsets, bodyBytes);
    }

    /** Releases retained messages. */
    void forget(OffsetSet offsets, long bodyBytes) {
        unretain(offsets, bodyBytes);
        sequence.release(offsets, bodyBytes);
    }

    void settled(OffsetSet offsets, long bodyBytes) {
        markSettled(offsets, bodyBytes);
        hasDeadlines &= sequence.size() > 0;
        if (returns != null) {
            for (int range = 0; range < offsets.rangeCount(); range++) {
                returns.subMap(offsets.from(range), offsets.to(range)).clear();
            }
            returns = returns.isEmpty() ? null : returns;
        }
    }

    void restore(CursorChanges.Restored state) {
        delivered(state.deliveredTo());
        retained.addAll(state.settled());
        retainedBytes = state.settledBytes();
        hasDeadlines = state.hasDeadlines();
        state.returns().forEach(this::returned);
        rejected(state.rejected(), state.rejectedBytes());
    }

    CursorChanges.Restored snapshot() {
        return new CursorChanges.Restored(
                this,
                deliveredTo,
                ownSettled(),
                retainedBytes,
                hasDeadlines,
                returns == null ? Map.of() : new TreeMap<>(returns),
                rejected == null ? new OffsetSet() : rejected.copy(),
                rejectedBytes);
    }

    private void unretain(OffsetSet offsets, long bodyBytes) {
        retained.removeAll(offsets);
        retainedBytes = retained.isEmpty() ? 0 : retainedBytes - bodyBytes;
    }

    private void forgetRejectedIfEmpty() {
        if (rejected != null && rejected.isEmpty()) {
            rejected = null;
            rejectedBytes = 0;
        }
    }

    /** A compressed message that a consumer could not take once it was inflated. */
    record Declined(long offset, int inflatedBytes) {}

    /** Deliveries and acknowledgements that one batch coalesces into one record. */
    static final class Progress {
        final OffsetSet settled = new OffsetSet();
        long settledBytes;
        long deliveredTo;
    }
}
