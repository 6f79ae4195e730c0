package dev.braidmq.engine;

import dev.braidmq.store.index.OffsetSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** How far one group has come in one topic. Durable state, but where it says otherwise. */
final class Position {
    static final long NONE = -1;

    /** How much later than {@link #seenMillis} the group may in fact have been there. */
    static final long SEEN_GRAIN_MILLIS = 60_000;

    /** The place in one partition. */
    static final class Mark {
        /** All below it is finished. */
        long offset;

        /** Set from a reset until a reader has moved to it. Until then a commit can only be from before the reset. */
        boolean reset;

        // Volatile.
        /** A commit that is not logged yet. */
        long proposed = NONE;

        /** Whether a reader has been told of the reset. */
        boolean told;

        long readTo;

        /** A run of messages that the group's filter does not take. A commit into it counts as one to its end. */
        long filteredFrom;

        long filteredTo;
    }

    final Group group;
    final Topic topic;

    /** By partition. Only those with an offset are here. */
    final Map<Integer, Mark> marks = new TreeMap<>();

    long seenMillis;

    /** When the group first had an offset in the topic. */
    long sinceMillis;

    /** How many messages a limit or a purge removed before the group had finished them. */
    long lostCount;

    /** By partition, or empty. See {@link SpreadChanges.BarrierSet}. */
    List<Long> barrier = List.of();

    /** Volatile. */
    final Traffic traffic = new Traffic();

    Position(Group group, Topic topic, long sinceMillis) {
        this.sinceMillis = sinceMillis;
        this.group = group;
        this.topic = topic;
    }

    /** Whether its group and its topic are both still there. */
    boolean exists() {
        return equals(topic.positions.get(group));
    }

    /** Returns for how long the group has neither had a member on the topic nor committed. */
    long awayMillis(long nowMillis) {
        return group.isReading(topic) ? 0 : Math.max(0, nowMillis - seenMillis);
    }

    /** Returns the offset below which the group needs nothing of a partition. Without an offset there, it needs all. */
    long finishedTo(int lane) {
        Mark mark = marks.get(lane);
        return Math.max(topic.floorFor(lane, group.name), mark == null ? 0 : mark.offset);
    }

    long countUnfinished(int lane, OffsetSet offsets) {
        long finishedTo = finishedTo(lane);
        long count = 0;
        for (int range = 0; range < offsets.rangeCount(); range++) {
            count += Math.max(0, offsets.to(range) - Math.max(finishedTo, offsets.from(range)));
        }
        return count;
    }

    boolean isBehindBarrier() {
        return !barrier.isEmpty();
    }

    void requireSpreadFinished() {
        if (isBehindBarrier() || equals(topic.spreading)) {
            throw new Refusal(Refusal.Kind.LOCKED, group.describe() + " has not finished what was last spread for it");
        }
    }

    /** Returns the offset below which the group may be given a partition's messages now. */
    long ceiling(int lane) {
        if (equals(topic.spreading)) {
            return 0;
        }
        if (barrier.isEmpty()) {
            return Long.MAX_VALUE;
        }
        // Until a member has heard of the spread, it goes on with the originals that it holds.
        boolean holdsOriginals =
                group.isReading(topic) && marks.values().stream().anyMatch(mark -> mark.reset && !mark.told);
        return lane < barrier.size() && !holdsOriginals ? barrier.get(lane) : 0;
    }

    /** What a limit has removed counts as reached. */
    void liftBarrierIfReached() {
        for (int lane = 0; lane < barrier.size(); lane++) {
            Mark mark = marks.get(lane);
            if (topic.partition(lane).nextKept(mark == null ? 0 : mark.offset) < barrier.get(lane)) {
                return;
            }
        }
        barrier = List.of();
    }

    /** Logs the commits that were held back. */
    void recordProposed(Core core) {
        marks.forEach((lane, mark) -> {
            if (mark.proposed != NONE) {
                core.record(new GroupChanges.Committed(topic, group, lane, mark.proposed, false, core.nowMillis));
            }
        });
    }
}
