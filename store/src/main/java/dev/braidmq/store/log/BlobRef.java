package dev.braidmq.store.log;

import org.jspecify.annotations.Nullable;

/** Where a blob lies in the log. The address never changes, whatever file holds the blob. */
public record BlobRef(long address, int sizeBytes) {
    /** Stands in an index entry that is complete in itself, and so keeps nothing alive. */
    public static final BlobRef NONE = new BlobRef(0, 0);

    // A record's own two are slow until the JVM has compiled their callers fully.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BlobRef that && address == that.address && sizeBytes == that.sizeBytes;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(address);
    }
}
