package dev.braidmq.amqp.wire;

import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import io.netty.buffer.ByteBuf;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;

/** Builds frames and their fields in an array, since each write to a socket's buffer has checks that cost more than it. */
public final class WireWriter {
    public static final int MAX_SHORT_STRING_BYTES = 255;

    private static final VarHandle SHORTS = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private byte[] bytes = new byte[64];
    private int size;
    private int frameStart;

    public int sizeBytes() {
        return size;
    }

    /** Forgets what was written, so that the writer can serve again. */
    public WireWriter reset() {
        size = 0;
        return this;
    }

    /** Forgets what was written beyond a size. */
    void truncate(int sizeBytes) {
        size = sizeBytes;
    }

    /** Returns a view of what was written, valid until the next write. */
    public ByteBuffer written() {
        return ByteBuffer.wrap(bytes, 0, size).slice();
    }

    public ByteBuf copyTo(ByteBuf out) {
        return out.writeBytes(bytes, 0, size);
    }

    public WireWriter begin(int type, int channel) {
        frameStart = claim(Frames.HEAD_BYTES);
        bytes[frameStart] = (byte) type;
        SHORTS.set(bytes, frameStart + 1, (short) channel);
        return this;
    }

    public WireWriter method(int channel, int method) {
        return begin(Frames.METHOD, channel).integer(method);
    }

    public WireWriter end() {
        INTS.set(bytes, frameStart + 3, size - frameStart - Frames.HEAD_BYTES);
        return octet(Frames.END);
    }

    public WireWriter contentHeader(int channel, int bodyBytes, ByteBuffer properties) {
        begin(Frames.HEADER, channel).integer(Methods.BASIC_CLASS << 16).longInt(bodyBytes);
        return raw(properties).end();
    }

    public WireWriter octet(int value) {
        int at = claim(Byte.BYTES);
        bytes[at] = (byte) value;
        return this;
    }

    public WireWriter flag(boolean value) {
        return octet(value ? 1 : 0);
    }

    public WireWriter shortInt(int value) {
        int at = claim(Short.BYTES);
        SHORTS.set(bytes, at, (short) value);
        return this;
    }

    public WireWriter integer(int value) {
        int at = claim(Integer.BYTES);
        INTS.set(bytes, at, value);
        return this;
    }

    /** Writes a count in 32 bits, or the largest that clients read as positive. */
    public WireWriter count(long value) {
        return integer((int) Math.min(value, Integer.MAX_VALUE));
    }

    public WireWriter longInt(long value) {
        int at = claim(Long.BYTES);
        LONGS.set(bytes, at, value);
        return this;
    }

    /** Writes a short string. Only an error's text can be too long, and it is cut between characters. */
    public WireWriter shortString(String text) {
        return shortString(Text.encode(text));
    }

    public WireWriter shortString(byte[] text) {
        int count = Math.min(text.length, MAX_SHORT_STRING_BYTES);
        while (count > 0 && count < text.length && (text[count] & 0xC0) == 0x80) {
            count--;
        }
        return octet(count).raw(text, count);
    }

    public WireWriter longString(String text) {
        byte[] encoded = Text.encode(text);
        return integer(encoded.length).raw(encoded, encoded.length);
    }

    /** Writes what remains in a buffer, without consuming it. */
    public WireWriter raw(ByteBuffer from) {
        int count = from.remaining();
        int at = claim(count);
        from.get(from.position(), bytes, at, count);
        return this;
    }

    /** Writes something with its size in front. */
    public WireWriter sized(Runnable content) {
        int start = claim(Integer.BYTES);
        content.run();
        INTS.set(bytes, start, size - start - Integer.BYTES);
        return this;
    }

    public WireWriter table(Map<String, Value> table) {
        return sized(() -> fields(table));
    }

    public void fields(Map<String, Value> fields) {
        fields.forEach((key, value) -> shortString(key).value(value));
    }

    private WireWriter raw(byte[] from, int count) {
        int at = claim(count);
        System.arraycopy(from, 0, bytes, at, count);
        return this;
    }

    /** Takes room and returns where it starts. The array may be another afterwards. */
    private int claim(int count) {
        int start = size;
        if (bytes.length - start < count) {
            bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, start + count));
        }
        size = start + count;
        return start;
    }

    void value(Value value) {
        if (value instanceof Value.Flag flag) {
            octet('t').flag(flag.value());
        } else if (value instanceof Value.Whole whole) {
            octet('l').longInt(whole.value());
        } else if (value instanceof Value.Real real) {
            octet('d').longInt(Double.doubleToLongBits(real.value()));
        } else if (value instanceof Value.Decimal decimal) {
            octet('D')
                    .octet(decimal.value().scale())
                    .integer(decimal.value().unscaledValue().intValueExact());
        } else if (value instanceof Value.Chars chars) {
            octet('S').longString(chars.value());
        } else if (value instanceof Value.Time time) {
            octet('T').longInt(time.epochSeconds());
        } else if (value instanceof Value.Array array) {
            octet('A').sized(() -> array.items().forEach(this::value));
        } else if (value instanceof Value.Table table) {
            octet('F').table(table.fields());
        } else {
            octet('V');
        }
    }
}
