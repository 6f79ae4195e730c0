package dev.braidmq.engine.dedup;

/**
 * Where a message was stored.
 *
 * @param delayed whether it was set on a timer, in which case the offset is only where its lane then ended
 */
public record StoredCopy(int lane, long offset, boolean delayed) {}
