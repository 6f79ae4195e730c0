package dev.braidmq.store.format;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Decodes what {@link FieldWriter} wrote. Malformed fields give {@link IllegalArgumentException}. */
public final class FieldReader {
    private final ByteBuffer bytes;
    private final int end;
    private int at;

    /** Reads what remains in a buffer, without consuming it. */
    public FieldReader(ByteBuffer bytes) {
        this(bytes, bytes.position(), bytes.limit());
    }

    public FieldReader(ByteBuffer bytes, int start, int end) {
        this.bytes = bytes;
        this.at = start;
        this.end = end;
    }

    public long number() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE && at < end; shift += 7) {
            byte next = bytes.get(at++);
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw new IllegalArgumentException("a number does not end");
    }

    /** Reads a number that is neither negative nor too large for an int. */
    public int integer() {
        long value = number();
        if (value < 0 || value > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("the number " + value + " is out of range");
        }
        return (int) value;
    }

    public boolean flag() {
        return number() != 0;
    }

    /** Reads a count of things that follow, each of which takes at least a byte. */
    public int count() {
        int count = integer();
        if (count > end - at) {
            throw new IllegalArgumentException("a count of " + count + " runs past the end of its record");
        }
        return count;
    }

    /** Reads a count and that many items. */
    public <T> List<T> list(Function<FieldReader, T> item) {
        int count = count();
        if (count == 0) {
            return List.of();
        }
        List<T> items = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            items.add(item.apply(this));
        }
        return items;
    }

    public byte[] bytes() {
        byte[] value = new byte[count()];
        bytes.get(at, value);
        at += value.length;
        return value;
    }

    /** Reads the bytes of a field, whose {@link #count} has just been read, into the start of an array. */
    public void bytesInto(byte[] target, int count) {
        bytesInto(target, 0, count);
    }

    public void bytesInto(byte[] target, int offset, int count) {
        bytes.get(at, target, offset, count);
        at += count;
    }

    /** Reads a field of bytes without copying it. */
    public ByteBuffer view() {
        return take(count());
    }

    public int remainingBytes() {
        return end - at;
    }

    /** Returns all that has not been read, without copying it. */
    public ByteBuffer rest() {
        return take(end - at);
    }

    private ByteBuffer take(int count) {
        ByteBuffer view = bytes.slice(at, count);
        at += count;
        return view;
    }
}
