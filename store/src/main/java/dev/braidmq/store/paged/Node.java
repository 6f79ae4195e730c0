package dev.braidmq.store.paged;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A page in memory.
 *
 * <pre>
 * number  level
 * number  count of slots
 *         for each: how many bytes its key shares with the one before, the rest as bytes, and then
 *         in a leaf: the value as bytes, and a list of held blobs, each an address, a size and whether its links are held too
 *         in a branch: a {@link StoredPage}
 * </pre>
 */
abstract sealed class Node extends Subtree permits Leaf, Branch {
    static final byte[] LEAST_KEY = {};
    static final int FIXED_MEMORY_BYTES = 192;
    static final int SPARE_SLOTS = 4;
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    byte[][] keys;
    int size;

    /** About how large it is on disk. */
    int weight;

    /** The tree may change it in place only while this is the tree's own. */
    long generation;

    Node(int level, int capacity) {
        super(level);
        this.keys = new byte[capacity][];
    }

    static Node read(FieldReader in) {
        int level = in.integer();
        int size = in.count();
        Node node = level == 0 ? new Leaf(size) : new Branch(level, size);
        byte[] before = LEAST_KEY;
        for (int i = 0; i < size; i++) {
            int shared = in.integer();
            int rest = in.count();
            byte[] key = Arrays.copyOf(before, shared + rest);
            in.bytesInto(key, shared, rest);
            node.readSlot(key, in);
            before = key;
        }
        return node;
    }

    final void writeTo(FieldWriter out) {
        out.number(level).number(size);
        byte[] before = LEAST_KEY;
        for (int i = 0; i < size; i++) {
            byte[] key = keys[i];
            int shared = Math.max(0, Arrays.mismatch(before, key));
            out.number(shared).bytes(key, shared, key.length - shared);
            writeSlot(i, out);
            before = key;
        }
    }

    /** Short keys are compared here, since the JDK's way takes longer to start than they need in all. */
    static int compare(byte[] one, byte[] other) {
        int common = Math.min(one.length, other.length);
        if (common < Long.BYTES || common > 2 * Long.BYTES) {
            return Arrays.compareUnsigned(one, other);
        }
        int order = compareWords(one, other, 0);
        order = order != 0 ? order : compareWords(one, other, common - Long.BYTES);
        return order != 0 ? order : one.length - other.length;
    }

    private static int compareWords(byte[] one, byte[] other, int at) {
        return Long.compareUnsigned((long) WORDS.get(one, at), (long) WORDS.get(other, at));
    }

    /** Whether a key comes before the end of a range, which null does not bound. */
    static boolean isBelow(byte[] key, byte @Nullable [] end) {
        return end == null || compare(key, end) < 0;
    }

    /** Returns the slot that has a key, or the complement of the one where it would go. */
    final int search(byte[] key) {
        int low = 0;
        int high = size - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int order = compare(keys[middle], key);
            if (order == 0) {
                return middle;
            } else if (order < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return ~low;
    }

    /** Returns how many of its keys come before one, or all of them for null. */
    final int slotsBelow(byte @Nullable [] key) {
        int found = key == null ? size : search(key);
        return found >= 0 ? found : ~found;
    }

    /** Makes room in an array for a slot at an index, and returns the array that has it. */
    final <T> T[] opened(T[] slots, int index) {
        T[] roomy = size < slots.length ? slots : Arrays.copyOf(slots, size + size / 2 + SPARE_SLOTS);
        System.arraycopy(slots, index, roomy, index + 1, size - index);
        return roomy;
    }

    final void close(@Nullable Object[] slots, int from, int to) {
        System.arraycopy(slots, to, slots, from, size - to);
        Arrays.fill(slots, size - (to - from), size, null);
    }

    abstract long memoryBytes();

    abstract Node copy();

    abstract void delete(int from, int to);

    /** Whether it has outgrown a page and has slots enough for two. */
    abstract boolean wantsSplit(int pageBytes);

    /** Moves its upper part to a new node. */
    abstract Split split(int changedSlot);

    /** Adds the slots of the node to its right, which begins at a key. That one stays as it is. */
    abstract void absorb(byte[] separator, Node right);

    abstract void readSlot(byte[] key, FieldReader in);

    abstract void writeSlot(int index, FieldWriter out);

    /** The upper part of a node, and the key at which that begins. */
    static final class Split {
        final byte[] separator;
        final Node right;

        Split(byte[] separator, Node right) {
            this.separator = separator;
            this.right = right;
        }
    }
}
