package dev.braidmq.engine.queue;

import dev.braidmq.engine.delay.Delays;
import dev.braidmq.engine.delivery.Lease;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.mailbox.QueueEntries;
import dev.braidmq.engine.message.Amendment;
import dev.braidmq.engine.queue.returns.RetryDelays;
import dev.braidmq.engine.queue.returns.ReturnCount;
import dev.braidmq.engine.settings.Deduplication;
import dev.braidmq.engine.settings.DelayedRetry;
import dev.braidmq.engine.settings.Ordering;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.format.FieldWriter;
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
    private final Deferrals deferrals;
    private final RetryDelays retryDelays;
    private final DeadLetterHandler deadLetters;

    /** Gathered so that a cursor takes back thousands in one pass. */
    private final Map<Cursor, Requeued> requeued = new LinkedHashMap<>();

    public Verdicts(
            CursorProgress progress,
            Delays delays,
            Deferrals deferrals,
            RetryDelays retryDelays,
            DeadLetterHandler deadLetters) {
        this.progress = progress;
        this.delays = delays;
        this.deferrals = deferrals;
        this.retryDelays = retryDelays;
        this.deadLetters = deadLetters;
    }

    /** Returns the cursor of a leased message, or null if its queue or a limit on a topic has removed it meanwhile. */
    public static @Nullable Cursor cursorIfKept(Queue queue, Lease lease) {
        Cursor cursor = queue.isDeleted() ? null : queue.cursor(lease.lane());
        return cursor != null && cursor.isUnsettled(lease.offset()) ? cursor : null;
    }

    /** Whether a message that is requeued with a verdict has to wait. */
    public static boolean backsOff(Queue queue, Verdict verdict) {
        DelayedRetry retry = queue.delayedRetry();
        return retry != null && RetryDelays.delays(retry, verdict == Verdict.FAIL);
    }

    /** Whether a queue's messages must keep their places until they are settled. */
    public static boolean keepsPlaces(Queue queue) {
        Ordering ordering = queue.ordering();
        Deduplication deduplication = queue.deduplication();
        return (ordering != null && ordering.orderBy() != null)
                || (deduplication != null && deduplication.whileQueued());
    }

    /** A message that is requeued and does not wait is ready again after {@link #putBackRequeued}. */
    void pass(Queue queue, Lease lease, Verdict verdict) {
        Cursor cursor = verdict == Verdict.ACKNOWLEDGE && !queue.isDeleted()
                ? queue.cursor(lease.lane())
                : cursorIfKept(queue, lease);
        if (cursor == null) {
            return;
        }
        if (verdict.requeues() && takeBack(cursor, lease, verdict)) {
            return;
        }
        if (verdict != Verdict.ACKNOWLEDGE) {
            DeathCause cause = verdict.requeues()
                    ? DeathCause.DELIVERY_LIMIT
                    : verdict == Verdict.GIVE_UP ? DeathCause.GIVEN_UP : DeathCause.REJECTED;
            deadLetters.die(cursor, lease.offset(), lease.entry(), cause);
        }
        progress.settle(cursor, lease.offset(), lease.bodyBytes());
    }

    /** Keeps what a consumer says of a message that it holds, or refuses. */
    void amend(Queue queue, Lease lease, Amendment added) {
        Cursor cursor = cursorIfKept(queue, lease);
        if (cursor == null || (added.headers().isEmpty() && !queue.countsDeliveries())) {
            return;
        }
        Amendment all = cursor.amendmentOf(lease.offset()).then(added);
        if (!added.headers().isEmpty()) {
            if (all.writeTo(new FieldWriter()).sizeBytes() > Amendment.MAX_BYTES) {
                throw Refusal.precondition("the annotations that consumers add to a message may take at most "
                        + Amendment.MAX_BYTES + " bytes in all");
            } else if (deferrals.isInReserve()) {
                throw Refusal.noSpace("a message's new annotations");
            }
        }
        ReturnCount count = cursor.recordedReturns(lease.offset());
        if (count == null) {
            // As it would be taken to be without a record.
            count = new ReturnCount(lease.returnCount() + (queue.countsDeliveries() ? 1 : 0), 0);
        }
        progress.amend(cursor, lease.offset(), count, all);
    }

    void putBackRequeued() {
        if (!requeued.isEmpty()) {
            requeued.forEach((cursor, back) -> progress.putBack(cursor, back.offsets, back.bodyBytes));
            requeued.clear();
        }
    }

    /**
     * Has a message come back after a delay that its consumer chose, which no delivery limit counts. Unless it must keep its
     * place it is settled, and a timer appends it again, so that it holds back no retention.
     */
    void redeliverAfter(Queue queue, Lease lease, long delayMillis) {
        Cursor cursor = cursorIfKept(queue, lease);
        if (cursor == null) {
            return;
        }
        if (keepsPlaces(queue)) {
            progress.count(cursor, lease.offset(), returnsBefore(cursor, lease).next(false));
            deferrals.defer(cursor, lease, delayMillis);
            return;
        }
        Entry first = lease.entry().moved(QueueEntries.firstMillis(lease.entry()), 0, 0);
        delays.delay(first, delayMillis, queue, lease.returnCount() + 1);
        progress.settle(cursor, lease.offset(), lease.bodyBytes());
    }

    /** Puts a ready message that has come back on a timer again. */
    public void deferAgain(Cursor cursor, long offset, Entry entry, long delayMillis) {
        Entry first = entry.moved(QueueEntries.firstMillis(entry), 0, 0);
        delays.delay(first, delayMillis, cursor.queue(), QueueEntries.returnCount(entry));
        progress.takeAndSettle(cursor, offset, entry.bodyBytes());
    }

    /**
     * Requeues or defers a message, unless it is past the delivery limit. Every return is a failure, as in RabbitMQ 4.2,
     * unless the queue delays retries, which is of 4.3.
     */
    private boolean takeBack(Cursor cursor, Lease lease, Verdict verdict) {
        Queue queue = cursor.queue();
        DelayedRetry retry = queue.delayedRetry();
        ReturnCount count = returnsBefore(cursor, lease).next(retry == null || verdict == Verdict.FAIL);
        if (count.failures() > queue.settings().deliveryLimit()) {
            return false;
        }
        if (retry != null && !count.equals(cursor.recordedReturns(lease.offset()))) {
            progress.count(cursor, lease.offset(), count);
        }
        if (retry != null && backsOff(queue, verdict)) {
            deferrals.defer(cursor, lease, retryDelays.delayMillis(retry, count));
        } else {
            requeue(cursor, lease);
        }
        return true;
    }

    private static ReturnCount returnsBefore(Cursor cursor, Lease lease) {
        ReturnCount recorded = cursor.recordedReturns(lease.offset());
        return new ReturnCount(
                lease.returnCount(), recorded == null ? 0 : Math.min(recorded.excused(), lease.returnCount()));
    }

    private void requeue(Cursor cursor, Lease lease) {
        Requeued back = requeued.computeIfAbsent(cursor, absent -> new Requeued());
        back.offsets.add(lease.offset());
        back.bodyBytes += lease.bodyBytes();
    }
}
