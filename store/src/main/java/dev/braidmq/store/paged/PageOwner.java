package dev.braidmq.store.paged;

import org.jspecify.annotations.Nullable;

/**
 * A feature with a range of a {@link PagedMap} that can do without any of its entries. One that must rebuild some from others
 * is a {@link PageMender}. The ranges that it is given lie within its own, and need not have had any entry.
 */
public interface PageOwner {
    /** Says in an operator's words what would go with a range, or returns null if that is no loss. It changes nothing. */
    @Nullable
    String lossIn(byte[] from, byte[] to);

    /** Hears that a range's entries are gone from this node's map. It may be in the middle of a record, so it logs nothing. */
    void dropped(byte[] from, byte[] to);
}
