package dev.braidmq.store.paged;

import dev.braidmq.store.log.Held;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Goes through a range of a {@link PagedMap} in one direction, reading no page beyond it. If the map changes, it goes on
 * after the last key that it gave. Owned by the engine thread.
 */
public final class PagedCursor {
    private final Tree tree;
    private final boolean ascending;
    private final byte[] from;
    private final byte @Nullable [] to;

    private @Nullable Leaf leaf;
    private long version;
    private int slot;

    /** Where the leaf ends in the cursor's direction. */
    private byte @Nullable [] edge;

    private byte @Nullable [] key;
    private byte[] value = Node.LEAST_KEY;
    private List<Held> held = List.of();

    PagedCursor(Tree tree, boolean ascending, byte[] from, byte @Nullable [] to) {
        this.tree = tree;
        this.ascending = ascending;
        this.from = from;
        this.to = to;
    }

    /** Moves to the next entry, and returns whether there is one. */
    public boolean next() {
        Leaf at = leaf;
        if (at == null || version != tree.version) {
            if (!Node.isBelow(from, to)) {
                return false;
            }
            at = ascending ? enterAt(key == null ? from : justAbove(key)) : enterBelow(key == null ? to : key);
        }
        while (slot < 0 || slot == at.size) {
            if (edge == null || (ascending ? !Node.isBelow(edge, to) : Node.compare(edge, from) <= 0)) {
                return false;
            }
            at = ascending ? enterAt(edge) : enterBelow(edge);
        }
        if (ascending ? !Node.isBelow(at.keys[slot], to) : Node.compare(at.keys[slot], from) < 0) {
            return false;
        }
        key = at.keys[slot];
        value = at.values[slot];
        held = at.held(slot);
        slot += ascending ? 1 : -1;
        return true;
    }

    public byte[] key() {
        return Objects.requireNonNull(key, "the cursor has yet to move");
    }

    public byte[] value() {
        return value;
    }

    public List<Held> held() {
        return held;
    }

    static byte[] justAbove(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    private Leaf enterAt(byte[] start) {
        Leaf entered = tree.seek(start);
        return enter(entered, entered.slotsBelow(start), tree.leafTo);
    }

    private Leaf enterBelow(byte @Nullable [] end) {
        Leaf entered = tree.seekBelow(end);
        return enter(entered, entered.slotsBelow(end) - 1, tree.leafFrom);
    }

    private Leaf enter(Leaf entered, int first, byte @Nullable [] end) {
        leaf = entered;
        slot = first;
        edge = end;
        version = tree.version;
        return entered;
    }
}
