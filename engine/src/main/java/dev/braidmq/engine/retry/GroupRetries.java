package dev.braidmq.engine.retry;

import dev.braidmq.engine.delay.Delays;
import dev.braidmq.engine.group.Group;
import dev.braidmq.engine.group.GroupServices;
import dev.braidmq.engine.group.Groups;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.partition.Partitions;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.engine.vhost.Vhost;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A session's commands that put a message in one of a consumer group's own topics. Its body is not copied. */
public final class GroupRetries {

    /**
     * What becomes of a message that a member could not handle.
     *
     * @param envelope the envelope that it has from now on
     * @param dead whether it goes to the group's dead letters, and not to its retries
     */
    public record Retry(Envelope envelope, long delayMillis, boolean dead) {
        /** Returns what a policy makes of an attempt that has failed. */
        public static Retry after(long attempt, RetryPolicy policy, Envelope envelope) {
            OptionalLong delayMillis = policy.delayAfter(attempt);
            return new Retry(envelope, delayMillis.orElse(0), delayMillis.isEmpty());
        }
    }

    private final GroupServices services;
    private final MessageBlobs blobs;
    private final Delays delays;
    private final Groups groups;
    private final Partitions partitions;

    public GroupRetries(
            GroupServices services, MessageBlobs blobs, Delays delays, Groups groups, Partitions partitions) {
        this.services = services;
        this.blobs = blobs;
        this.delays = delays;
        this.groups = groups;
        this.partitions = partitions;
    }

    /** Returns a group's policy. A member may give its own limit of retries, and a negative one means the group's. */
    public RetryPolicy policyOf(String name, int maxRetries, RetrySchedule schedule) {
        int limit = maxRetries >= 0 ? maxRetries : groups.settings(name).maxRetries();
        return new RetryPolicy(limit + 1L, schedule);
    }

    /**
     * Whether a failed message that a member sends back as a copy goes to the group's dead letters. In a group that reads
     * in order it always does: the member has retried it in place, and a later retry would be out of order.
     */
    public boolean givesUpCopy(String name, long attempt, RetryPolicy policy) {
        return policy.givesUpAfter(attempt) || groups.hasLocks(name);
    }

    /** Puts the message that a locator names among the group's retries or its dead letters. */
    public CompletableFuture<Retry> giveBack(String name, long locator, Function<TopicMessage, Retry> decide) {
        return partitions.withMessage(locator, failed -> {
            Group group = groups.open(name, List.of(failed.topic()));
            Retry retry = decide.apply(failed);
            String topic = retry.dead
                    ? services.ownTopics().deadLetterTopic(name)
                    : services.ownTopics().retryTopic(name);
            append(group.vhost(), topic, failed.message().withEnvelope(retry.envelope), retry.delayMillis);
            return retry;
        });
    }
    /** Gives a dead letter a fresh start among a group's retries. The caller has checked the right to write there. */
    public void revive(Vhost vhost, String name, Message dead) {
        Envelope envelope = blobs.dialectOf(dead.envelope()).revived(dead.envelope());
        append(vhost, services.ownTopics().retryTopic(name), dead.withEnvelope(envelope), 0);
    }

    /** Puts a message among a group's dead letters. */
    public void bury(Group group, Message message) {
        append(group.vhost(), services.ownTopics().deadLetterTopic(group.name()), message, 0);
    }

    private void append(Vhost vhost, String topicName, Message message, long delayMillis) {
        Topic topic = services.coordinator().openOwnTopic(vhost, topicName);
        delays.appendAfter(delayMillis, topic, 0, blobs.append(message), message.envelope());
    }
}
