package dev.braidmq.engine.queue;

import dev.braidmq.engine.delivery.Dispatchers;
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
    }

    /** Settles a ready message that no consumer gets. */
    public void takeAndSettle(Cursor cursor, long offset, int bodyBytes) {
        cursor.take(offset, bodyBytes);
        settle(cursor, offset, bodyBytes);
    }

    /** Drops the ready messages of a queue. */
    public void purge(Queue queue) {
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
        }
    }
    /** Settles ready messages at once, and releases them even if their queue retains what it has finished. */
    public void dropForGood(Cursor cursor, OffsetSet offsets, long bodyBytes) {
        cursor.take(offsets, bodyBytes);
        Progress progress = of(cursor);
        progress.settled.addAll(offsets);
        progress.settledBytes += bodyBytes;
        record();
        long first = offsets.nextPresent(0);
        if (cursor.nextSettled(first) == first) {
            release(cursor, offsets, bodyBytes);
        }
    }

    /** Lets go of messages that a queue retains, before their time. */
    public void release(Cursor cursor, OffsetSet offsets, long bodyBytes) {
        recorder.record(new CursorChanges.Forgotten(cursor, offsets, bodyBytes));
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
    /**
     * Records how often a message will have come back if the delivery that begins is not settled. That is done now, since a
     * crash would leave no time for it.
     */
    void countRedelivery(Cursor cursor, long offset, int returnCount) {
        recorder.record(new CursorChanges.Returned(cursor, offset, returnCount + 1));
    }

    /** Takes a ready message that a consumer is about to get. */
    void deliver(Cursor cursor, long offset, int bodyBytes) {
        cursor.handOut(offset, bodyBytes);
        Progress progress = of(cursor);
        progress.deliveredTo = Math.max(progress.deliveredTo, offset + 1);
    }

    private Progress of(Cursor cursor) {
        if (last == null || !last.cursor.equals(cursor)) {
            last = byCursor.computeIfAbsent(cursor, Progress::new);
            scheduler.requestTurn();
        }
        return last;
    }
}
