package dev.braidmq.engine.queue;

import dev.braidmq.engine.mailbox.QueueEntries;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A queue's progress through one of its sequences. What it has settled, it releases: at once, unless its queue has a
 * retention.
 */
@Durable
public class Cursor {
    private final Queue queue;
    private final int lane;
    private final Sequence sequence;

    /** Anything below may have been seen by a consumer. */
    private long deliveredTo;

    private boolean hasDeadlines;

    /** How often each unsettled message has come back, where the queue counts that. */
    private @Nullable TreeMap<Long, Integer> returns;

    /** Marked by an older format as yet to be dead-lettered. The next start sends them on. */
    private @Nullable OffsetSet rejected;

    private long rejectedBytes;

    /** Settled, and not released by this cursor. */
    protected final OffsetSet retained = new OffsetSet();

    private long retainedBytes;
    private final ReadySet readySet;

    protected Cursor(Queue queue, int lane, Sequence sequence) {
        this.queue = queue;
        this.lane = lane;
        this.sequence = sequence;
        this.readySet = new ReadySet(sequence.copyOfReleased(), sequence.bodyBytes());
    }

    public Queue queue() {
        return queue;
    }

    public int lane() {
        return lane;
    }

    public Sequence sequence() {
        return sequence;
    }

    public long readyCount() {
        return Math.max(0, endOffset() - readySet.taken.size());
    }

    /** Returns the offset below which it may read. */
    public long endOffset() {
        return sequence.endOffset();
    }

    boolean isUnsettled(long offset) {
        return nextUnsettled(offset) == offset;
    }

    /** Returns the first offset at or after one that is neither settled nor released. */
    public long nextUnsettled(long from) {
        long offset = sequence.nextKept(from);
        while (retained.contains(offset)) {
            offset = sequence.nextKept(retained.nextAbsent(offset));
        }
        return offset;
    }

    /** Returns the first retained offset at or after one, or Long.MAX_VALUE. */
    public long nextSettled(long offset) {
        return retained.nextPresent(offset);
    }

    /** Whether an unsettled message is not ready. */
    public boolean isTaken(long offset) {
        return readySet.taken.contains(offset);
    }

    boolean retainsAny() {
        return !retained.isEmpty();
    }

    public long retainedBytes() {
        return retainedBytes;
    }

    public long readyBytes() {
        return readySet.readyBytes;
    }

    /** Returns the oldest ready offset, or the end. */
    public long head() {
        return readySet.taken.nextAbsent(0);
    }

    /** Returns the first ready offset at or after one, or the end. */
    public long nextReady(long from) {
        return readySet.taken.nextAbsent(from);
    }

    public OffsetSet ready() {
        return readySet.taken.absentBelow(endOffset());
    }

    public boolean wasDelivered(long offset) {
        return offset < Math.max(deliveredTo, readySet.handedOutTo);
    }
    /** Returns how often a message had come back when it was appended to this lane. */
    protected int returnsWhenAppended(Entry entry) {
        return QueueEntries.returnCount(entry);
    }

    /** Returns how often a message has come back. A crash forgets its leases, but not that there was one. */
    int returnCount(long offset, int whenAppended) {
        Integer counted = returns == null ? null : returns.get(offset);
        return counted != null ? counted : whenAppended + (wasDelivered(offset) ? 1 : 0);
    }

    /** Whether the head has to be looked at for its age or its delivery count. */
    public boolean headMayDie() {
        return readyCount() > 0
                && (hasDeadlines
                        || queue.settings().ttlMillis() != QueueSettings.NONE
                        || returnCount(head(), 0) > queue.settings().deliveryLimit());
    }

    /** Returns the oldest offset that awaits dead-lettering, or -1. */
    public long firstRejected() {
        return rejected == null ? -1 : rejected.nextPresent(0);
    }

    /** Returns what it has settled that its sequence has not released. */
    public OffsetSet ownSettled() {
        return retained.copy();
    }

    /** Takes a ready message. */
    void take(long offset, int bodyBytes) {
        readySet.taken.add(offset);
        readySet.readyBytes -= bodyBytes;
    }

    void take(OffsetSet offsets, long bodyBytes) {
        take(offsets);
        readySet.readyBytes -= bodyBytes;
    }

    protected void take(OffsetSet offsets) {
        readySet.taken.addAll(offsets);
    }

    /** Takes a ready message that a consumer is about to get. */
    void handOut(long offset, int bodyBytes) {
        take(offset, bodyBytes);
        readySet.handedOutTo = Math.max(readySet.handedOutTo, offset + 1);
    }

    void takeAllReady() {
        readySet.taken.add(0, endOffset());
        readySet.readyBytes = 0;
    }

    /** Makes leased messages ready again, in their old places. */
    void putBack(OffsetSet offsets, long bodyBytes) {
        readySet.taken.removeAll(offsets);
        readySet.readyBytes += bodyBytes;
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

    /** Makes ready all that is unsettled. */
    @Applies
    protected void forgetLeases() {
        readySet.taken = sequence.copyOfReleased();
        reconcileRetained(readySet.taken);
        readySet.taken.addAll(retained);
        if (rejected != null) {
            // Salvage may have released what was rejected, or lost the record that appended it.
            rejected.removeAll(readySet.taken);
            rejected.removeAll(OffsetSet.of(sequence.endOffset(), Long.MAX_VALUE));
            readySet.taken.addAll(rejected);
            forgetRejectedIfEmpty();
        }
        readySet.readyBytes = sequence.bodyBytes() - rejectedBytes - retainedBytes;
    }

    /** Takes account of what salvage has released. */
    @Applies
    protected void reconcileRetained(OffsetSet released) {
        retained.removeAll(released);
        retained.removeAll(OffsetSet.of(sequence.endOffset(), Long.MAX_VALUE));
        retainedBytes = retained.isEmpty() ? 0 : Math.min(retainedBytes, sequence.bodyBytes());
    }

    @Applies
    public void append(long offset, Entry entry) {
        sequence.append(offset, entry);
        hasDeadlines |= entry.deadlineMillis() != 0;
        readySet.readyBytes += entry.bodyBytes();
    }

    @Applies
    void delivered(long toOffset) {
        deliveredTo = Math.max(deliveredTo, toOffset);
    }

    @Applies
    void returned(long offset, int count) {
        if (returns == null) {
            returns = new TreeMap<>();
        }
        returns.put(offset, count);
    }

    @Applies
    void rejected(OffsetSet offsets, long bodyBytes) {
        if (rejected == null) {
            rejected = new OffsetSet();
        }
        rejected.addAll(offsets);
        rejectedBytes += bodyBytes;
        forgetRejectedIfEmpty();
    }

    @Applies
    void buried(long offset, int bodyBytes) {
        if (rejected != null && rejected.contains(offset)) {
            rejected.remove(offset);
            rejectedBytes -= bodyBytes;
            forgetRejectedIfEmpty();
        }
        settled(OffsetSet.of(offset, offset + 1), bodyBytes);
    }

    /** Forgets that messages await dead-lettering, as they have been removed. */
    @Applies
    protected void forgetRejected(OffsetSet offsets) {
        if (rejected != null) {
            rejected.removeAll(offsets);
            forgetRejectedIfEmpty();
        }
    }

    @Applies
    protected void markSettled(OffsetSet offsets, long bodyBytes) {
        if (queue.settings().retentionMillis() == 0) {
            sequence.release(offsets, bodyBytes);
        } else {
            retained.addAll(offsets);
            retainedBytes += bodyBytes;
        }
    }

    /** Makes retained messages ready again. */
    @Applies
    void rewind(OffsetSet offsets, long bodyBytes) {
        unretain(offsets, bodyBytes);
        putBack(offsets, bodyBytes);
    }

    /** Releases retained messages. */
    @Applies
    void forget(OffsetSet offsets, long bodyBytes) {
        unretain(offsets, bodyBytes);
        sequence.release(offsets, bodyBytes);
    }

    @Applies
    protected void settled(OffsetSet offsets, long bodyBytes) {
        markSettled(offsets, bodyBytes);
        hasDeadlines &= sequence.size() > 0;
        if (returns != null) {
            for (Long offset = returns.ceilingKey(offsets.nextPresent(0));
                    offset != null;
                    offset = returns.ceilingKey(offsets.nextPresent(offset + 1))) {
                if (offsets.contains(offset)) {
                    returns.remove(offset);
                }
            }
            returns = returns.isEmpty() ? null : returns;
        }
    }

    @Applies
    void restore(CursorChanges.Restored state) {
        delivered(state.deliveredTo());
        retained.addAll(state.settled());
        retainedBytes = state.settledBytes();
        hasDeadlines = state.hasDeadlines();
        state.returns().forEach(this::returned);
        rejected(state.rejected(), state.rejectedBytes());
    }

    @Applies
    private void unretain(OffsetSet offsets, long bodyBytes) {
        retained.removeAll(offsets);
        retainedBytes = retained.isEmpty() ? 0 : retainedBytes - bodyBytes;
    }

    @Applies
    private void forgetRejectedIfEmpty() {
        if (rejected != null && rejected.isEmpty()) {
            rejected = null;
            rejectedBytes = 0;
        }
    }
}
