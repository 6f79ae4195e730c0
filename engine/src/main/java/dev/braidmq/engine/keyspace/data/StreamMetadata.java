package dev.braidmq.engine.keyspace.data;

/**
 * What a stream remembers of entries that may be gone.
 *
 * @param lastId the highest id that it has ever had
 * @param maxDeletedId the highest id that was deleted other than by trimming
 */
public record StreamMetadata(StreamId lastId, StreamId maxDeletedId, long entriesAdded) {}
