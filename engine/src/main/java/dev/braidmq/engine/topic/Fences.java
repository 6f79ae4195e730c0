package dev.braidmq.engine.topic;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The places in a topic at which keys moved to other partitions. A reader gets nothing after a fence until it is done
 * with all before it, in every partition, so each key stays in order whatever the key is.
 *
 * <p>Widening sets a fence. That is exact where the broker picks partitions. A sender that picks its own hears of the new
 * count later, and its keys move only then: so its first sends to new partitions set a fence too. One such fence serves all
 * senders if it is moved up for each, since under a multiple of the old count, keys move only from old partitions to new.
 *
 * <p>That goes on while the widening settles. The first send to a new partition after that moves the fence a last time,
 * for the senders that have been silent meanwhile.
 *
 * <p>No fence is before an earlier one in any partition, so readers can always go on.
 */
@Durable
public final class Fences {

    /** How long senders may take to hear of a widening. RocketMQ's clients ask every 30 s. */
    static final long SETTLING_MILLIS = 120_000;

    /** How long a sender's other threads may still send by the old count, after one has used the new. */
    private static final long SWITCHING_MILLIS = 1000;

    private static final int MAX_LATE_FENCES = 256;

    /**
     * @param ends the first offset after it, by partition
     * @param oldCount how many partitions there were before the widening that it is for
     * @param late whether a sender set it, after that widening
     */
    record Fence(List<Long> ends, int oldCount, boolean late, long timeMillis) {
        long end(int lane) {
            return lane < ends.size() ? ends.get(lane) : 0;
        }
    }

    /** What is known of a sender that picks partitions itself. Volatile. */
    static final class Sender {
        /** It has sent to a partition beyond this many, since an uptime. */
        private int beyondCount;

        private long sinceMillis;
    }

    private final Topic topic;
    private final List<Fence> all = new ArrayList<>(0);

    /** The counts before the widenings whose last late fence is still to come, in rising order. */
    private final List<Integer> oldCounts = new ArrayList<>(0);

    private long settledMillis;
    private int version;

    Fences(Topic topic) {
        this.topic = topic;
    }

    static long priceOf(int partitions) {
        return 96 + 28L * partitions;
    }

    long memoryBytes() {
        return all.stream().mapToLong(fence -> priceOf(fence.ends.size())).sum();
    }

    public boolean isEmpty() {
        return all.isEmpty();
    }

    /** Whether a widening's last late fence is still to come. */
    boolean isSettling() {
        return !oldCounts.isEmpty();
    }

    /** Returns when the last widening has settled, by the wall clock. */
    long settledMillis() {
        return settledMillis;
    }

    /** Oldest first. */
    List<Fence> all() {
        return all;
    }

    /** Returns a number that changes whenever the fences do. */
    int version() {
        return version;
    }

    /** Returns how many fences come before a message. */
    public int countBefore(int lane, long offset) {
        int count = 0;
        while (count < all.size() && all.get(count).end(lane) <= offset) {
            count++;
        }
        return count;
    }

    /** Whether a reader that goes on from one offset to another reaches a fence. */
    public boolean isBetween(int lane, long from, long to) {
        return countBefore(lane, from) < countBefore(lane, to);
    }

    /** Returns the fence for a widening that has just been applied, or null if the topic did not grow. */
    TopicChanges.@Nullable FenceSet afterWidening(int oldCount, long nowMillis) {
        return oldCount == topic.partitionCount()
                ? null
                : new TopicChanges.FenceSet(topic, fenceAt(topic::endOffset, oldCount, false, nowMillis), false);
    }

    /** Returns the fence that must come before a sender's next message to a partition, if any must. */
    TopicChanges.@Nullable FenceSet beforeSending(Sender sender, int lane, long nowMillis, long uptimeMillis) {
        if (oldCounts.isEmpty() || lane < oldCounts.get(0)) {
            return null;
        }
        int oldCount = oldCounts.stream().filter(count -> count <= lane).reduce(0, Math::max);
        boolean isFirst = oldCount > sender.beyondCount;
        if (isFirst) {
            sender.beyondCount = oldCount;
            sender.sinceMillis = uptimeMillis;
        }
        boolean overlaps = oldCounts.size() > 1;
        boolean isSwitching = isFirst || (!overlaps && uptimeMillis < sender.sinceMillis + SWITCHING_MILLIS);
        Fence last = all.get(all.size() - 1);
        boolean isNeeded =
                isSwitching && IntStream.range(0, oldCount).anyMatch(old -> last.end(old) < topic.endOffset(old));
        if (!isNeeded && nowMillis < settledMillis) {
            return null;
        }
        // When widenings overlap, a late fence also parts partitions that are both old by now, so it has to stay.
        boolean moves =
                last.late && (!overlaps || all.stream().filter(Fence::late).count() >= MAX_LATE_FENCES);
        IntToLongFunction ends = at -> at < oldCount || overlaps ? topic.endOffset(at) : last.end(at);
        return new TopicChanges.FenceSet(topic, fenceAt(ends, oldCount, true, nowMillis), moves);
    }

    /** Adds a fence or moves the last, and forgets those that no message or sender needs any more. */
    @Applies
    void set(Fence fence, boolean replacesLast) {
        if (replacesLast && !all.isEmpty()) {
            all.remove(all.size() - 1);
        }
        if (fence.timeMillis >= settledMillis) {
            oldCounts.clear();
            all.removeIf(this::isSpent);
        }
        if (!fence.late) {
            oldCounts.add(fence.oldCount);
            settledMillis = fence.timeMillis + SETTLING_MILLIS;
        }
        // A partition is short of a fence only when salvaging a log that has lost messages.
        IntToLongFunction ends = lane -> Math.min(fence.end(lane), topic.endOffset(lane));
        all.add(fenceAt(ends, fence.oldCount, fence.late, fence.timeMillis));

        version++;
        topic.recount();
    }

    private boolean isSpent(Fence fence) {
        return IntStream.range(0, fence.ends.size())
                .allMatch(lane -> topic.partition(lane).nextKept(0) >= fence.end(lane));
    }

    private Fence fenceAt(IntToLongFunction ends, int oldCount, boolean late, long timeMillis) {
        List<Long> offsets = IntStream.range(0, topic.partitionCount())
                .mapToLong(ends)
                .boxed()
                .toList();
        return new Fence(offsets, oldCount, late, timeMillis);
    }
}
