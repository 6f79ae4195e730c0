package dev.braidmq.engine.queue.returns;

import dev.braidmq.store.index.OffsetSet;

/**
 * Deferred messages that are to be ready again.
 *
 * @param nextMillis when the first of the others is due
 * @param nextOffset which one that is. All that is filed before it has been dealt with.
 */
public record Due(OffsetSet offsets, long bodyBytes, long nextMillis, long nextOffset) {}
