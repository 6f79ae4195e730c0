package dev.braidmq.engine.pop;

import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.group.Group;
import dev.braidmq.engine.group.GroupServices;
import dev.braidmq.engine.keyed.KeyedPickers;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicMessages;
import dev.braidmq.store.Store;
import org.jspecify.annotations.Nullable;

/**
 * What the pops of all sessions work with.
 *
 * @param maxInReserve how many more messages a group may have leased in a topic once the disk is in its reserve
 */
public record PopServices(
        Scheduler scheduler,
        Store store,
        MessageBlobs blobs,
        TopicMessages messages,
        KeyedPickers pickers,
        GroupServices groups,
        int maxInReserve) {

    void record(Change change) {
        groups.recorder().record(change);
    }

    long nowMillis() {
        return groups.clock().nowMillis();
    }

    /** Returns a group's offsets in its own retry topic, if it has any. */
    @Nullable
    ConsumerOffsets retriesOf(Group group) {
        return group.offsetsIn(Topic.in(group.vhost(), groups.ownTopics().retryTopic(group.name())));
    }
}
