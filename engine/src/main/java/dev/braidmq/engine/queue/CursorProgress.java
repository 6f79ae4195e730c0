package dev.braidmq.engine.queue;

import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.message.Amendment;
import dev.braidmq.engine.queue.returns.Due;
import dev.braidmq.engine.queue.returns.ReturnCount;
import dev.braidmq.engine.queue.returns.Returns;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.store.index.OffsetSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gathers all that the open batch delivers and settles on a cursor, so that it becomes one record when the batch
 * closes.
 */
public final class CursorProgress {
    private static final class Progress {
        final Cursor cursor;
        final OffsetSet settled = new OffsetSet();
        long settledBytes;
        long deliveredTo;

        @Nullable
        OffsetSet deliveredAhead;

        Progress(Cursor cursor) {
            this.cursor = cursor;
        }
    }

    private final Recorder recorder;
    private final Scheduler scheduler;
    private final Statistics statistics;
    private final Dispatchers dispatchers;

    private Map<Cursor, Progress> byCursor = new LinkedHashMap<>();

    /** Most messages are of the same cursor as the one before. */
    private @Nullable Progress last;

    public CursorProgress(Recorder recorder, Scheduler scheduler, Statistics statistics, Dispatchers dispatchers) {
        this.recorder = recorder;
        this.scheduler = scheduler;
        this.statistics = statistics;
        this.dispatchers = dispatchers;
    }

    /** Settles a message that has been taken from a cursor. */
    public void settle(Cursor cursor, long offset, int bodyBytes) {
        Progress progress = of(cursor);
        progress.settled.add(offset);
        progress.settledBytes += bodyBytes;
        KeyedPicker keyed = keyedPickerOf(cursor);
        if (keyed != null) {
            keyed.changed(cursor.lane(), offset);
        }
    }

    /** Whether a message is settled, even if that has yet to be recorded. */
    public boolean isSettled(Cursor cursor, long offset) {
        Progress progress = last != null && last.cursor.equals(cursor) ? last : byCursor.get(cursor);
        return !cursor.isUnsettled(offset) || (progress != null && progress.settled.contains(offset));
    }

    /** Settles a ready message that no consumer gets. */
    public void takeAndSettle(Cursor cursor, long offset, int bodyBytes) {
        cursor.take(offset, bodyBytes);
        settle(cursor, offset, bodyBytes);
    }

    /** Drops the ready and the deferred messages of a queue. */
    public void purge(Queue queue) {
        statistics.countDropped(queue.vhost(), DropReason.PURGED, dropDeferred(queue));
        queue.cursors().forEach(cursor -> dropReady(cursor, DropReason.PURGED));
        dispatchers.review(queue);
    }

    public void dropReady(Cursor cursor, DropReason reason) {
        if (cursor.readyCount() > 0) {
            statistics.countDropped(cursor.queue().vhost(), reason, cursor.readyCount());
            Progress progress = of(cursor);
            progress.settled.addAll(cursor.ready());
            progress.settledBytes += cursor.readyBytes();
            cursor.takeAllReady();
            forgetKeys(cursor.queue());
        }
    }

    /** Settles a queue's deferred messages, and returns how many there were. */
    public long dropDeferred(Queue queue) {
        long count = queue.deferredCount();
        for (Cursor cursor : queue.cursors()) {
            Returns returns = cursor.returns();
            if (returns != null && returns.deferredCount() > 0) {
                Progress progress = of(cursor);
                progress.settled.addAll(returns.copyOfDeferred());
                progress.settledBytes += returns.deferredBytes();
                // Until then they could still be woken.
                record();
                forgetKeys(cursor.queue());
                dispatchers.wakeConsumers(queue);
            }
        }
        return count;
    }

    /** Makes deferred messages ready. */
    public void wake(Cursor cursor, Due due) {
        recorder.record(new ReturnChanges.Woken(cursor, due));
        putBack(cursor, due.offsets(), due.bodyBytes());
        if (dispatchers.find(cursor.queue()) instanceof QueueDispatcher dispatcher) {
            dispatcher.messagesCameBack();
        }
    }

    /** Settles ready messages at once, and releases them even if their queue retains what it has finished. */
    public void dropForGood(Cursor cursor, OffsetSet offsets, long bodyBytes) {
        cursor.take(offsets, bodyBytes);
        Progress progress = of(cursor);
        progress.settled.addAll(offsets);
        progress.settledBytes += bodyBytes;
        record();
        forgetKeys(cursor.queue());
        long first = offsets.nextPresent(0);
        if (cursor.nextSettled(first) == first) {
            release(cursor, offsets, bodyBytes);
        }
    }

    /** Lets go of messages that a queue retains, before their time. */
    public void release(Cursor cursor, OffsetSet offsets, long bodyBytes) {
        recorder.record(new CursorChanges.Forgotten(cursor, offsets, bodyBytes));
    }

    /** Has the keys of a queue's messages read again, if it has any, after a change to any number of those. */
    public void forgetKeys(Queue queue) {
        if (dispatchers.find(queue) instanceof QueueDispatcher dispatcher) {
            dispatcher.forgetKeys();
        }
    }

    /** Records what has been gathered. */
    public void record() {
        if (last == null) {
            return;
        }
        Collection<Progress> gathered = byCursor.values();
        byCursor = new LinkedHashMap<>();
        last = null;
        for (Progress progress : gathered) {
            Queue queue = progress.cursor.queue();
            if (!queue.isDeleted()) {
                if (progress.deliveredAhead != null) {
                    recorder.record(new CursorChanges.DeliveredAhead(progress.cursor, progress.deliveredAhead));
                }
                recorder.record(new CursorChanges.Advanced(
                        progress.cursor, progress.deliveredTo, progress.settled, progress.settledBytes));
                if (queue.retainsAny()) {
                    QueueDispatcher.of(dispatchers, queue).reviewRetention();
                } else if (dispatchers.find(queue) == null) {
                    progress.cursor.shrink();
                }
            }
        }
    }

    /** Records how often a message has come back, or will have unless the delivery that begins is settled. */
    void count(Cursor cursor, long offset, ReturnCount count) {
        recorder.record(new ReturnChanges.Counted(cursor, offset, count));
    }

    void amend(Cursor cursor, long offset, ReturnCount count, Amendment amendment) {
        recorder.record(new ReturnChanges.Amended(cursor, offset, count, amendment));
    }

    /** Takes a ready message that a consumer is about to get. It need not be the head. */
    void deliver(Cursor cursor, long offset, int bodyBytes) {
        Progress progress = of(cursor);
        if (cursor.handOut(offset, bodyBytes)) {
            progress.deliveredTo = Math.max(progress.deliveredTo, offset + 1);
            return;
        }
        if (progress.deliveredAhead == null) {
            progress.deliveredAhead = new OffsetSet();
        }
        progress.deliveredAhead.add(offset);
    }

    /** Has a message that a consumer held wait in its place. */
    void defer(Cursor cursor, long offset, int bodyBytes, long dueMillis) {
        recorder.record(new ReturnChanges.Deferred(cursor, offset, bodyBytes, dueMillis));
    }

    /** Makes messages that were held or deferred ready again, in their old places. */
    void putBack(Cursor cursor, OffsetSet offsets, long bodyBytes) {
        Progress progress = byCursor.get(cursor);
        if (progress != null && progress.deliveredAhead != null) {
            // Only the record tells the cursor that they have been delivered.
            record();
        }
        cursor.putBack(offsets, bodyBytes);
        KeyedPicker keyed = keyedPickerOf(cursor);
        for (long at = offsets.nextPresent(0);
                keyed != null && at != Long.MAX_VALUE;
                at = offsets.nextPresent(at + 1)) {
            keyed.changed(cursor.lane(), at);
        }
    }

    private @Nullable KeyedPicker keyedPickerOf(Cursor cursor) {
        return cursor.queue().ordering() != null
                        && dispatchers.find(cursor.queue()) instanceof QueueDispatcher dispatcher
                ? dispatcher.keyed()
                : null;
    }

    private Progress of(Cursor cursor) {
        if (last == null || !last.cursor.equals(cursor)) {
            last = byCursor.computeIfAbsent(cursor, Progress::new);
            scheduler.requestTurn();
        }
        return last;
    }
}
