package dev.braidmq.engine.link;

import dev.braidmq.engine.stats.Flow;
import org.jspecify.annotations.Nullable;

/**
 * A link at one moment.
 *
 * @param waiting messages that it has yet to carry
 * @param flow what it has carried, as deliveries
 * @param unrouted messages that its destination, an exchange, had no binding for, since the broker started
 * @param problem why it is stalled, if it is
 */
public record LinkStatus(
        long id,
        String vhost,
        LinkSpec spec,
        long waiting,
        Flow flow,
        long unrouted,
        @Nullable String problem) {}
