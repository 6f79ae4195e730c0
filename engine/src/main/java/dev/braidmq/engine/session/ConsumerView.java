package dev.braidmq.engine.session;

import dev.braidmq.engine.delivery.ConsumeOptions;
import org.jspecify.annotations.Nullable;

/**
 * A consumer.
 *
 * @param queue the name of its queue or topic
 * @param group the topic's channel that it belongs to, if any
 * @param prefetch how many messages it may hold, or 0 if it set no limit
 * @param timeoutMillis how long it may hold a message, or 0 for ever
 * @param active false while it waits to become a queue's single active consumer
 * @param single whether its queue serves one consumer at a time
 */
public record ConsumerView(
        ChannelView channel,
        String queue,
        @Nullable String group,
        String tag,
        ConsumeOptions options,
        int prefetch,
        int unacknowledged,
        long timeoutMillis,
        boolean active,
        boolean single) {}
