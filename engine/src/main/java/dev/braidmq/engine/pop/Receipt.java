package dev.braidmq.engine.pop;

/**
 * Names one lease of a message, given its group and the topic that was popped. It is valid, in any session and after a
 * restart, until the message's invisibility ends or is changed.
 *
 * @param isRetry whether the partition and offset are those of the group's retry topic
 * @param popMillis about when the lease began. It is later for each lease of a message, and the same throughout a batch.
 */
public record Receipt(boolean isRetry, int partition, long offset, long popMillis) {}
