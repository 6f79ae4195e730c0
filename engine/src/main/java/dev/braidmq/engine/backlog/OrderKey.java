package dev.braidmq.engine.backlog;

import dev.braidmq.engine.value.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * What the messages that a spread must keep in order have in common.
 *
 * @param property the name of that property, or null for the one that the sender's protocol marks as such
 * @param unordered whether no order need be kept
 */
public record OrderKey(@Nullable String property, boolean unordered) {
    public OrderKey {
        if (property != null && (unordered || property.isEmpty())) {
            throw Refusal.precondition(
                    "either name the property that orders the messages, or say that they are unordered");
        }
    }
}
