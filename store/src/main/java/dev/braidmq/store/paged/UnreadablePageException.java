package dev.braidmq.store.paged;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** A page of a {@link PagedMap} is damaged, or its read failed. The call that needed it has changed nothing. */
public final class UnreadablePageException extends UncheckedIOException {
    private final IOException failure;
    private final byte[] from;
    private final byte @Nullable [] to;
    private final long count;

    UnreadablePageException(IOException cause, byte[] from, byte @Nullable [] to, long count) {
        super(cause.getMessage(), cause);
        this.failure = cause;
        this.from = from;
        this.to = to;
        this.count = count;
    }

    @Override
    public synchronized IOException getCause() {
        return failure;
    }

    /** Returns where the page's keys begin. */
    public byte[] from() {
        return from;
    }

    /** Returns where they end, or null at the end of the map. */
    public byte @Nullable [] to() {
        return to;
    }

    /** Returns how many entries are out of reach. */
    public long count() {
        return count;
    }
}
