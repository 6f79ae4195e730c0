package dev.braidmq.amqp.wire;

import dev.braidmq.engine.message.Text;
import dev.braidmq.engine.message.Value;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.Map;

/** Writes frames and their fields to a buffer. */
public final class WireWriter {
    public static final int MAX_SHORT_STRING_BYTES = 255;

    private final ByteBuf out;
    private int frameStart;

    public WireWriter(ByteBuf out) {
        this.out = out;
    }

    /** Returns how many bytes a body takes in frames of a size. */
    public static int framedBytes(int bodyBytes, int frameBytes) {
        int payloadBytes = frameBytes - Frames.OVERHEAD_BYTES;
        return bodyBytes + (bodyBytes + payloadBytes - 1) / payloadBytes * Frames.OVERHEAD_BYTES;
    }

    public WireWriter begin(int type, int channel) {
        frameStart = out.writerIndex();
        out.writeByte(type).writeShort(channel).writeInt(0);
        return this;
    }

    public WireWriter method(int channel, int method) {
        return begin(Frames.METHOD, channel).integer(method);
    }

    public WireWriter end() {
        out.setInt(frameStart + 3, out.writerIndex() - frameStart - Frames.HEAD_BYTES);
        return octet(Frames.END);
    }

    public WireWriter contentHeader(int channel, int bodyBytes, ByteBuffer properties) {
        begin(Frames.HEADER, channel).integer(Methods.BASIC_CLASS << 16).longInt(bodyBytes);
        return raw(properties).end();
    }

    /** Writes bytes of a body, in as many frames of a size as they need. */
    public WireWriter body(int channel, ByteBuffer bytes, int frameBytes) {
        int payloadBytes = frameBytes - Frames.OVERHEAD_BYTES;
        for (int at = bytes.position(); at < bytes.limit(); at += payloadBytes) {
            begin(Frames.BODY, channel);
            out.writeBytes(bytes.slice(at, Math.min(payloadBytes, bytes.limit() - at)));
            end();
        }
        return this;
    }

    public WireWriter octet(int value) {
        out.writeByte(value);
        return this;
    }

    public WireWriter flag(boolean value) {
        return octet(value ? 1 : 0);
    }

    public WireWriter shortInt(int value) {
        out.writeShort(value);
        return this;
    }

    public WireWriter integer(int value) {
        out.writeInt(value);
        return this;
    }

    /** Writes a count in 32 bits, or the largest that clients read as positive. */
    public WireWriter count(long value) {
        return integer((int) Math.min(value, Integer.MAX_VALUE));
    }

    public WireWriter longInt(long value) {
        out.writeLong(value);
        return this;
    }

    /** Writes a short string. Only an error's text can be too long, and it is cut between characters. */
    public WireWriter shortString(String text) {
        return shortString(Text.encode(text));
    }

    public WireWriter shortString(byte[] bytes) {
        int size = Math.min(bytes.length, MAX_SHORT_STRING_BYTES);
        while (size > 0 && size < bytes.length && (bytes[size] & 0xC0) == 0x80) {
            size--;
        }
        out.writeByte(size).writeBytes(bytes, 0, size);
        return this;
    }

    public WireWriter longString(String text) {
        byte[] bytes = Text.encode(text);
        out.writeInt(bytes.length).writeBytes(bytes);
        return this;
    }

    /** Writes what remains in a buffer, without consuming it. */
    public WireWriter raw(ByteBuffer bytes) {
        out.writeBytes(bytes.duplicate());
        return this;
    }

    /** Writes something with its size in front. */
    public WireWriter sized(Runnable content) {
        int start = out.writerIndex();
        out.writeInt(0);
        content.run();
        out.setInt(start, out.writerIndex() - start - Integer.BYTES);
        return this;
    }

    public WireWriter table(Map<String, Value> table) {
        return sized(() -> fields(table));
    }

    public void fields(Map<String, Value> fields) {
        fields.forEach((key, value) -> shortString(key).value(value));
    }

    private void value(Value value) {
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
