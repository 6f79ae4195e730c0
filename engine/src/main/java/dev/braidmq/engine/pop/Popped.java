package dev.braidmq.engine.pop;

import dev.braidmq.engine.topic.TopicMessage;
import java.util.List;

/**
 * The answer to a {@link PopRequest}. Its messages are valid while the future's callbacks run.
 *
 * @param messages none if the wait is over
 * @param popMillis that of every receipt
 * @param readyCount how many more the group has never been given, in the partitions that were asked for
 */
public record Popped(List<Leased> messages, long popMillis, long readyCount) {
    /**
     * A message that is now invisible.
     *
     * @param message a retry has the name of the group's retry topic
     * @param attempt which delivery to the group this is, from 1
     */
    public record Leased(TopicMessage message, int attempt, Receipt receipt) {}
}
