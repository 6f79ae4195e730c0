package dev.braidmq.rocketmq.consumer;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.retry.GroupRetries;
import dev.braidmq.engine.session.Session;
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
import java.util.Optional;

/** What a consumer could not handle: it comes back later through the group's retry topic, or goes to its dead letters. */
public final class RetryRequests {
    /** The delay level of a first retry. Each further one takes the next. */
    private static final int FIRST_LEVEL = 3;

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
        Session session = request.session();
        String prefix = OwnTopics.NAMES.retryPrefix();
        if (!header.topic().startsWith(prefix)) {
            return Optional.empty();
        }
        String group = header.topic().substring(prefix.length());
        // Since 5.0 the count includes the retry that is being asked for.
        int retried = header.retries() - (request.frame().version() >= VERSION_5 ? 1 : 0);
        boolean dead = retried >= limitOf(session, group, header.maxRetries())
                || session.groups().hasLocks(group);
        return dead ? Optional.of(OwnTopics.NAMES.deadLetterTopic(group)) : Optional.empty();
    }

    private static void sendBack(Request request) {
        Frame frame = request.frame();
        String group = frame.text("group");
        int level = frame.integer("delayLevel", 0);
        int limit = limitOf(request.session(), group, frame.integer("maxReconsumeTimes", -1));
        request.when(
                request.session()
                        .retries()
                        .giveBack(group, frame.number("offset"), failed -> retryOf(request, failed, level, limit)),
                retry -> request.answerOk());
    }

    private static GroupRetries.Retry retryOf(Request request, TopicMessage failed, int level, int limit) {
        MessageMetadata metadata = Translation.metadataOf(request.server().engine, failed);
        HostAddress host = request.caller().connection.addresses.storeHost();
        Properties properties = metadata.properties()
                .withDefault("RETRY_TOPIC", failed.topic())
                .withDefault("ORIGIN_MESSAGE_ID", host.offsetId(failed.locator()));
        if (properties.toBytes().remaining() > Properties.MAX_BYTES) {
            throw Refusal.precondition("the message's properties have no room for those of a retry");
        }
        int retries = (int) Math.min(metadata.retries() + 1L, Integer.MAX_VALUE);
        Envelope envelope = RocketMqDialect.envelope(metadata.with(properties, retries), properties);
        if (level < 0 || metadata.retries() >= limit) {
            return new GroupRetries.Retry(envelope, 0, true);
        }
        return new GroupRetries.Retry(
                envelope, Delays.ofLevel(level > 0 ? level : (long) FIRST_LEVEL + metadata.retries()), false);
    }

    private static int limitOf(Session session, String group, int asked) {
        return asked >= 0 ? asked : session.groups().settings(group).maxRetries();
    }
}
