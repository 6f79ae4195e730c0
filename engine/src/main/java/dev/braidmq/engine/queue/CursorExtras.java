package dev.braidmq.engine.queue;

import dev.braidmq.engine.queue.returns.Returns;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.store.index.OffsetSet;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What most {@link Cursor}s never have, kept apart so that an idle queue is small. */
@Durable
final class CursorExtras {
    /** Settled, and not released by the cursor. */
    final OffsetSet retained = new OffsetSet();

    long retainedBytes;

    /** Marked by an older format as yet to be dead-lettered. The next start sends them on. */
    @Nullable
    OffsetSet rejected;

    long rejectedBytes;

    /** Unsettled messages that were delivered before one below them. */
    @Nullable
    OffsetSet deliveredAhead;

    @Nullable
    Returns returns;

    /** Returns the size of the bodies that are kept, and are neither ready nor with a consumer. */
    long setAsideBytes() {
        return retainedBytes + rejectedBytes + (returns == null ? 0 : returns.deferredBytes());
    }

    void snapshot(Cursor cursor, Snapshot changes) {
        changes.add(new CursorChanges.Restored(
                cursor,
                cursor.deliveredTo(),
                retained.copy(),
                retainedBytes,
                cursor.hasDeadlines(),
                Map.of(),
                rejected == null ? new OffsetSet() : rejected.copy(),
                rejectedBytes));
        if (deliveredAhead != null) {
            changes.add(new CursorChanges.DeliveredAhead(cursor, deliveredAhead.copy()));
        }
        if (returns != null) {
            changes.add(new ReturnChanges.Restored(cursor, returns.image()));
        }
    }

    /** Adds to the offsets that a sequence has released all others that are not ready when an epoch begins. */
    @Applies
    void takeWhatIsNotReady(OffsetSet taken, long endOffset) {
        taken.addAll(retained);
        reconcile(taken);
        reconcile(OffsetSet.of(endOffset, Long.MAX_VALUE));
        if (rejected != null) {
            taken.addAll(rejected);
        }
        if (returns != null) {
            taken.addAll(returns.copyOfDeferred());
        }
    }

    @Applies
    void retain(OffsetSet offsets, long bodyBytes) {
        retained.addAll(offsets);
        retainedBytes += bodyBytes;
    }

    @Applies
    void unretain(OffsetSet offsets, long bodyBytes) {
        retained.removeAll(offsets);
        retainedBytes = retained.isEmpty() ? 0 : retainedBytes - bodyBytes;
    }

    @Applies
    void reject(OffsetSet offsets, long bodyBytes) {
        if (rejected == null) {
            rejected = new OffsetSet();
        }
        rejected.addAll(offsets);
        rejectedBytes += bodyBytes;
    }

    @Applies
    void unreject(OffsetSet offsets, long bodyBytes) {
        if (rejected != null) {
            long before = rejected.size();
            rejected.removeAll(offsets);
            rejectedBytes -= rejected.size() < before ? bodyBytes : 0;
        }
    }

    @Applies
    void deliverAhead(OffsetSet offsets) {
        if (deliveredAhead == null) {
            deliveredAhead = new OffsetSet();
        }
        deliveredAhead.addAll(offsets);
    }

    /** Forgets what it knows of messages that are now settled. */
    @Applies
    void settled(OffsetSet offsets) {
        if (deliveredAhead != null) {
            deliveredAhead.removeAll(offsets);
        }
        if (returns != null) {
            returns.forget(offsets);
        }
    }

    /** Forgets messages that are gone: salvage may have released one, or lost the record that appended it. */
    @Applies
    private void reconcile(OffsetSet gone) {
        unreject(gone, 0);
        if (returns != null) {
            returns.reconcile(gone);
        }
        if (deliveredAhead != null) {
            deliveredAhead.removeAll(gone);
        }
    }

    /** Lets go of the parts that are empty, and returns whether all are. */
    @Applies
    boolean trim() {
        if (rejected != null && rejected.isEmpty()) {
            rejected = null;
            rejectedBytes = 0;
        }
        if (deliveredAhead != null && deliveredAhead.isEmpty()) {
            deliveredAhead = null;
        }
        if (returns != null && returns.isEmpty()) {
            returns = null;
        }
        return rejected == null && deliveredAhead == null && returns == null && retained.isEmpty();
    }
}
