package dev.braidmq.engine.damage;

import dev.braidmq.engine.delay.DamagedTimers;
import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.queue.QueueDispatcher;
import dev.braidmq.engine.queue.QueueRetention;
import dev.braidmq.engine.queue.returns.Returns;
import dev.braidmq.engine.runtime.Backoff;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicChanges;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes what is damaged out of its holders, unread, with the records by which each kind of holder lets go of anything. */
final class Removal {
    private final DamageServices services;
    private final Task task;
    private @Nullable EntryTotals totals;
    private long droppedCount;

    Removal(DamageServices services, Task task) {
        this.services = services;
        this.task = task;
    }

    /** Returns how many messages it has dropped, which leaves out those that a queue had finished and only retained. */
    long droppedCount() {
        return droppedCount;
    }

    /** Leaves what a consumer holds. Returns false, having done nothing, after arranging for the task to be woken. */
    boolean removeFrom(Holder holder) throws IOException {
        services.progress().record();
        if (holder instanceof Holder.OfKey key) {
            droppedCount += services.values().giveUp(key.place());
            return true;
        }
        if (holder instanceof Holder.OfEntry one) {
            return remove(one.sequence(), OffsetSet.of(one.offset(), one.offset() + 1), one.entry());
        }
        Holder.OfPage page = (Holder.OfPage) holder;
        return (totals == null || totals.catchUp()) && remove(page.sequence(), page.keptOffsets(), null);
    }

    /** @param entry the only one, unless they are those of a page that cannot be read */
    private boolean remove(Sequence sequence, OffsetSet offsets, @Nullable Entry entry) throws IOException {
        Lane lane = Lane.of(sequence, services.destinations());
        if (lane == null) {
            return removeTimers(sequence, offsets, entry);
        } else if (lane.role() == Lane.Role.QUEUE) {
            return removeFromQueue(((Queue) lane.mailbox()).cursor(lane.number()), offsets, entry);
        }
        long bodyBytes = bytesOf(sequence, offsets, entry, kept(sequence), sequence.bodyBytes());
        if (bodyBytes < 0) {
            return false;
        }
        if (lane.role() == Lane.Role.PARTITION) {
            Topic topic = (Topic) lane.mailbox();
            services.groups().coordinator().recordCommits(topic);
            services.recorder().record(new TopicChanges.Trimmed(topic, lane.number(), offsets, bodyBytes));
        } else {
            services.recorder().record(new DamageTable.GivenUp(sequence, offsets, bodyBytes));
        }
        count(lane.mailbox(), lane.messagesIn(offsets.size()));
        return true;
    }

    /** A cursor counts the bytes of what is ready and of what it retains apart. */
    private boolean removeFromQueue(Cursor cursor, OffsetSet offsets, @Nullable Entry entry) throws IOException {
        long from = offsets.nextPresent(0);
        long to = offsets.end();
        Returns returns = cursor.returns();
        if (returns != null && returns.copyOfDeferred().nextPresent(from) < to) {
            // Without their entries, only the size of all the deferred messages is known.
            services.progress().wake(cursor, entry == null ? returns.all() : returns.one(from, entry.bodyBytes()));
        }
        OffsetSet allReady = cursor.ready();
        OffsetSet allRetained = cursor.ownSettled();
        OffsetSet ready = EntryTotals.within(allReady, from, to);
        OffsetSet retained = EntryTotals.within(allRetained, from, to);
        long readyBytes = bytesOf(cursor.sequence(), ready, entry, allReady, cursor.readyBytes());
        long retainedBytes =
                readyBytes < 0 ? -1 : bytesOf(cursor.sequence(), retained, entry, allRetained, cursor.retainedBytes());
        if (retainedBytes < 0) {
            return false;
        }
        if (!retained.isEmpty()) {
            QueueRetention retention = QueueDispatcher.of(services.groups().dispatchers(), cursor.queue())
                    .retention();
            if (!retention.suspend()) {
                // A replay has counted them.
                task.wakeAfter(Backoff.MAX_MILLIS);
                return false;
            }
            retention.resume();
            services.progress().release(cursor, retained, retainedBytes);
        }
        if (!ready.isEmpty()) {
            services.progress().dropForGood(cursor, ready, readyBytes);
            count(cursor.queue(), ready.size());
        }
        return true;
    }

    /** Where the timers of a page lead shows in which destinations count more than the other pages have. */
    private boolean removeTimers(Sequence bucket, OffsetSet offsets, @Nullable Entry entry) throws IOException {
        DamagedTimers timers = services.timers();
        if (entry != null) {
            count(Objects.requireNonNull(timers.targetOf(entry)), 1);
            timers.giveUp(bucket, offsets.nextPresent(0), entry);
            return true;
        }
        long bodyBytes = bytesOf(bucket, offsets, null, kept(bucket), bucket.bodyBytes());
        if (bodyBytes < 0) {
            return false;
        }
        EntryTotals.Sum others = new EntryTotals.Sum();
        for (Sequence each : timers.buckets()) {
            OffsetSet kept = kept(each);
            if (each.equals(bucket)) {
                kept.removeAll(offsets);
            }
            EntryTotals.Sum sum = totalsFor(bucket).of(each, kept);
            if (sum == null) {
                return false;
            }
            others.add(sum);
        }
        timers.giveUpUnread(bucket, offsets, bodyBytes, others.timerCounts).forEach(this::count);
        return true;
    }

    /**
     * Returns the body size of some offsets, out of a set whose size is known, or -1 if it must wait. Pages that are damaged
     * together share what is left over, so the total is exact once the last of them has gone.
     */
    private long bytesOf(Sequence sequence, OffsetSet offsets, @Nullable Entry entry, OffsetSet all, long allBytes)
            throws IOException {
        if (offsets.isEmpty()) {
            return 0;
        } else if (entry != null) {
            return entry.bodyBytes();
        }
        all.removeAll(offsets);
        EntryTotals.Sum others = totalsFor(sequence).of(sequence, all);
        if (others == null) {
            return -1;
        }
        long leftBytes = Math.max(0, allBytes - others.bodyBytes);
        return leftBytes * offsets.size() / (offsets.size() + others.unreadableCount);
    }

    private EntryTotals totalsFor(Sequence damaged) {
        if (totals == null) {
            totals = new EntryTotals(task, services.timers().isBucket(damaged));
        }
        return totals;
    }

    private static OffsetSet kept(Sequence sequence) {
        return sequence.copyOfReleased().absentBelow(sequence.endOffset());
    }

    private void count(Destination owner, long messages) {
        services.groups().statistics().countDropped(owner.vhost(), DropReason.DAMAGED, messages);
        droppedCount += messages;
    }
}
