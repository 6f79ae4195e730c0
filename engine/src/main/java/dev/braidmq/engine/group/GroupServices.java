package dev.braidmq.engine.group;

import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicDispatcher;
import dev.braidmq.engine.topic.TopicManager;

/** What the commands of all sessions on groups, their offsets and their partitions work with. */
public record GroupServices(
        Recorder recorder,
        MemoryBudget budget,
        EngineClock clock,
        Statistics statistics,
        Dispatchers dispatchers,
        TopicManager topics,
        GroupTable table,
        GroupTopics ownTopics,
        GroupCoordinator coordinator,
        OffsetCommits commits,
        PartitionLocks locks) {
    /** Has every read that waits at a topic tried again. */
    public void wakeReaders(Topic topic) {
        TopicDispatcher.of(dispatchers, topic).wakeAllWaiting();
    }
}
