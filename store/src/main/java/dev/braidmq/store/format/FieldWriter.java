package dev.braidmq.store.format;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Encodes the fields of one record, for {@link FieldReader} to decode.
 *
 * <pre>
 * number  7 bits a byte, low bits first, the high bit set on all but the last; a negative number takes 10 bytes
 * flag    the number 0 or 1
 * bytes   a number, then that many bytes
 * </pre>
 */
public final class FieldWriter {
    private static final int MAX_NUMBER_BYTES = 10;

    private byte[] bytes = new byte[256];
    private int size;

    public FieldWriter number(long value) {
        makeRoom(MAX_NUMBER_BYTES);
        int at = size;
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            bytes[at++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        bytes[at] = (byte) rest;
        size = at + 1;
        return this;
    }

    public FieldWriter flag(boolean value) {
        return number(value ? 1 : 0);
    }

    public FieldWriter bytes(byte[] value) {
        return bytes(value, 0, value.length);
    }

    public FieldWriter bytes(byte[] value, int offset, int count) {
        number(count).makeRoom(count);
        System.arraycopy(value, offset, bytes, size, count);
        size += count;
        return this;
    }

    /** Writes what remains in a buffer, without consuming it. */
    public FieldWriter bytes(ByteBuffer value) {
        int count = value.remaining();
        number(count).makeRoom(count);
        value.get(value.position(), bytes, size, count);
        size += count;
        return this;
    }

    /** Forgets what was written, so that the writer can serve the next record. */
    public FieldWriter reset() {
        size = 0;
        return this;
    }

    public int sizeBytes() {
        return size;
    }

    /** Returns a view of what was written, valid until the next write. */
    public ByteBuffer written() {
        return ByteBuffer.wrap(bytes, 0, size);
    }

    public void copyTo(ByteBuffer target, int index) {
        target.put(index, bytes, 0, size);
    }

    private void makeRoom(int count) {
        if (bytes.length - size < count) {
            bytes = Arrays.copyOf(bytes, Math.max(bytes.length * 2, size + count));
        }
    }
}
