package dev.braidmq.engine.queue;

import dev.braidmq.engine.delay.Delays;
import dev.braidmq.engine.delivery.Lease;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.mailbox.QueueEntries;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries out what consumers say of the messages that they hold from queues and channels. */
public final class Verdicts {
    private static final class Requeued {
        final OffsetSet offsets = new OffsetSet();
        long bodyBytes;
    }

    private final CursorProgress progress;
    private final Delays delays;
    private final DeadLetterHandler deadLetters;

    /** Gathered so that a cursor takes back thousands in one pass. */
    private final Map<Cursor, Requeued> requeued = new LinkedHashMap<>();

    public Verdicts(CursorProgress progress, Delays delays, DeadLetterHandler deadLetters) {
        this.progress = progress;
        this.delays = delays;
        this.deadLetters = deadLetters;
    }

    /** Returns the cursor of a leased message, or null if its queue or a limit on a topic has removed it meanwhile. */
    public static @Nullable Cursor cursorIfKept(Queue queue, Lease lease) {
        Cursor cursor = queue.isDeleted() ? null : queue.cursor(lease.lane());
        return cursor != null && cursor.isUnsettled(lease.offset()) ? cursor : null;
    }
    /** A message that is requeued is ready again after {@link #putBackRequeued}. */
    void pass(Queue queue, Lease lease, Verdict verdict) {
        Cursor cursor = verdict == Verdict.ACKNOWLEDGE && !queue.isDeleted()
                ? queue.cursor(lease.lane())
                : cursorIfKept(queue, lease);
        if (cursor == null) {
            return;
        }
        if (verdict == Verdict.REQUEUE && lease.returnCount() < queue.settings().deliveryLimit()) {
            requeue(cursor, lease);
            return;
        }
        if (verdict != Verdict.ACKNOWLEDGE) {
            DeathCause cause = verdict == Verdict.REQUEUE
                    ? DeathCause.DELIVERY_LIMIT
                    : verdict == Verdict.GIVE_UP ? DeathCause.GIVEN_UP : DeathCause.REJECTED;
            deadLetters.die(queue, lease.entry(), cause);
        }
        progress.settle(cursor, lease.offset(), lease.bodyBytes());
    }

    void putBackRequeued() {
        if (!requeued.isEmpty()) {
            requeued.forEach((cursor, back) -> cursor.putBack(back.offsets, back.bodyBytes));
            requeued.clear();
        }
    }
    /** Sets a timer that will bring a message back. The caller settles it in the same batch. */
    void redeliverAfter(Queue queue, Lease lease, long delayMillis) {
        if (cursorIfKept(queue, lease) != null) {
            Entry first = lease.entry().moved(QueueEntries.firstMillis(lease.entry()), 0, 0);
            delays.delay(first, delayMillis, queue, lease.returnCount() + 1);
        }
    }

    /** Puts a ready message that has come back on a timer again. */
    public void deferAgain(Cursor cursor, long offset, Entry entry, long delayMillis) {
        Entry first = entry.moved(QueueEntries.firstMillis(entry), 0, 0);
        delays.delay(first, delayMillis, cursor.queue(), QueueEntries.returnCount(entry));
        progress.takeAndSettle(cursor, offset, entry.bodyBytes());
    }

    private void requeue(Cursor cursor, Lease lease) {
        Requeued back = requeued.computeIfAbsent(cursor, absent -> new Requeued());
        back.offsets.add(lease.offset());
        back.bodyBytes += lease.bodyBytes();
    }
}
