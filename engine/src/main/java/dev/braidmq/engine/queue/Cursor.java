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
    /** What most cursors never have, kept apart so that an idle queue is small. */
    @Durable
    private static final class Rare {
        /** How often each unsettled message has been delivered, if more than once and the queue counts that. */
        @Nullable
        TreeMap<Long, Integer> returns;

        /** Marked by an older format as yet to be dead-lettered. The next start sends them on. */
        @Nullable
        OffsetSet rejected;

        long rejectedBytes;

        /** Settled, and not released by this cursor. */
        final OffsetSet retained = new OffsetSet();

        long retainedBytes;
    }

    private final Queue queue;
    private final char lane;
    private final Sequence sequence;

    /** Anything below may have been seen by a consumer. */
    private long deliveredTo;

    private boolean hasDeadlines;

    private @Nullable Rare rare;

    /** Without one, all that the sequence keeps is ready. */
    private @Nullable ReadySet readySet;

    protected Cursor(Queue queue, int lane, Sequence sequence) {
        this.queue = queue;
        this.lane = (char) lane;
        this.sequence = sequence;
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
        return readySet == null ? sequence.size() : Math.max(0, endOffset() - readySet.taken.size());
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
        while (rare != null && rare.retained.contains(offset)) {
            offset = sequence.nextKept(rare.retained.nextAbsent(offset));
        }
        return offset;
    }

    /** Returns the first retained offset at or after one, or Long.MAX_VALUE. */
    public long nextSettled(long offset) {
        return rare == null ? Long.MAX_VALUE : rare.retained.nextPresent(offset);
    }

    /** Whether an unsettled message is not ready. */
    public boolean isTaken(long offset) {
        return readySet == null ? sequence.nextKept(offset) != offset : readySet.taken.contains(offset);
    }

    boolean retainsAny() {
        return rare != null && !rare.retained.isEmpty();
    }

    public long retainedBytes() {
        return rare == null ? 0 : rare.retainedBytes;
    }

    /** Returns the size of the bodies that have been delivered and have no verdict yet. */
    public long heldBytes() {
        return sequence.bodyBytes() - readyBytes() - (rare == null ? 0 : rare.retainedBytes + rare.rejectedBytes);
    }

    public long readyBytes() {
        return readySet == null ? sequence.bodyBytes() : readySet.readyBytes;
    }

    /** Returns the oldest ready offset, or the end. */
    public long head() {
        return nextReady(0);
    }

    /** Returns the first ready offset at or after one, or the end. */
    public long nextReady(long from) {
        return readySet == null ? sequence.nextKept(from) : readySet.taken.nextAbsent(from);
    }

    public OffsetSet ready() {
        return (readySet == null ? sequence.copyOfReleased() : readySet.taken).absentBelow(endOffset());
    }

    public boolean wasDelivered(long offset) {
        return offset < deliveredTo || (readySet != null && offset < readySet.handedOutTo);
    }
    /** Returns how often a message had come back when it was appended to this lane. */
    protected int returnsWhenAppended(Entry entry) {
        return QueueEntries.returnCount(entry);
    }

    /** Returns how often a ready message has come back. Its first delivery needs no record of its own. */
    int returnCount(long offset, int whenAppended) {
        Integer counted = rare == null || rare.returns == null ? null : rare.returns.get(offset);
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
        return rare == null || rare.rejected == null ? -1 : rare.rejected.nextPresent(0);
    }

    /** Returns what it has settled that its sequence has not released. */
    public OffsetSet ownSettled() {
        return rare == null ? new OffsetSet() : rare.retained.copy();
    }

    /** Takes a ready message. */
    void take(long offset, int bodyBytes) {
        ReadySet set = openReadySet();
        set.taken.add(offset);
        set.readyBytes -= bodyBytes;
    }

    void take(OffsetSet offsets, long bodyBytes) {
        take(offsets);
        openReadySet().readyBytes -= bodyBytes;
    }

    protected void take(OffsetSet offsets) {
        openReadySet().taken.addAll(offsets);
    }

    /** Takes a ready message that a consumer is about to get. */
    void handOut(long offset, int bodyBytes) {
        take(offset, bodyBytes);
        ReadySet set = openReadySet();
        set.handedOutTo = Math.max(set.handedOutTo, offset + 1);
    }

    void takeAllReady() {
        ReadySet set = openReadySet();
        set.taken.add(0, endOffset());
        set.readyBytes = 0;
    }

    /** Makes leased messages ready again, in their old places. */
    void putBack(OffsetSet offsets, long bodyBytes) {
        ReadySet set = openReadySet();
        set.taken.removeAll(offsets);
        set.readyBytes += bodyBytes;
    }

    /** Lets go of its ready set, if that says no more than its sequence does. */
    void shrink() {
        if (readySet != null
                && rare == null
                && readyCount() == sequence.size()
                && readySet.handedOutTo <= deliveredTo) {
            readySet = null;
        }
    }

    /** Whether {@link #deliveredTo} and {@link #hasDeadlines} are all that a checkpoint needs of it. */
    boolean isPlain() {
        return rare == null;
    }

    long deliveredTo() {
        return deliveredTo;
    }

    boolean hasDeadlines() {
        return hasDeadlines;
    }

    CursorChanges.Restored snapshot() {
        Rare more = rare != null ? rare : new Rare();
        return new CursorChanges.Restored(
                this,
                deliveredTo,
                ownSettled(),
                more.retainedBytes,
                hasDeadlines,
                more.returns == null ? Map.of() : new TreeMap<>(more.returns),
                more.rejected == null ? new OffsetSet() : more.rejected.copy(),
                more.rejectedBytes);
    }

    /** Makes ready all that is unsettled. */
    @Applies
    protected void forgetLeases() {
        readySet = null;
        if (rare == null) {
            return;
        }
        Rare more = rare;
        ReadySet set = openReadySet();
        reconcileRetained(set.taken);
        set.taken.addAll(more.retained);
        if (more.rejected != null) {
            // Salvage may have released what was rejected, or lost the record that appended it.
            more.rejected.removeAll(set.taken);
            more.rejected.removeAll(OffsetSet.of(sequence.endOffset(), Long.MAX_VALUE));
            set.taken.addAll(more.rejected);
            forgetWhatIsEmpty();
        }
        set.readyBytes = sequence.bodyBytes() - more.rejectedBytes - more.retainedBytes;
    }

    /** Takes account of what salvage has released. */
    @Applies
    protected void reconcileRetained(OffsetSet released) {
        Rare more = openRare();
        more.retained.removeAll(released);
        more.retained.removeAll(OffsetSet.of(sequence.endOffset(), Long.MAX_VALUE));
        more.retainedBytes = more.retained.isEmpty() ? 0 : Math.min(more.retainedBytes, sequence.bodyBytes());
    }

    /** Returns what it has settled that its sequence has not released, to be changed. */
    @Applies
    protected final OffsetSet retained() {
        return openRare().retained;
    }

    /** Whether it reads a sequence that others release, so that it always needs a ready set of its own. */
    protected boolean sharesSequence() {
        return false;
    }

    @Applies
    public void append(long offset, Entry entry) {
        sequence.append(offset, entry);
        hasDeadlines |= entry.deadlineMillis() != 0;
        if (readySet != null) {
            readySet.readyBytes += entry.bodyBytes();
        }
    }

    @Applies
    void delivered(long toOffset) {
        deliveredTo = Math.max(deliveredTo, toOffset);
    }

    @Applies
    void returned(long offset, int count) {
        Rare more = openRare();
        if (more.returns == null) {
            more.returns = new TreeMap<>();
        }
        more.returns.put(offset, count);
    }

    @Applies
    void rejected(OffsetSet offsets, long bodyBytes) {
        Rare more = openRare();
        if (more.rejected == null) {
            more.rejected = new OffsetSet();
        }
        more.rejected.addAll(offsets);
        more.rejectedBytes += bodyBytes;
        forgetWhatIsEmpty();
    }

    @Applies
    void buried(long offset, int bodyBytes) {
        if (rare != null && rare.rejected != null && rare.rejected.contains(offset)) {
            rare.rejected.remove(offset);
            rare.rejectedBytes -= bodyBytes;
        }
        settled(OffsetSet.of(offset, offset + 1), bodyBytes);
    }

    /** Forgets that messages await dead-lettering, as they have been removed. */
    @Applies
    protected void forgetRejected(OffsetSet offsets) {
        if (rare != null && rare.rejected != null) {
            rare.rejected.removeAll(offsets);
            forgetWhatIsEmpty();
        }
    }

    @Applies
    protected void markSettled(OffsetSet offsets, long bodyBytes) {
        if (queue.settings().retentionMillis() == 0) {
            sequence.release(offsets, bodyBytes);
        } else {
            retained().addAll(offsets);
            openRare().retainedBytes += bodyBytes;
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
        TreeMap<Long, Integer> returns = rare == null ? null : rare.returns;
        if (returns != null) {
            for (Long offset = returns.ceilingKey(offsets.nextPresent(0));
                    offset != null;
                    offset = returns.ceilingKey(offsets.nextPresent(offset + 1))) {
                if (offsets.contains(offset)) {
                    returns.remove(offset);
                }
            }
        }
        forgetWhatIsEmpty();
    }

    @Applies
    void restore(CursorChanges.Restored state) {
        delivered(state.deliveredTo());
        retained().addAll(state.settled());
        openRare().retainedBytes = state.settledBytes();
        hasDeadlines = state.hasDeadlines();
        state.returns().forEach(this::returned);
        rejected(state.rejected(), state.rejectedBytes());
    }

    private ReadySet openReadySet() {
        if (readySet == null) {
            readySet = new ReadySet(sequence.copyOfReleased(), sequence.bodyBytes());
        }
        return readySet;
    }

    @Applies
    private Rare openRare() {
        if (rare == null) {
            rare = new Rare();
        }
        return rare;
    }

    @Applies
    private void unretain(OffsetSet offsets, long bodyBytes) {
        Rare more = openRare();
        more.retained.removeAll(offsets);
        more.retainedBytes = more.retained.isEmpty() ? 0 : more.retainedBytes - bodyBytes;
        forgetWhatIsEmpty();
    }

    @Applies
    private void forgetWhatIsEmpty() {
        if (rare == null) {
            return;
        }
        if (rare.rejected != null && rare.rejected.isEmpty()) {
            rare.rejected = null;
            rare.rejectedBytes = 0;
        }
        if (rare.returns != null && rare.returns.isEmpty()) {
            rare.returns = null;
        }
        if (rare.rejected == null && rare.returns == null && rare.retained.isEmpty() && !sharesSequence()) {
            rare = null;
        }
    }
}
