package dev.braidmq.rocketmq.message;

import dev.braidmq.engine.group.GroupTopics;

/** The topics that RocketMQ's clients expect each consumer group to have. */
public final class OwnTopics {
    public static final GroupTopics NAMES = new GroupTopics("%RETRY%", "%DLQ%");

    private OwnTopics() {}

    /**
     * Whether this is a name under which RocketMQ keeps a group's popped messages of one topic that are to be retried.
     * Clients use it, but Braid has no such topic: those messages stay where they are.
     */
    public static boolean isForPopRetries(String group, String topic) {
        String retries = NAMES.retryPrefix() + group;
        return topic.startsWith(retries + "_") || topic.startsWith(retries + "+");
    }

    /** Returns the topic that such a name is for. Any other name is returned as it is. */
    public static String poppedTopicOf(String group, String topic) {
        return isForPopRetries(group, topic)
                ? topic.substring(NAMES.retryPrefix().length() + group.length() + 1)
                : topic;
    }
}
