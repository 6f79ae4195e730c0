package dev.braidmq.amqp.wire;

import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads the fields of one frame. Every length is checked against the bytes that are there before anything is
 * allocated for it. Field types are RabbitMQ's, which differ from the specification's.
 */
public final class WireReader {
    private final ByteBuf bytes;
    private final int end;
    private final int depthLeft;
    private int at;

    /** Reads a range of a buffer, in which tables and arrays may nest so deep. */
    public WireReader(ByteBuf bytes, int start, int end, int maxDepth) {
        this.bytes = bytes;
        this.at = start;
        this.end = end;
        this.depthLeft = maxDepth;
    }

    public static WireReader of(ByteBuffer bytes, int maxDepth) {
        return new WireReader(Unpooled.wrappedBuffer(bytes), 0, bytes.remaining(), maxDepth);
    }

    public int remaining() {
        return end - at;
    }

    public int position() {
        return at;
    }

    public int octet() {
        return bytes.getUnsignedByte(take(1));
    }

    int peekOctet() {
        int octet = octet();
        at--;
        return octet;
    }

    public int shortInt() {
        return bytes.getUnsignedShort(take(2));
    }

    public int integer() {
        return bytes.getInt(take(4));
    }

    public long longInt() {
        return bytes.getLong(take(8));
    }

    /** Reads an octet of packed flags. */
    public Bits bits() {
        return new Bits(octet());
    }

    /** Reads the flags with which a method ends. */
    public Bits lastBits() {
        Bits bits = bits();
        requireEnd();
        return bits;
    }

    /** Reads the table with which a method ends. */
    public Map<String, Value> lastTable() {
        Map<String, Value> table = table();
        requireEnd();
        return table;
    }

    public void requireEnd() {
        if (at != end) {
            throw new AmqpException(ReplyCode.FRAME_ERROR, "cannot decode the bytes after a method's last field");
        }
    }

    public String shortString() {
        return text(octet());
    }

    /** Reads a short string that is likely to be the one given, which then costs no allocation. */
    public String shortString(String likely) {
        int size = octet();
        int start = take(size);
        boolean same = size == likely.length();
        for (int i = 0; same && i < size; i++) {
            same = bytes.getByte(start + i) == likely.charAt(i);
        }
        if (same) {
            return likely;
        }
        at = start;
        return text(size);
    }

    /** Reads the name of a queue or exchange, which loses its line breaks as it does in RabbitMQ. */
    public String name() {
        return shortString().replace("\r", "").replace("\n", "");
    }

    public String longString() {
        return text(integer());
    }

    /** Returns a reader of the next long string, table or array, and moves past it. */
    public WireReader nested() {
        if (depthLeft == 0) {
            throw new AmqpException(
                    ReplyCode.SYNTAX_ERROR, "tables and arrays nest deeper than the broker's --max-table-depth");
        }
        int size = integer();
        int start = take(size);
        return new WireReader(bytes, start, start + size, depthLeft - 1);
    }

    public Map<String, Value> table() {
        return nested().fields();
    }

    /** Reads the rest as the fields of a table. */
    public Map<String, Value> fields() {
        if (remaining() == 0) {
            return Map.of();
        }
        Map<String, Value> fields = new LinkedHashMap<>();
        while (remaining() > 0) {
            fields.putIfAbsent(shortString(), value());
        }
        return Collections.unmodifiableMap(fields);
    }

    public Value value() {
        int type = octet();
        return switch (type) {
            case 't' -> new Value.Flag(octet() != 0);
            case 'b' -> new Value.Whole((byte) octet());
            case 'B' -> new Value.Whole(octet());
            case 's' -> new Value.Whole((short) shortInt());
            case 'u' -> new Value.Whole(shortInt());
            case 'I' -> new Value.Whole(integer());
            case 'i' -> new Value.Whole(Integer.toUnsignedLong(integer()));
            case 'l', 'L' -> new Value.Whole(longInt());
            case 'f' -> new Value.Real(Float.intBitsToFloat(integer()));
            case 'd' -> new Value.Real(Double.longBitsToDouble(longInt()));
            case 'D' -> decimal();
            case 'S', 'x' -> new Value.Chars(longString());
            case 'T' -> new Value.Time(longInt());
            case 'A' -> new Value.Array(nested().items());
            case 'F' -> new Value.Table(table());
            case 'V' -> new Value.Nothing();
            default -> throw unknownType(type);
        };
    }

    /** Checks a value as {@link #value} would, without building it. */
    public void skipValue() {
        int type = octet();
        switch (type) {
            case 't', 'b', 'B' -> skip(1);
            case 's', 'u' -> skip(2);
            case 'I', 'i', 'f' -> skip(4);
            case 'D' -> skip(5);
            case 'l', 'L', 'd', 'T' -> skip(8);
            case 'S', 'x' -> skip(integer());
            case 'A', 'F' -> {
                for (WireReader inner = nested(); inner.remaining() > 0; inner.skipValue()) {
                    inner.skip(type == 'F' ? inner.octet() : 0);
                }
            }
            case 'V' -> {}
            default -> throw unknownType(type);
        }
    }

    public void skip(int sizeBytes) {
        take(sizeBytes);
    }

    /** Returns the rest as a view, valid for as long as the frame is. */
    public ByteBuffer view() {
        int size = remaining();
        return bytes.nioBuffer(take(size), size);
    }

    /** Whether the rest is what remains in a buffer. */
    public boolean restEquals(ByteBuffer other) {
        boolean same = other.remaining() == remaining();
        for (int i = 0; same && i < other.remaining(); i++) {
            same = bytes.getByte(at + i) == other.get(other.position() + i);
        }
        return same;
    }

    /** Returns a copy of the rest. */
    public byte[] copy() {
        return copy(remaining());
    }

    private List<Value> items() {
        List<Value> items = new ArrayList<>();
        while (remaining() > 0) {
            items.add(value());
        }
        return Collections.unmodifiableList(items);
    }

    private Value decimal() {
        int scale = octet();
        return new Value.Decimal(BigDecimal.valueOf(integer(), scale));
    }

    private String text(int sizeBytes) {
        return sizeBytes == 0 ? "" : Text.decode(copy(sizeBytes));
    }

    private byte[] copy(int sizeBytes) {
        int start = take(sizeBytes);
        byte[] copy = new byte[sizeBytes];
        bytes.getBytes(start, copy);
        return copy;
    }

    private int take(int sizeBytes) {
        if (sizeBytes < 0 || sizeBytes > end - at) {
            throw new AmqpException(ReplyCode.FRAME_ERROR, "cannot decode a field that runs past the end of its frame");
        }
        int start = at;
        at += sizeBytes;
        return start;
    }

    private static AmqpException unknownType(int type) {
        return new AmqpException(ReplyCode.FRAME_ERROR, "cannot decode a table field of unknown type " + type);
    }

    /** Flags packed into an octet, the first in its lowest bit. */
    public record Bits(int octet) {
        public boolean get(int index) {
            return (octet >> index & 1) != 0;
        }
    }
}
