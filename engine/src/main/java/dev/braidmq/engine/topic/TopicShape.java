package dev.braidmq.engine.topic;

import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.value.Refusal;

/**
 * What can be changed of a topic that exists.
 *
 * @param readable whether it may be read by partition and offset; channels and stream consumers are not affected
 * @param writable likewise, whether a sender may write to a partition of its choice
 */
public record TopicShape(int partitions, boolean readable, boolean writable) {

    public static final int MAX_PARTITIONS = QueueSettings.MAX_PARTITIONS;

    public static TopicShape open(int partitions) {
        return new TopicShape(partitions, true, true);
    }
    /** Refuses a count of partitions that no topic can have. */
    public void validate() {
        if (partitions < 1 || partitions > MAX_PARTITIONS) {
            throw Refusal.precondition("a topic must have 1 to " + MAX_PARTITIONS + " partitions, not " + partitions);
        }
    }
}
