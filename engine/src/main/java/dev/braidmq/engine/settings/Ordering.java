package dev.braidmq.engine.settings;

import org.jspecify.annotations.Nullable;

/**
 * How the keys of its messages decide what a queue or channel delivers next. It has at least one selector.
 *
 * @param orderBy the key of which one message is out at a time, in the order of arrival
 * @param fairBy the key by which messages take turns
 * @param fairMaxInFlight how many messages of one such key may be out at once, or {@link QueueSettings#NONE}
 */
public record Ordering(
        @Nullable KeySelector orderBy, @Nullable KeySelector fairBy, long fairMaxInFlight) {}
