package dev.braidmq.engine.topic;

import dev.braidmq.engine.message.Message;

/**
 * A message with its place in a topic. It is valid until the current task ends.
 *
 * @param locator what {@code Partitions.find} finds it by
 * @param timeMillis when it arrived there
 */
public record TopicMessage(String topic, int partition, long offset, long locator, long timeMillis, Message message) {

    /** Returns one that outlives the task, for as long as the topic keeps it. */
    public TopicMessage detached() {
        return new TopicMessage(topic, partition, offset, locator, timeMillis, message.detached());
    }
}
