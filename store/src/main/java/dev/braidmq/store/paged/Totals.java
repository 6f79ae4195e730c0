package dev.braidmq.store.paged;

/**
 * The sums over some entries.
 *
 * @param bytes the size of their keys and values
 * @param heldBytes the size of the blobs that they hold, without those that these link to
 */
public record Totals(long count, long bytes, long heldBytes) {
    static final Totals NONE = new Totals(0, 0, 0);

    Totals minus(Totals other) {
        return new Totals(count - other.count, bytes - other.bytes, heldBytes - other.heldBytes);
    }
}
