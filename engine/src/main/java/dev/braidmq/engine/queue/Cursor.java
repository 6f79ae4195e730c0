package dev.braidmq.engine.queue;

import dev.braidmq.engine.mailbox.QueueEntries;
import dev.braidmq.engine.message.Amendment;
import dev.braidmq.engine.queue.returns.ReturnCount;
import dev.braidmq.engine.queue.returns.Returns;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A queue's progress through one of its sequences. What it has settled, it releases: at once, unless its queue has a
 * retention.
 */
@Durable
public class Cursor {
    private final Queue queue;
    private final char lane;
    private final Sequence sequence;

    /** Anything below may have been seen by a consumer. */
    private long deliveredTo;

    private boolean hasDeadlines;

    private @Nullable CursorExtras extras;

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
        while (extras != null && extras.retained.contains(offset)) {
            offset = sequence.nextKept(extras.retained.nextAbsent(offset));
        }
        return offset;
    }

    /** Returns the first retained offset at or after one, or Long.MAX_VALUE. */
    public long nextSettled(long offset) {
        return extras == null ? Long.MAX_VALUE : extras.retained.nextPresent(offset);
    }

    /** Whether an unsettled message is not ready. */
    public boolean isTaken(long offset) {
        return readySet == null ? sequence.nextKept(offset) != offset : readySet.taken.contains(offset);
    }

    /** Returns an offset before which no message from a given one on is leased or deferred. */
    public long nextTaken(long from) {
        return readySet == null ? Long.MAX_VALUE : readySet.taken.nextPresent(from);
    }

    /** Returns an offset from which on no message is leased or deferred. */
    public long takenEnd() {
        return readySet == null ? 0 : readySet.taken.end();
    }

    boolean retainsAny() {
        return extras != null && !extras.retained.isEmpty();
    }

    public long retainedBytes() {
        return extras == null ? 0 : extras.retainedBytes;
    }

    /** Returns the size of the bodies that have been delivered and have no verdict yet. */
    public long heldBytes() {
        return sequence.bodyBytes() - readyBytes() - (extras == null ? 0 : extras.setAsideBytes());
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
        return offset < handedOutTo()
                || (extras != null && extras.deliveredAhead != null && extras.deliveredAhead.contains(offset));
    }

    /** Returns what it knows of the messages that have come back, if there are any. */
    public @Nullable Returns returns() {
        return extras == null ? null : extras.returns;
    }

    /** Whether a message has come back, and waits in its place. It is then unsettled, and not ready. */
    public boolean isDeferred(long offset) {
        Returns returns = returns();
        return returns != null && returns.isDeferred(offset);
    }

    /** Returns how often a message had come back when it was appended to this lane. */
    protected int returnsWhenAppended(Entry entry) {
        return QueueEntries.returnCount(entry);
    }

    /** Returns how often a ready message has come back. Its first delivery needs no record of its own. */
    ReturnCount returnsOf(long offset, Entry entry) {
        ReturnCount recorded = recordedReturns(offset);
        if (recorded != null) {
            return recorded;
        }
        int total = returnsWhenAppended(entry) + (queue.countsDeliveries() && wasDelivered(offset) ? 1 : 0);
        return total == 0 ? ReturnCount.NEVER : new ReturnCount(total, 0);
    }

    @Nullable
    ReturnCount recordedReturns(long offset) {
        Returns returns = returns();
        return returns == null ? null : returns.countOf(offset);
    }

    public Amendment amendmentOf(long offset) {
        Returns returns = returns();
        return returns == null ? Amendment.NONE : returns.amendmentOf(offset);
    }

    /** Whether a ready message has failed more often than its queue allows. */
    boolean isPastDeliveryLimit(long offset) {
        long limit = queue.settings().deliveryLimit();
        if (limit == QueueSettings.NONE || !queue.countsDeliveries() || !wasDelivered(offset)) {
            return false;
        }
        ReturnCount recorded = recordedReturns(offset);
        return (recorded == null ? 1 : recorded.failures()) > limit;
    }

    /** Whether the head has to be looked at for its age or its delivery count. */
    public boolean headMayDie() {
        return readyCount() > 0
                && (hasDeadlines || queue.settings().ttlMillis() != QueueSettings.NONE || isPastDeliveryLimit(head()));
    }

    /** Returns the oldest offset that awaits dead-lettering, or -1. */
    public long firstRejected() {
        return extras == null || extras.rejected == null ? -1 : extras.rejected.nextPresent(0);
    }

    /** Returns what it has settled that its sequence has not released. */
    public OffsetSet ownSettled() {
        return extras == null ? new OffsetSet() : extras.retained.copy();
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

    /** Takes a ready message that a consumer is about to get, and returns whether all below it have been delivered. */
    boolean handOut(long offset, int bodyBytes) {
        long handedOutTo = handedOutTo();
        boolean isInOrder = offset <= handedOutTo || nextReady(handedOutTo) == offset;
        take(offset, bodyBytes);
        if (isInOrder) {
            openReadySet().handedOutTo = Math.max(handedOutTo, offset + 1);
        }
        return isInOrder;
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
                && extras == null
                && readyCount() == sequence.size()
                && readySet.handedOutTo <= deliveredTo) {
            readySet = null;
        }
    }

    /** Whether {@link #deliveredTo} and {@link #hasDeadlines} are all that a checkpoint needs of it. */
    boolean isPlain() {
        return extras == null;
    }

    long deliveredTo() {
        return deliveredTo;
    }

    boolean hasDeadlines() {
        return hasDeadlines;
    }

    void snapshot(Snapshot changes) {
        Objects.requireNonNull(extras, "a plain cursor needs less").snapshot(this, changes);
    }

    /** Makes ready all that is unsettled and not deferred. */
    @Applies
    protected void forgetLeases() {
        readySet = null;
        if (extras == null) {
            return;
        }
        CursorExtras more = extras;
        ReadySet set = openReadySet();
        reconcileRetained(set.taken);
        more.takeWhatIsNotReady(set.taken, sequence.endOffset());
        forgetWhatIsEmpty();
        set.readyBytes = sequence.bodyBytes() - more.setAsideBytes();
    }

    /** Takes account of what salvage has released. */
    @Applies
    protected void reconcileRetained(OffsetSet released) {
        CursorExtras more = openExtras();
        more.retained.removeAll(released);
        more.retained.removeAll(OffsetSet.of(sequence.endOffset(), Long.MAX_VALUE));
        more.retainedBytes = more.retained.isEmpty() ? 0 : Math.min(more.retainedBytes, sequence.bodyBytes());
    }

    /** Returns what it has settled that its sequence has not released, to be changed. */
    @Applies
    protected final OffsetSet retained() {
        return openExtras().retained;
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
    void rejected(OffsetSet offsets, long bodyBytes) {
        openExtras().reject(offsets, bodyBytes);
        forgetWhatIsEmpty();
    }

    @Applies
    void buried(long offset, int bodyBytes) {
        OffsetSet one = OffsetSet.of(offset, offset + 1);
        openExtras().unreject(one, bodyBytes);
        settled(one, bodyBytes);
    }

    /** Forgets that messages await dead-lettering, as they have been removed. */
    @Applies
    protected void forgetRejected(OffsetSet offsets) {
        openExtras().unreject(offsets, 0);
        forgetWhatIsEmpty();
    }

    @Applies
    protected void markSettled(OffsetSet offsets, long bodyBytes) {
        if (queue.settings().retentionMillis() == 0) {
            sequence.release(offsets, bodyBytes);
        } else {
            openExtras().retain(offsets, bodyBytes);
        }
    }

    /** Makes retained messages ready again. */
    @Applies
    void rewind(OffsetSet offsets, long bodyBytes) {
        openExtras().unretain(offsets, bodyBytes);
        forgetWhatIsEmpty();
        putBack(offsets, bodyBytes);
    }

    /** Releases retained messages. */
    @Applies
    void forget(OffsetSet offsets, long bodyBytes) {
        openExtras().unretain(offsets, bodyBytes);
        forgetWhatIsEmpty();
        sequence.release(offsets, bodyBytes);
    }

    @Applies
    protected void settled(OffsetSet offsets, long bodyBytes) {
        markSettled(offsets, bodyBytes);
        hasDeadlines &= sequence.size() > 0;
        if (extras != null) {
            extras.settled(offsets);
        }
        forgetWhatIsEmpty();
    }

    @Applies
    void restore(CursorChanges.Restored state) {
        delivered(state.deliveredTo());
        openExtras().retain(state.settled(), state.settledBytes());
        hasDeadlines = state.hasDeadlines();
        state.returns().forEach((offset, count) -> openReturns().count(offset, new ReturnCount(count, 0)));
        rejected(state.rejected(), state.rejectedBytes());
    }

    private long handedOutTo() {
        return readySet == null ? deliveredTo : Math.max(deliveredTo, readySet.handedOutTo);
    }

    private ReadySet openReadySet() {
        if (readySet == null) {
            readySet = new ReadySet(sequence.copyOfReleased(), sequence.bodyBytes());
        }
        return readySet;
    }

    @Applies
    CursorExtras openExtras() {
        if (extras == null) {
            extras = new CursorExtras();
        }
        return extras;
    }

    @Applies
    Returns openReturns() {
        CursorExtras more = openExtras();
        if (more.returns == null) {
            more.returns = new Returns(queue.index().paged(), queue.sequenceId(lane));
        }
        return more.returns;
    }

    @Applies
    void forgetWhatIsEmpty() {
        if (extras != null && extras.trim() && !sharesSequence()) {
            extras = null;
        }
    }
}
