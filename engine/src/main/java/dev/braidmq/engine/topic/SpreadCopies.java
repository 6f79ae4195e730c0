package dev.braidmq.engine.topic;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The copies of a group's backlog that a spread has put at the start of a topic's new partitions. Every other reader
 * starts after them.
 */
@Durable
public final class SpreadCopies {
    /** The start of a partition, which was filled for one group alone. */
    record Reserve(String group, long endOffset) {}

    private final Topic topic;

    /** By partition. */
    private final Map<Integer, Reserve> reserves = new TreeMap<>();

    SpreadCopies(Topic topic) {
        this.topic = topic;
    }

    public boolean isEmpty() {
        return reserves.isEmpty();
    }
    /** Returns the offset below which a partition holds copies, whichever group they are for. */
    public long end(int lane) {
        Reserve reserve = reserves.isEmpty() ? null : reserves.get(lane);
        return reserve == null ? 0 : reserve.endOffset;
    }

    public boolean areFor(int lane, String group) {
        Reserve reserve = reserves.get(lane);
        return reserve != null && reserve.group.equals(group);
    }

    public long stagedEndOffset(int lane) {
        Sequence staged = topic.index().find(topic.sequenceId(lane));
        return staged == null ? 0 : staged.endOffset();
    }

    void snapshot(List<Change> changes) {
        reserves.forEach((lane, reserve) -> changes.add(new SpreadChanges.Reserved(topic, lane, reserve)));
    }

    /** Staged lanes follow the partitions without a gap, which is how they are found again. */
    @Applies
    void stage(int lane, long offset, Entry entry) {
        if (lane < topic.partitionCount() || lane >= TopicShape.MAX_PARTITIONS) {
            throw new IllegalArgumentException(topic.describe() + " cannot stage lane " + lane);
        }
        for (int before = lane;
                before >= topic.partitionCount() && topic.index().find(topic.sequenceId(before)) == null;
                before--) {
            topic.index().open(topic.sequenceId(before));
        }
        topic.index().open(topic.sequenceId(lane)).append(offset, entry);
    }

    @Applies
    void dropStaged() {
        for (int lane = topic.partitionCount(); topic.index().find(topic.sequenceId(lane)) != null; lane++) {
            topic.index().delete(topic.index().open(topic.sequenceId(lane)));
        }
    }

    /** Makes partitions of the staged lanes. */
    @Applies
    void adoptStaged(String group, int partitionCount) {
        int firstNew = topic.partitionCount();
        topic.reshape(new TopicShape(partitionCount, topic.isReadable(), topic.isWritable()), topic.isMadeForGroups());
        for (int lane = firstNew; lane < topic.partitionCount(); lane++) {
            long end = topic.endOffset(lane);
            reserve(lane, new Reserve(group, end));
            topic.channels().startAt(lane, end);
            for (TopicFollower follower : topic.followers()) {
                follower.startAt(lane, end);
            }
        }
    }

    @Applies
    void reserve(int lane, Reserve reserve) {
        reserves.put(lane, reserve);
    }
}
