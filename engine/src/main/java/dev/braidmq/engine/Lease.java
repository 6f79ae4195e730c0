package dev.braidmq.engine;

import org.jspecify.annotations.Nullable;

/** A message that a consumer holds. One from a topic has no cursor, and only takes up the consumer's credit. */
record Lease(
        long tag,
        Subscription subscription,
        @Nullable Cursor cursor,
        long offset,
        int bodyBytes,
        int returnCount,
        long sinceMillis) {}
