package dev.braidmq.redis.key;

import dev.braidmq.engine.keyspace.StringDraft;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.wire.Numbers;
import dev.braidmq.redis.wire.RedisException;
import java.util.Arrays;

/** An integer of up to 64 bits that starts at any bit of a string, with its highest bit first. */
record BitField(long offset, int width, boolean isSigned) {
    private static final String BAD_OFFSET = "bit offset is not an integer or out of range";
    private static final String BAD_TYPE =
            "Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.";

    /** Reads the offset of one bit. */
    static BitField single(Call call, int index) {
        return new BitField(checked(call, call.integer(index, BAD_OFFSET), 1), 1, false);
    }

    /** Reads a type such as {@code u16}, and after it an offset in bits or, with a {@code #}, in widths. */
    static BitField typed(Call call, int index) {
        byte[] type = call.bytes(index);
        boolean isSigned = startsWith(type, 'i');
        long width = isSigned || startsWith(type, 'u') ? numberAfterPrefix(type, BAD_TYPE) : 0;
        if (width < 1 || width > (isSigned ? 64 : 63)) {
            throw RedisException.error(BAD_TYPE);
        }
        byte[] place = call.bytes(index + 1);
        long offset = startsWith(place, '#')
                ? checked(call, numberAfterPrefix(place, BAD_OFFSET), width)
                : checked(call, call.integer(index + 1, BAD_OFFSET), 1);
        return new BitField(offset, (int) width, isSigned);
    }

    long min() {
        return isSigned ? -1L << (width - 1) : 0;
    }

    long max() {
        return isSigned ? ~min() : -1L >>> (64 - width);
    }

    /** Returns the length of the shortest string that holds it. */
    int endByte() {
        return (int) ((offset + width + 7) >> 3);
    }

    /** Returns what is left of a number when it is cut to the field's width. */
    long wrap(long value) {
        return isSigned ? (value << (64 - width)) >> (64 - width) : value & max();
    }

    long read(StringDraft string) {
        long value = 0;
        for (long bit = offset; bit < offset + width; bit++) {
            value = (value << 1) | ((string.byteAt((int) (bit >> 3)) >> (7 - (bit & 7))) & 1);
        }
        return wrap(value);
    }

    void write(StringDraft string, long value) {
        int first = (int) (offset >> 3);
        byte[] bytes = new byte[endByte() - first];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) string.byteAt(first + i);
        }
        for (int i = 0; i < width; i++) {
            int bit = (int) (offset & 7) + i;
            int mask = 0x80 >> (bit & 7);
            boolean isSet = ((value >>> (width - 1 - i)) & 1) != 0;
            bytes[bit >> 3] = (byte) (isSet ? bytes[bit >> 3] | mask : bytes[bit >> 3] & ~mask);
        }
        string.write(first, bytes);
    }

    /** Returns an offset in bits, unless the largest string that a client may store has no such bit. */
    private static long checked(Call call, long count, long unitBits) {
        if (count < 0 || count > (8L * call.client.server.options.maxArgumentBytes() - 1) / unitBits) {
            throw RedisException.error(BAD_OFFSET);
        }
        return count * unitBits;
    }

    private static boolean startsWith(byte[] word, char prefix) {
        return word.length > 0 && word[0] == prefix;
    }

    private static long numberAfterPrefix(byte[] word, String complaint) {
        return Numbers.parseLong(Arrays.copyOfRange(word, 1, word.length), complaint);
    }
}
