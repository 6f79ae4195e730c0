package dev.braidmq.rocketmq.message;

import dev.braidmq.engine.group.GroupTopics;

/** The topics that RocketMQ's clients expect each consumer group to have. */
public final class OwnTopics {
    public static final GroupTopics NAMES = new GroupTopics("%RETRY%", "%DLQ%");

    private OwnTopics() {}
}
