package dev.braidmq.amqp10.types;

import dev.braidmq.engine.value.Text;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.jspecify.annotations.Nullable;

/** A view of one value that a {@link TypeReader} has checked, or that the broker wrote. It is decoded only as far as it is asked. */
public final class Encoded {
    public static final Encoded NULL = at(ByteBuffer.wrap(new byte[] {EncodingCodes.NULL}), 0);

    private final ByteBuffer bytes;
    private final byte code;

    /** The index after its format code. An element of an array has no code of its own before that. */
    private final int start;

    private Encoded(ByteBuffer bytes, byte code, int start) {
        this.bytes = bytes;
        this.code = code;
        this.start = start;
    }

    public static Encoded at(ByteBuffer bytes, int index) {
        return new Encoded(bytes, bytes.get(index), index + 1);
    }

    public Kind kind() {
        return Kind.of(code);
    }

    public boolean isNull() {
        return code == EncodingCodes.NULL;
    }

    /** Returns the buffer's index after it. */
    public int end() {
        return code == EncodingCodes.DESCRIBED_TYPE_INDICATOR
                ? undescribed().end()
                : contentStart() + (int) Kind.contentBytes(code, bytes, start);
    }

    /** Returns the value that follows it, which there must be. */
    public Encoded next() {
        return at(bytes, end());
    }

    /** Returns its whole encoding, unless it is an element of an array. */
    public ByteBuffer raw() {
        return bytes.slice(start - 1, end() - start + 1);
    }

    /** Returns the descriptor of a described value, and otherwise null's value. */
    public Encoded descriptor() {
        return code == EncodingCodes.DESCRIBED_TYPE_INDICATOR ? at(bytes, start) : NULL;
    }

    /** Returns what a described value describes, and otherwise this. */
    public Encoded undescribed() {
        return code == EncodingCodes.DESCRIBED_TYPE_INDICATOR ? descriptor().next() : this;
    }

    public boolean isTrue() {
        return code == EncodingCodes.BOOLEAN_TRUE || (code == EncodingCodes.BOOLEAN && bytes.get(start) != 0);
    }

    /** Returns an integer, a character or a timestamp. A large ulong comes back negative. */
    public long number() {
        return switch (code) {
            case EncodingCodes.UINT0, EncodingCodes.ULONG0 -> 0;
            case EncodingCodes.UBYTE, EncodingCodes.SMALLUINT, EncodingCodes.SMALLULONG ->
                Byte.toUnsignedLong(bytes.get(start));
            case EncodingCodes.BYTE, EncodingCodes.SMALLINT, EncodingCodes.SMALLLONG -> bytes.get(start);
            case EncodingCodes.USHORT -> Short.toUnsignedLong(bytes.getShort(start));
            case EncodingCodes.SHORT -> bytes.getShort(start);
            case EncodingCodes.UINT -> Integer.toUnsignedLong(bytes.getInt(start));
            case EncodingCodes.INT, EncodingCodes.CHAR -> bytes.getInt(start);
            default -> bytes.getLong(start);
        };
    }

    /** Returns a float or a double. */
    public double real() {
        return code == EncodingCodes.FLOAT ? bytes.getFloat(start) : bytes.getDouble(start);
    }

    public UUID uuid() {
        return new UUID(bytes.getLong(start), bytes.getLong(start + Long.BYTES));
    }

    /** Returns a copy of the bytes of a string, symbol, binary or uuid. */
    public byte[] content() {
        byte[] content = new byte[end() - contentStart()];
        bytes.get(contentStart(), content);
        return content;
    }

    /** Returns a string, symbol or binary as {@link Text} decodes it. */
    public String text() {
        return Text.decode(content());
    }

    public @Nullable String textOrNull() {
        return kind().isText() ? text() : null;
    }

    /** Whether it is a given string or symbol. */
    public boolean is(String text) {
        if (!kind().isText()) {
            return false;
        }
        int from = contentStart();
        int size = end() - from;
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > Byte.MAX_VALUE) {
                return text().equals(text);
            } else if (i == size || bytes.get(from + i) != text.charAt(i)) {
                return false;
            }
        }
        return size == text.length();
    }

    /** Returns how many elements it has, counting a map's keys and values. A value of another type has none. */
    public int count() {
        Kind kind = kind();
        boolean hasCount = (kind == Kind.LIST || kind == Kind.MAP || kind == Kind.ARRAY) && code != EncodingCodes.LIST0;
        return hasCount ? (int) Kind.contentBytes(code, bytes, contentStart()) : 0;
    }

    /** Returns the first element of a list or map that has one. */
    public Encoded first() {
        return at(bytes, contentStart() + Kind.sizeFieldBytes(code));
    }

    /** Returns an element of a list, or null's value if there is none. */
    public Encoded item(int index) {
        if (kind() != Kind.LIST || index >= count()) {
            return NULL;
        }
        Encoded item = first();
        for (int i = 0; i < index; i++) {
            item = item.next();
        }
        return item;
    }

    /** Returns its elements, with a map's keys and values in turn. Those of an array come without their descriptor. */
    public List<Encoded> items() {
        int count = count();
        if (count == 0) {
            return List.of();
        }
        boolean isArray = kind() == Kind.ARRAY;
        Encoded item = first();
        while (isArray && item.kind() == Kind.DESCRIBED) {
            item = item.undescribed();
        }
        List<Encoded> items = new ArrayList<>(List.of(item));
        while (items.size() < count) {
            item = isArray ? new Encoded(bytes, item.code, item.end()) : item.next();
            items.add(item);
        }
        return items;
    }

    /** Goes through a map's keys and values. A value of another type has none. */
    public void forEach(BiConsumer<Encoded, Encoded> entry) {
        Encoded value = null;
        for (int left = kind() == Kind.MAP ? count() : 0; left > 0; left -= 2) {
            Encoded key = value == null ? first() : value.next();
            value = key.next();
            entry.accept(key, value);
        }
    }

    /** Returns what a map has under a string or symbol, if anything. */
    public @Nullable Encoded find(String name) {
        Encoded value = null;
        for (int left = kind() == Kind.MAP ? count() : 0; left > 0; left -= 2) {
            Encoded key = value == null ? first() : value.next();
            value = key.next();
            if (key.is(name)) {
                return value;
            }
        }
        return null;
    }

    /** Does the same, with null's value for what is not there. */
    public Encoded get(String name) {
        return Objects.requireNonNullElse(find(name), NULL);
    }

    private int contentStart() {
        return start + Kind.sizeFieldBytes(code);
    }
}
