package dev.braidmq.engine.keyspace.data;

/** A stream's entry that a consumer has been given and has not acknowledged. */
public record PendingEntry(StreamId id, Bytes consumer, long deliveredMillis, long deliveryCount) {}
