package dev.braidmq.store.paged;

import dev.braidmq.store.format.DamageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A page of a {@link PagedMap} is damaged, or its read failed. The call that needed it has changed nothing. */
public final class UnreadablePageException extends UncheckedIOException {
    private final IOException failure;
    private final byte[] from;
    private final byte @Nullable [] to;
    final transient StoredPage page;

    UnreadablePageException(IOException cause, StoredPage page, byte[] from, byte @Nullable [] to) {
        super(cause.getMessage(), cause);
        this.failure = cause;
        this.from = from;
        this.to = to;
        this.page = page;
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
        return page.count;
    }

    /** Returns a name for the page that is the same after a restart. */
    public String id() {
        return "pages-" + page.file + "-" + page.position;
    }

    /** Names the file and says what is wrong. */
    public String problem() {
        return String.valueOf(getMessage());
    }

    /** Whether it is damage, and no error that may pass. */
    public boolean isDamage() {
        return failure instanceof DamageException;
    }

    /** Returns where its keys begin within a range that starts at a key. */
    public byte[] fromWithin(byte[] start) {
        return Node.compare(from, start) > 0 ? from : start;
    }

    /** Returns where they end within a range that ends at a key. */
    public byte[] toWithin(byte[] end) {
        return to != null && Node.compare(to, end) < 0 ? to : end;
    }

    boolean overlaps(byte[] start, byte[] end) {
        return Node.isBelow(from, end) && Node.isBelow(start, to);
    }

    boolean isOfMissingFile() {
        return failure.getCause() instanceof NoSuchFileException;
    }

    /** A page's range grows when the last entry of a neighbour goes. */
    boolean isSameAs(@Nullable UnreadablePageException other) {
        return other != null
                && page.equals(other.page)
                && Arrays.equals(from, other.from)
                && Arrays.equals(to, other.to);
    }

    UnreadablePageException withCause(IOException other) {
        return new UnreadablePageException(other, page, from, to);
    }
}
