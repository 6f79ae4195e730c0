package dev.braidmq.engine.access;

import dev.braidmq.engine.value.Sizes;

/** A topic permission, with whose it is and where it holds. */
public record TopicGrant(String vhost, String user, String exchange, TopicPermission permission) {
    long memoryBytes() {
        return 4 * Sizes.ENTRY_BYTES + Sizes.of(user) + Sizes.of(exchange) + permission.memoryBytes();
    }
}
