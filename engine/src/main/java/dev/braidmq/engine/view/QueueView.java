package dev.braidmq.engine.view;

import dev.braidmq.engine.Policy;
import dev.braidmq.engine.QueueSpec;
import org.jspecify.annotations.Nullable;

/**
 * A queue, or a topic as AMQP sees it.
 *
 * @param type {@code classic}, {@code quorum} or {@code stream}
 */
public record QueueView(
        String vhost,
        String name,
        String type,
        QueueSpec spec,
        @Nullable Policy policy,
        @Nullable String deadLetterExchange,
        boolean paused,
        Backlog backlog,
        long bodyBytes,
        Flow flow) {}
