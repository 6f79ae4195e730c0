package dev.braidmq.engine.dedup;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.settings.Deduplication;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Drops the generations whose keys no longer count. It looks at all of them now and then, and at a mailbox's at once when that
 * opens another. The keys of messages that are still queued are first moved to the newest.
 */
final class KeySweeper extends Task {
    private static final long INTERVAL_MILLIS = 10_000;

    /** How much longer a topic keeps its keys for a half message that has yet to be committed. */
    private static final long MAX_GRACE_MILLIS = 600_000;

    private final Recorder recorder;
    private final DedupTable table;
    private final SeenKeys keys;
    private final Set<Generation> toReview = new LinkedHashSet<>();
    private long nextRoundMillis;

    /** The generation whose keys are being moved, and the number of the next. */
    private @Nullable Generation moving;

    private int nextToMove;

    KeySweeper(Scheduler scheduler, Recorder recorder, DedupTable table, SeenKeys keys) {
        super(scheduler);
        this.recorder = recorder;
        this.table = table;
        this.keys = keys;
    }

    /** Has the generations looked at that came before a new one. */
    void opened(Generation newest) {
        toReview.addAll(table.of(newest.mailbox, newest.rule));
        toReview.remove(newest);
        postpone();
    }

    @Override
    protected void run() {
        if (uptimeMillis() >= nextRoundMillis) {
            toReview.addAll(table.all());
            nextRoundMillis = uptimeMillis() + INTERVAL_MILLIS;
        }
        for (Slice slice = newSlice(); !toReview.isEmpty(); ) {
            if (slice.isOver()) {
                postpone();
                return;
            } else if (!beginStep()) {
                return;
            }
            Generation generation = toReview.iterator().next();
            if (!table.has(generation) || review(generation)) {
                toReview.remove(generation);
            }
            slice.spend(Slice.DECISION);
        }
        moving = null;
        if (!table.all().isEmpty()) {
            wakeAfter(nextRoundMillis - uptimeMillis());
        }
    }

    /** Takes one step, and returns whether that was the last for a generation. */
    private boolean review(Generation generation) {
        if (generation.rule == Rule.WINDOW) {
            long windowMillis = SeenKeys.windowMillisOf(generation.mailbox);
            long overdueMillis = keys.clock.nowMillis() - generation.latestMillis() - windowMillis;
            if (windowMillis == 0 || (overdueMillis >= 0 && overdueMillis >= graceMillisOf(generation.mailbox))) {
                drop(generation);
            }
            return true;
        }
        Queue queue = (Queue) generation.mailbox;
        Deduplication settings = queue.deduplication();
        if (settings == null || !settings.whileQueued() || SeenKeys.sizeOf(queue) == 0) {
            drop(generation);
            return true;
        }
        Generation newest = keys.newest(queue, Rule.WHILE_QUEUED);
        return generation.equals(newest) || moveNext(queue, generation, newest);
    }

    private boolean moveNext(Queue queue, Generation from, Generation to) {
        if (!from.equals(moving)) {
            moving = from;
            nextToMove = 0;
        }
        if (nextToMove == from.count()) {
            drop(from);
            return true;
        }
        Sighting sighting = from.pages.get(nextToMove++);
        if (sighting != null && keys.isQueued(queue, sighting.copy())) {
            SeenKeys.Lookup lookup = keys.find(queue, Rule.WHILE_QUEUED, sighting.digest(), 0);
            if (from.equals(lookup.in()) && sighting.equals(lookup.last())) {
                keys.remember(to, lookup, sighting.millis(), sighting.copy());
            }
        }
        return false;
    }

    /** Returns the age of a topic's oldest half message, which will be judged by when it was sent. */
    private long graceMillisOf(Mailbox mailbox) {
        Sequence prepared = mailbox instanceof Topic topic ? topic.prepared() : null;
        if (prepared == null || prepared.size() == 0) {
            return 0;
        }
        try {
            Entry oldest = newReader(prepared).entry(prepared.nextKept(0));
            return oldest == null ? MAX_GRACE_MILLIS : Math.min(MAX_GRACE_MILLIS, nowMillis() - oldest.timeMillis());
        } catch (IOException reported) {
            return MAX_GRACE_MILLIS;
        }
    }

    private void drop(Generation generation) {
        recorder.record(new DedupChanges.Dropped(table, generation));
    }
}
