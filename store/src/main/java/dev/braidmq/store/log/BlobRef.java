package dev.braidmq.store.log;

/** Where a blob lies in the log. The address never changes, whatever file holds the blob. */
public record BlobRef(long address, int sizeBytes) {}
