package dev.braidmq.engine.keyed;

import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.settings.Ordering;
import dev.braidmq.engine.topic.Channel;
import dev.braidmq.engine.value.Durations;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One scan of a queue and what it has filed, kept up to date with what then happens to those messages. What it is told is
 * only noted, and is followed in the dispatcher's next step: so no command touches a page, and none can fail for one.
 */
final class Filing {
    /** With more changes than this to follow, it starts again. */
    private static final int MAX_CHANGES = 1 << 18;

    /** Fewer stale messages than this are no reason to start again, unless there are no others. */
    private static final int MANY_STALE = 64;

    final KeyedBacklog backlog;
    final ArrivalScanner scanner;

    private final KeyedPickers.Services services;
    private final Scratch scratch;
    private final Queue queue;
    private final Ordering ordering;
    private final Task dispatcher;

    /** The places of the messages that have changed. */
    private ArrayDeque<Long> changes = new ArrayDeque<>(1);

    private boolean hadManyChanges;

    // What the dispatcher did with the message that was last picked.
    private @Nullable Filed served;
    private @Nullable Filed damaged;
    private long pickedPlace = -1;

    /** The fair keys to be looked at for stale messages, and whether any has gone stale since that was decided. */
    private final ArrayDeque<Key> untidy = new ArrayDeque<>(0);

    private boolean hasNewStale;
    private long lostCount;
    private long retryAtMillis = Durations.NEVER;
    private boolean knowsAllLeases;

    Filing(KeyedPickers.Services services, Scratch scratch, Queue queue, Ordering ordering, Task dispatcher) {
        this.services = services;
        this.scratch = scratch;
        this.queue = queue;
        this.ordering = ordering;
        this.dispatcher = dispatcher;
        this.backlog = new KeyedBacklog(scratch, queue, ordering);
        this.scanner = new ArrivalScanner(queue, ordering, dispatcher, services, backlog);
        this.lostCount = lostCountNow();
    }

    boolean isUpToDate() {
        return changes.isEmpty() && served == null && damaged == null && lostCount == lostCountNow() && !isRetryDue();
    }

    /** Until it does, it cannot tell which keys are free. */
    boolean knowsAllLeases() {
        knowsAllLeases = knowsAllLeases
                || !scanner.mayMeetLeases()
                || backlog.leaseCount() >= services.dispatchers().heldCount(queue);
        return knowsAllLeases;
    }

    void served(Filed message) {
        served = message;
    }

    void setAside(Filed message) {
        damaged = message;
    }

    /** Notes that a message has changed, and returns false if there are too many changes to follow. */
    boolean note(long place, boolean wasPicked) {
        pickedPlace = wasPicked ? place : pickedPlace;
        if (changes.isEmpty() || changes.getLast() != place) {
            changes.add(place);
        }
        hadManyChanges |= changes.size() > Slice.MAX_DECISIONS;
        return changes.size() < MAX_CHANGES;
    }

    /** Follows what it has noted, for a slice. Returns false if it is better to start again. */
    boolean follow(Slice slice) {
        followPick();
        if (lostCount != lostCountNow() && !followTrimming(slice)) {
            return false;
        }
        while (!changes.isEmpty() && !slice.isOver()) {
            if (!follow(changes.remove())) {
                return false;
            }
            scratch.trim();
            slice.spend(Slice.DECISION / 4);
        }
        if (hadManyChanges && changes.isEmpty()) {
            changes = new ArrayDeque<>(1);
            hadManyChanges = false;
        }
        retryDamaged(slice);
        long stale = backlog.staleCount();
        return stale == 0 || (stale < backlog.size() && (stale < MANY_STALE || 2 * stale < backlog.size()));
    }

    /** Returns the next message of those that are filed, or null if there is none or the slice is over. */
    @Nullable
    Filed peek(Slice slice) {
        if (hasNewStale && untidy.isEmpty()) {
            hasNewStale = false;
            untidy.addAll(ordering.fairBy() == null ? List.of(Key.NONE) : backlog.keysToTidy());
        }
        while (!untidy.isEmpty() || backlog.hasCandidates()) {
            if (untidy.isEmpty()) {
                Filed next = backlog.peek();
                if (next != null) {
                    return next;
                }
            } else if (!backlog.tidy(untidy.element())) {
                untidy.remove();
            }
            scratch.trim();
            if (slice.isOverAfter(Slice.DECISION / 4)) {
                return null;
            }
        }
        return hasNewStale ? peek(slice) : null;
    }

    ArrivalScanner.Outcome scan(Slice slice) throws IOException {
        ArrivalScanner.Outcome outcome = scanner.step(slice);
        scratch.trim();
        return outcome;
    }

    /**
     * A pick that has to wait leaves its lines in memory. Storing and loading them at each attempt changes pages, and with
     * little memory that alone would hold back the dead letter that the pick waits for.
     */
    private void followPick() {
        if (served == null && damaged == null) {
            return;
        }
        if (served != null) {
            backlog.served(served);
            served = null;
        } else if (damaged != null) {
            backlog.setAside(damaged);
            damaged = null;
            retryAtMillis = Math.min(retryAtMillis, dispatcher.uptimeMillis() + Task.RETRY_MILLIS);
        }
        scratch.trim();
    }

    private boolean follow(long place) {
        if (backlog.update(place)) {
            return true;
        }
        Cursor cursor = queue.cursor(Filed.laneOf(place));
        long offset = Filed.offsetOf(place);
        if (offset >= scanner.filedBelow(cursor) || !cursor.isTaken(offset) || cursor.isDeferred(offset)) {
            return true;
        }
        backlog.countStale(1);
        hasNewStale = true;
        // Any other may be deep in a line, and hold its key for long.
        return place == pickedPlace || offset < cursor.head();
    }

    /** A topic's limits take the oldest messages of a partition, deferred or not, and tell no channel. */
    private boolean followTrimming(Slice slice) {
        backlog.countStale(lostCountNow() - lostCount);
        lostCount = lostCountNow();
        hasNewStale = true;
        for (Cursor cursor : queue.cursors()) {
            List<Long> places =
                    backlog.deferredBelow(cursor.lane(), cursor.sequence().nextKept(0), Slice.MAX_LOOKS);
            changes.addAll(places);
            slice.spend(Slice.LOOK + places.size());
            if (changes.size() >= Slice.MAX_LOOKS) {
                return false;
            }
        }
        return true;
    }

    private void retryDamaged(Slice slice) {
        while (isRetryDue() && !slice.isOver()) {
            backlog.retryDamaged();
            retryAtMillis = backlog.damagedCount() == 0 ? Durations.NEVER : retryAtMillis;
            scratch.trim();
            slice.spend(Slice.DECISION);
        }
        if (retryAtMillis != Durations.NEVER && !isRetryDue()) {
            dispatcher.wakeAfter(retryAtMillis - dispatcher.uptimeMillis());
        }
    }

    private boolean isRetryDue() {
        return retryAtMillis != Durations.NEVER && dispatcher.uptimeMillis() >= retryAtMillis;
    }

    private long lostCountNow() {
        return queue instanceof Channel channel ? channel.lostCount() : 0;
    }
}
