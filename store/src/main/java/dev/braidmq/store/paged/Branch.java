package dev.braidmq.store.paged;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A page of subtrees. Each has the keys from that of its slot up to that of the next. The first slot's key is empty. */
final class Branch extends Node {
    private static final int SLOT_BYTES = 24;
    private static final int SLOT_MEMORY_BYTES = 92;

    /** However long the keys are, the tree stays shallow. */
    private static final int MIN_SLOTS_TO_SPLIT = 8;

    Subtree[] children;

    Branch(int level, int capacity) {
        super(level, capacity);
        this.children = new Subtree[capacity];
    }

    /** Returns the slot of the subtree that a key belongs in. */
    int slotOf(byte[] key) {
        int found = search(key);
        return found >= 0 ? found : ~found - 1;
    }

    /** Returns where a slot's subtree begins, given where this one does. */
    byte[] from(int index, byte[] own) {
        return index == 0 ? own : keys[index];
    }

    /** Returns where a slot's subtree ends, given where this one does. */
    byte @Nullable [] to(int index, byte @Nullable [] own) {
        return index == size - 1 ? own : keys[index + 1];
    }

    void insert(int index, byte[] key, Subtree child) {
        keys = opened(keys, index);
        children = opened(children, index);
        size++;
        keys[index] = index == 0 ? LEAST_KEY : key;
        children[index] = child;
        countSlot(index, 1);
    }

    @Override
    void delete(int from, int to) {
        for (int i = from; i < to; i++) {
            countSlot(i, -1);
        }
        close(keys, from, to);
        close(children, from, to);
        size -= to - from;
        if (from == 0 && size > 0) {
            weight -= keys[0].length;
            keys[0] = LEAST_KEY;
        }
    }

    @Override
    long memoryBytes() {
        return FIXED_MEMORY_BYTES + weight + (long) SLOT_MEMORY_BYTES * size;
    }

    @Override
    Branch copy() {
        Branch copy = new Branch(level, 0);
        copy.keys = Arrays.copyOf(keys, size + SPARE_SLOTS);
        copy.children = Arrays.copyOf(children, size + SPARE_SLOTS);
        copy.size = size;
        copy.weight = weight;
        copy.addTotals(this, 1);
        return copy;
    }

    @Override
    boolean wantsSplit(int pageBytes) {
        return weight > pageBytes && size >= MIN_SLOTS_TO_SPLIT;
    }

    @Override
    Split split(int changedSlot) {
        int at = size / 2;
        Branch right = new Branch(level, size - at + SPARE_SLOTS);
        for (int i = at; i < size; i++) {
            right.insert(right.size, keys[i], children[i]);
        }
        Split split = new Split(keys[at], right);
        delete(at, size);
        return split;
    }

    @Override
    void absorb(byte[] separator, Node right) {
        Branch other = (Branch) right;
        for (int i = 0; i < other.size; i++) {
            insert(size, other.from(i, separator), other.children[i]);
        }
    }

    @Override
    void readSlot(byte[] key, FieldReader in) {
        insert(size, key, StoredPage.read(in, level - 1));
    }

    @Override
    void writeSlot(int index, FieldWriter out) {
        ((StoredPage) children[index]).writeTo(out);
    }

    private void countSlot(int index, int sign) {
        weight += sign * (SLOT_BYTES + keys[index].length);
        addTotals(children[index], sign);
    }
}
