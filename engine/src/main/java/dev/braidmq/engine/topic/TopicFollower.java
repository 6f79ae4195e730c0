package dev.braidmq.engine.topic;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.store.index.OffsetSet;

/** Durable progress through a topic that is kept outside it, as a consumer group's is. Retention waits for it. */
public interface TopicFollower {
    /** Returns the offset below which it needs nothing of a partition. */
    long finishedTo(int lane);
    /** Returns the memory that it takes for each partition. */
    long partitionBytes();

    /** Hears of a new partition, and of the offset at which the messages for it begin. */
    @Applies
    void startAt(int lane, long offset);

    @Applies
    void trimmed(int lane, OffsetSet offsets);

    @Applies
    void topicDeleted();
}
