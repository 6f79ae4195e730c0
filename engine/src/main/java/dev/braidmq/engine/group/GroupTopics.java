package dev.braidmq.engine.group;

import org.jspecify.annotations.Nullable;

/**
 * How the names of a group's own two topics begin, which the protocol that has groups decides: one is for the messages
 * that the group gave back, and one for those that it gave up.
 */
public record GroupTopics(String retryPrefix, String deadLetterPrefix) {
    public String retryTopic(String group) {
        return retryPrefix + group;
    }

    public String deadLetterTopic(String group) {
        return deadLetterPrefix + group;
    }

    public boolean isRetryTopic(String topic) {
        return topic.startsWith(retryPrefix);
    }
    /** Returns the name of the group that owns a topic, if it is that kind of topic. */
    public @Nullable String ownerOf(String topic) {
        if (isRetryTopic(topic)) {
            return topic.substring(retryPrefix.length());
        }
        return topic.startsWith(deadLetterPrefix) ? topic.substring(deadLetterPrefix.length()) : null;
    }
}
