package dev.braidmq.store.paged;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.log.Held;
import java.util.Arrays;
import java.util.List;

/** A page of entries. */
final class Leaf extends Node {
    static final int SLOT_BYTES = 4;

    private static final int HELD_BYTES = 12;
    private static final int SLOT_MEMORY_BYTES = 52;
    private static final int HELD_MEMORY_BYTES = 72;

    byte[][] values;

    /** Each is a list of {@link Held}. */
    private Object[] held;

    private int heldCount;

    Leaf(int capacity) {
        super(0, capacity);
        this.values = new byte[capacity][];
        this.held = new Object[capacity];
    }

    @SuppressWarnings("unchecked")
    List<Held> held(int index) {
        return (List<Held>) held[index];
    }

    long heldBytes(int index) {
        long sum = 0;
        for (int i = 0; i < held(index).size(); i++) {
            sum += held(index).get(i).blob().sizeBytes();
        }
        return sum;
    }

    void insert(int index, byte[] key, byte[] value, List<Held> blobs) {
        keys = opened(keys, index);
        values = opened(values, index);
        held = opened(held, index);
        size++;
        keys[index] = key;
        values[index] = value;
        held[index] = blobs;
        countSlot(index, 1);
    }

    void replace(int index, byte[] value, List<Held> blobs) {
        countSlot(index, -1);
        values[index] = value;
        held[index] = blobs;
        countSlot(index, 1);
    }

    @Override
    void delete(int from, int to) {
        for (int i = from; i < to; i++) {
            countSlot(i, -1);
        }
        close(keys, from, to);
        close(values, from, to);
        close(held, from, to);
        size -= to - from;
    }

    @Override
    long memoryBytes() {
        return FIXED_MEMORY_BYTES + weight + (long) SLOT_MEMORY_BYTES * size + (long) HELD_MEMORY_BYTES * heldCount;
    }

    @Override
    Leaf copy() {
        Leaf copy = new Leaf(0);
        copy.keys = Arrays.copyOf(keys, size + SPARE_SLOTS);
        copy.values = Arrays.copyOf(values, size + SPARE_SLOTS);
        copy.held = Arrays.copyOf(held, size + SPARE_SLOTS);
        copy.size = size;
        copy.weight = weight;
        copy.heldCount = heldCount;
        copy.addTotals(this, 1);
        return copy;
    }

    @Override
    boolean wantsSplit(int pageBytes) {
        return weight > pageBytes && size > 1;
    }

    /** Keys that come in order leave full pages behind them. */
    @Override
    Split split(int changedSlot) {
        int at = size - 1;
        if (changedSlot < size - 1) {
            for (long upper = weightOf(at); at > 1 && 2 * upper + weightOf(at - 1) <= weight; ) {
                upper += weightOf(--at);
            }
        }
        Leaf right = new Leaf(size - at + SPARE_SLOTS);
        right.append(this, at);
        byte[] separator = Arrays.copyOf(keys[at], Arrays.mismatch(keys[at - 1], keys[at]) + 1);
        delete(at, size);
        return new Split(separator, right);
    }

    @Override
    void absorb(byte[] separator, Node right) {
        append((Leaf) right, 0);
    }

    @Override
    void readSlot(byte[] key, FieldReader in) {
        insert(size, key, in.bytes(), in.list(Leaf::readHeld));
    }

    @Override
    void writeSlot(int index, FieldWriter out) {
        List<Held> blobs = held(index);
        out.bytes(values[index]).number(blobs.size());
        for (int i = 0; i < blobs.size(); i++) {
            Held one = blobs.get(i);
            out.number(one.blob().address()).number(one.blob().sizeBytes()).flag(one.withLinks());
        }
    }

    private static Held readHeld(FieldReader in) {
        return new Held(new BlobRef(in.number(), in.integer()), in.flag());
    }

    private void append(Leaf other, int from) {
        for (int i = from; i < other.size; i++) {
            insert(size, other.keys[i], other.values[i], other.held(i));
        }
    }

    private int weightOf(int index) {
        return SLOT_BYTES
                + keys[index].length
                + values[index].length
                + HELD_BYTES * held(index).size();
    }

    private void countSlot(int index, int sign) {
        weight += sign * weightOf(index);
        heldCount += sign * held(index).size();
        addTotals(sign, (long) sign * (keys[index].length + values[index].length), sign * heldBytes(index));
    }
}
