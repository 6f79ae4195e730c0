package dev.braidmq.engine.catalog;

import dev.braidmq.engine.settings.MessageRules;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.stats.Flow;
import org.jspecify.annotations.Nullable;

/**
 * A queue, or a topic as AMQP sees it.
 *
 * @param type {@code classic}, {@code quorum} or {@code stream}
 * @param readyBytes the part of the body bytes that is ready for delivery
 * @param heldBytes the part that consumers hold
 * @param deliveryLimit how often a message may come back, or {@code QueueSettings.NONE}
 * @param duplicates how many messages it has left out as duplicates since the broker started
 */
public record QueueView(
        String vhost,
        String name,
        String type,
        QueueSpec spec,
        @Nullable Policy policy,
        @Nullable Policy operatorPolicy,
        @Nullable String deadLetterExchange,
        MessageRules rules,
        boolean paused,
        Backlog backlog,
        long bodyBytes,
        long readyBytes,
        long heldBytes,
        long deliveryLimit,
        long duplicates,
        Flow flow) {}
