package dev.braidmq.engine.backlog;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which messages an operator means. A message must meet every condition that is given.
 *
 * @param text to be found in the first MiB of the body
 * @param key the routing key or tag, the message's id, or one of RocketMQ's keys
 * @param headers each must be there and, unless this is empty, have this value
 * @param ids as a peek gave them; empty for any
 */
public record Selection(@Nullable String text, @Nullable String key, Map<String, String> headers, Set<String> ids) {
    public static final Selection ALL = new Selection(null, null, Map.of(), Set.of());
}
