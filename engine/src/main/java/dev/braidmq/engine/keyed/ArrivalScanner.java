package dev.braidmq.engine.keyed;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.QueueEntries;
import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.CursorProgress;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.settings.Ordering;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Goes once through the unsettled messages of all of a queue's lanes, in the order of their arrival, and files them. Between
 * lanes that order goes by time, and then by the place in the log.
 *
 * <p>It works in rounds. Each merges the lanes as far as they reached when it began, since all else arrived later.
 */
final class ArrivalScanner {
    /** What a step came to. */
    enum Outcome {
        WENT_ON,
        WAITS_FOR_DISK,
        AT_END
    }

    /** Its place in one lane. */
    private static final class Position {
        final Cursor cursor;
        final SequenceReader reader;

        /** No message from here on was leased when the scan began. */
        long leasedBelow;

        long offset;
        long roundEnd;

        // Of the entry at the offset, while the lane is among those that are merged.
        long millis;
        long address;

        Position(Cursor cursor, SequenceReader reader) {
            this.cursor = cursor;
            this.reader = reader;
        }
    }

    private static final Comparator<Position> BY_ARRIVAL = Comparator.<Position>comparingLong(lane -> lane.millis)
            .thenComparingLong(lane -> lane.address)
            .thenComparingInt(lane -> lane.cursor.lane());

    private final Queue queue;
    private final Task dispatcher;
    private final CursorProgress progress;
    private final KeyReader keys;
    private final KeyedBacklog backlog;
    private final boolean keepsOrder;
    private final Map<Cursor, Position> positions = new HashMap<>(2);

    /** The lanes of this round whose next entry has yet to be looked at, and those for which it has. */
    private final ArrayDeque<Position> unread = new ArrayDeque<>(1);

    private final PriorityQueue<Position> merged = new PriorityQueue<>(1, BY_ARRIVAL);

    /** How many lanes may have leased messages ahead. */
    private int lanesWithLeases;

    private long lastNumber;
    private boolean hasSkippedPages;

    ArrivalScanner(
            Queue queue, Ordering ordering, Task dispatcher, KeyedPickers.Services services, KeyedBacklog backlog) {
        this.queue = queue;
        this.dispatcher = dispatcher;
        this.progress = services.progress();
        this.keys = new KeyReader(services.blobs(), ordering, dispatcher);
        this.backlog = backlog;
        this.keepsOrder = ordering.orderBy() != null;
        for (Cursor cursor : queue.cursors()) {
            Position lane = positionIn(cursor);
            lane.leasedBelow = Math.min(cursor.takenEnd(), cursor.endOffset());
            lanesWithLeases += lane.leasedBelow > 0 ? 1 : 0;
        }
    }

    /** Whether it may yet meet a message that is leased. */
    boolean mayMeetLeases() {
        return lanesWithLeases > 0;
    }

    /** Whether it has left out messages whose entries cannot be read. */
    boolean hasSkippedPages() {
        return hasSkippedPages;
    }

    /** Returns the offset below which it has filed a lane. */
    long filedBelow(Cursor cursor) {
        Position lane = positions.get(cursor);
        return lane == null ? 0 : lane.offset;
    }

    /** Whether it has yet to see messages of a priority above the given one. */
    boolean hasMoreAbove(int priority) {
        List<Cursor> cursors = queue.cursors();
        for (int i = 0;
                i < cursors.size() && Rotation.priorityOf(queue, cursors.get(i).lane()) > priority;
                i++) {
            if (filedBelow(cursors.get(i)) < cursors.get(i).endOffset()) {
                return true;
            }
        }
        return false;
    }

    /**
     * Files the next message. A damaged one might have any key, so where there is an order the scan stops there, and throws.
     */
    Outcome step(Slice slice) throws IOException {
        if (unread.isEmpty() && merged.isEmpty()) {
            beginRound();
        }
        while (!unread.isEmpty()) {
            slice.spend(Slice.LOOK);
            if (!readEntry(unread.element())) {
                return Outcome.WAITS_FOR_DISK;
            }
            unread.remove();
            if (unread.isEmpty() && merged.isEmpty()) {
                return Outcome.WENT_ON;
            }
        }
        Position first = merged.peek();
        if (first == null) {
            return Outcome.AT_END;
        }
        if (!file(first, slice)) {
            return Outcome.WAITS_FOR_DISK;
        }
        merged.remove();
        moveTo(first, first.offset + 1);
        if (first.offset < first.roundEnd) {
            unread.add(first);
        }
        return Outcome.WENT_ON;
    }

    private void beginRound() {
        List<Cursor> cursors = queue.cursors();
        for (int i = 0; i < cursors.size(); i++) {
            Position lane = positionIn(cursors.get(i));
            lane.roundEnd = lane.cursor.endOffset();
            if (lane.offset < lane.roundEnd) {
                unread.add(lane);
            }
        }
    }

    /** Has a lane merged by its next entry, unless it has none in this round. Returns false if it must wait. */
    private boolean readEntry(Position lane) throws IOException {
        while (true) {
            moveTo(lane, Math.min(lane.cursor.nextUnsettled(lane.offset), lane.roundEnd));
            if (lane.offset == lane.roundEnd) {
                return true;
            }
            try {
                Entry entry = lane.reader.entry(lane.offset);
                if (entry != null) {
                    merge(lane, entry);
                }
                return entry != null;
            } catch (DamageException e) {
                if (keepsOrder) {
                    throw e;
                }
                hasSkippedPages = true;
                moveTo(lane, Math.min(lane.cursor.sequence().pageOf(lane.offset).endOffset(), lane.roundEnd));
            }
        }
    }

    private void merge(Position lane, Entry entry) {
        boolean isRetry = lane.cursor.lane() == Mailbox.RETRY_LANE;
        lane.millis = isRetry ? QueueEntries.firstMillis(entry) : entry.timeMillis();
        lane.address = entry.blob().address();
        merged.add(lane);
    }

    /** Returns false if it must wait. */
    private boolean file(Position lane, Slice slice) throws IOException {
        Cursor cursor = lane.cursor;
        boolean isTaken = cursor.isTaken(lane.offset);
        if (isTaken && progress.isSettled(cursor, lane.offset)) {
            return true;
        }
        Entry entry = lane.reader.entry(lane.offset);
        KeyReader.Keys found = entry == null ? null : keysOf(lane, entry);
        if (entry == null || found == null) {
            return false;
        }
        slice.spend(found.steps());
        backlog.add(
                new Filed(++lastNumber, cursor.lane(), lane.offset, entry, found.order(), found.fair()),
                isTaken && !cursor.isDeferred(lane.offset));
        return true;
    }

    private KeyReader.@Nullable Keys keysOf(Position lane, Entry entry) throws IOException {
        try {
            return keys.read(lane.reader, lane.offset, entry);
        } catch (DamageException e) {
            if (keepsOrder) {
                throw e;
            }
            return KeyReader.Keys.UNKNOWN;
        }
    }

    private void moveTo(Position lane, long offset) {
        lanesWithLeases -= lane.offset < lane.leasedBelow && offset >= lane.leasedBelow ? 1 : 0;
        lane.offset = offset;
    }

    private Position positionIn(Cursor cursor) {
        Position lane = positions.get(cursor);
        if (lane == null) {
            lane = new Position(cursor, dispatcher.newReader(cursor.sequence()));
            positions.put(cursor, lane);
        }
        return lane;
    }
}
