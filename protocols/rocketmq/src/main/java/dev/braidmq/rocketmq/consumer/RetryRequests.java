package dev.braidmq.rocketmq.consumer;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.retry.GroupRetries;
import dev.braidmq.engine.retry.RetryPolicy;
import dev.braidmq.engine.retry.RetrySchedule;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.message.Delays;
import dev.braidmq.rocketmq.message.OwnTopics;
import dev.braidmq.rocketmq.message.RocketMqDialect;
import dev.braidmq.rocketmq.message.Translation;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.HostAddress;
import dev.braidmq.rocketmq.wire.MessageMetadata;
import dev.braidmq.rocketmq.wire.Properties;
import dev.braidmq.rocketmq.wire.SendHeader;
import java.util.List;
import java.util.Optional;

/** What a consumer could not handle: it comes back later through the group's retry topic, or goes to its dead letters. */
public final class RetryRequests {
    /** A first retry waits for delay level 3, and each further one for the next level. */
    private static final RetrySchedule BY_LEVEL = new RetrySchedule.Steps(Delays.fromLevel(3));

    private static final int VERSION_5 = 413;

    private RetryRequests() {}

    public static void addTo(Requests table) {
        table.addByLocator(36, RetryRequests::sendBack);
    }

    /**
     * Consumers also send to their retry topic themselves: when a send-back fails, and when one that reads in order has
     * run out of attempts. Returns the topic that such a message goes to instead, if it is given up.
     */
    public static Optional<String> deadLetterTopicFor(Request request, SendHeader header) {
        if (!isToRetryTopic(header)) {
            return Optional.empty();
        }
        String group = header.topic().substring(OwnTopics.NAMES.retryPrefix().length());
        // Since 5.0 the count includes the retry that is being asked for.
        long attempt = header.retries() + (request.frame().version() >= VERSION_5 ? 0L : 1L);
        GroupRetries retries = request.session().retries();
        boolean dead = retries.givesUpCopy(group, attempt, retries.policyOf(group, header.maxRetries(), BY_LEVEL));
        return dead ? Optional.of(OwnTopics.NAMES.deadLetterTopic(group)) : Optional.empty();
    }

    public static boolean isToRetryTopic(SendHeader header) {
        return header.topic().startsWith(OwnTopics.NAMES.retryPrefix());
    }

    private static void sendBack(Request request) {
        Frame frame = request.frame();
        String group = frame.text("group");
        RetryPolicy policy = policyOf(request, group);
        request.when(
                request.session()
                        .retries()
                        .giveBack(group, frame.number("offset"), failed -> retryOf(request, failed, policy)),
                retry -> request.answerOk());
    }

    /** A consumer may name the level to wait for, and a negative one asks for no retry. */
    private static RetryPolicy policyOf(Request request, String group) {
        int level = request.frame().integer("delayLevel", 0);
        int maxRetries = request.frame().integer("maxReconsumeTimes", -1);
        RetrySchedule schedule = level > 0 ? new RetrySchedule.Steps(List.of(Delays.ofLevel(level))) : BY_LEVEL;
        return request.session().retries().policyOf(group, level < 0 ? 0 : maxRetries, schedule);
    }

    private static GroupRetries.Retry retryOf(Request request, TopicMessage failed, RetryPolicy policy) {
        MessageMetadata metadata = Translation.metadataOf(request.server().engine, failed);
        HostAddress host = request.caller().connection.addresses.storeHost();
        Properties properties = metadata.properties()
                .withDefault("RETRY_TOPIC", failed.topic())
                .withDefault("ORIGIN_MESSAGE_ID", host.offsetId(failed.locator()));
        if (properties.toBytes().remaining() > Properties.MAX_BYTES) {
            throw Refusal.precondition("the message's properties have no room for those of a retry");
        }
        long attempt = metadata.retries() + 1L;
        int retries = (int) Math.min(attempt, Integer.MAX_VALUE);
        Envelope envelope = RocketMqDialect.envelope(metadata.with(properties, retries), properties);
        return GroupRetries.Retry.after(attempt, policy, envelope);
    }
}
