package dev.braidmq.engine.pop;

import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.keyed.KeyOrder;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.settings.KeySelector;
import dev.braidmq.engine.topic.FenceCursor;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Goes once through what a group has not finished in all partitions, in the order of arrival, and files it under its keys. It
 * works in rounds, each of which merges the partitions as far as they reached when it began.
 *
 * <p>A message without a key has its partition for one, which a widening changes. So from the first such message on, the scan
 * stops at each of the topic's fences until the group has finished all before it. Volatile.
 */
final class KeyScan {
    private static final class Position {
        final Lane lane;
        final SequenceReader reader;
        long offset;
        long roundEnd;

        // Of the entry at the offset, while the partition is among those that are merged.
        int fences;
        long millis;
        long address;

        Position(Lane lane, SequenceReader reader) {
            this.lane = lane;
            this.reader = reader;
        }
    }

    private static final Comparator<Position> BY_ARRIVAL = Comparator.<Position>comparingInt(at -> at.fences)
            .thenComparingLong(at -> at.millis)
            .thenComparingLong(at -> at.address);

    private final PopServices services;
    private final ConsumerOffsets offsets;
    private final Topic topic;
    private final Task task;
    private final KeyOrder order;
    private final List<Position> positions = new ArrayList<>();
    private final ArrayDeque<Position> unread = new ArrayDeque<>(1);
    private final PriorityQueue<Position> merged = new PriorityQueue<>(1, BY_ARRIVAL);

    /** The partitions that may have leased messages ahead, each with the offset from which it has none. */
    private final Map<Integer, Long> leasedEnds = new HashMap<>();

    private boolean stopsAtFences;

    KeyScan(PopServices services, ConsumerOffsets offsets, Task task, KeyOrder order) {
        this.services = services;
        this.offsets = offsets;
        this.topic = offsets.topic();
        this.task = task;
        this.order = order;
        offsets.requireLeases().partitions().forEach((lane, leases) -> {
            if (leases.leasedCount() > 0) {
                leasedEnds.put(lane, leases.leasedEnd());
            }
        });
    }

    /** Until it has met them all, nobody can tell which keys are free. */
    boolean mayMeetLeases() {
        return !leasedEnds.isEmpty();
    }

    /** Files the next message, and returns null if there may be more. It throws at one that cannot be read. */
    @Nullable
    Search step(Slice slice) throws IOException {
        if (unread.isEmpty() && merged.isEmpty() && !beginRound()) {
            leasedEnds.clear();
            return Search.AT_END;
        }
        for (; !unread.isEmpty(); unread.remove()) {
            slice.spend(Slice.LOOK);
            if (!merge(unread.element())) {
                return Search.WAITS_FOR_DISK;
            }
        }
        Position first = merged.peek();
        if (first == null) {
            return null;
        }
        // It may have been finished or removed since its entry was read.
        if (first.lane.nextUnfinished(first.offset) == first.offset) {
            Entry entry = first.reader.entry(first.offset);
            SequenceReader.Item item = entry == null ? null : first.reader.item(first.offset, entry);
            if (entry == null || item == null) {
                return Search.WAITS_FOR_DISK;
            }
            slice.spend(Slice.DECISION / 4);
            if (!file(first, entry, services.blobs().read(entry, item).envelope())) {
                return null;
            }
        }
        merged.remove();
        moveTo(first, first.offset + 1);
        unread.add(first);
        return null;
    }

    /** Returns false if the round has to begin again. */
    private boolean file(Position at, Entry entry, Envelope envelope) {
        int lane = at.lane.number();
        byte[] key = KeySelector.keyOf(services.blobs().dialectOf(envelope).orderKey(envelope, null));
        if (key == null && !stopsAtFences) {
            stopsAtFences = true;
            merged.clear();
            return false;
        }
        order.add(
                new KeyOrder.Pick(lane, at.offset, entry),
                key != null ? key : new byte[] {-1, (byte) (lane >> Byte.SIZE), (byte) lane});
        return true;
    }

    /** Returns false if no partition has anything. */
    private boolean beginRound() {
        while (positions.size() < topic.partitionCount()) {
            Lane lane = new Lane(offsets, positions.size(), false);
            positions.add(new Position(lane, task.newReader(lane.sequence())));
        }
        FenceCursor fences =
                new FenceCursor(topic, lane -> positions.get(lane).lane.nextUnfinished(0));
        for (Position at : positions) {
            at.roundEnd = at.lane.readableEnd(services.groups().coordinator());
            if (stopsAtFences && !offsets.isBehindBarrier()) {
                at.roundEnd = Math.min(at.roundEnd, fences.ceiling(at.lane.number()));
            }
            if (at.offset < at.roundEnd) {
                unread.add(at);
            }
        }
        return !unread.isEmpty();
    }

    /** Has a partition merged by its next entry, unless it has none in this round. Returns false if it must wait. */
    private boolean merge(Position at) throws IOException {
        moveTo(at, Math.min(at.lane.nextUnfinished(at.offset), at.roundEnd));
        if (at.offset == at.roundEnd) {
            return true;
        }
        Entry entry = at.reader.entry(at.offset);
        if (entry == null) {
            return false;
        }
        at.fences = topic.fences().countBefore(at.lane.number(), at.offset);
        at.millis = entry.timeMillis();
        at.address = entry.blob().address();
        return merged.add(at);
    }

    private void moveTo(Position at, long offset) {
        at.offset = offset;
        if (!leasedEnds.isEmpty() && offset >= leasedEnds.getOrDefault(at.lane.number(), Long.MAX_VALUE)) {
            leasedEnds.remove(at.lane.number());
        }
    }
}
