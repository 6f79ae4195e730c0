package dev.braidmq.amqp10.types;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.qpid.protonj2.codec.EncodingCodes;

/** Encodes values in an array, among bytes that are encoded already. */
public final class TypeWriter {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final int FIRST_BYTES = 128;
    private static final int MAX_KEPT_BYTES = 1024;
    private static final int MAX_SMALL = 255;

    /** A compound value's format code, size and count, in their wide form. */
    private static final int WIDE_HEAD_BYTES = 9;

    private static final int NARROW_HEAD_BYTES = 3;

    /** How far the code of a narrow encoding is below that of the wide one. */
    private static final int NARROWER = 0x10;

    private byte[] bytes = new byte[FIRST_BYTES];
    private int size;

    public int sizeBytes() {
        return size;
    }

    /** Forgets what was written, and lets go of a large array. */
    public TypeWriter reset() {
        size = 0;
        if (bytes.length > MAX_KEPT_BYTES) {
            bytes = new byte[FIRST_BYTES];
        }
        return this;
    }

    /** Returns a view of what was written, valid until the next write. */
    public ByteBuffer written() {
        return ByteBuffer.wrap(bytes, 0, size);
    }

    public TypeWriter octet(int value) {
        int at = claim(1);
        bytes[at] = (byte) value;
        return this;
    }

    /** Writes four bytes, without a format code. */
    public TypeWriter int32(int value) {
        setInt32(claim(Integer.BYTES), value);
        return this;
    }

    public void setInt32(int index, int value) {
        INTS.set(bytes, index, value);
    }

    /** Writes what remains in a buffer, without consuming it. */
    public TypeWriter raw(ByteBuffer from) {
        return raw(from, from.position(), from.remaining());
    }

    public TypeWriter raw(ByteBuffer from, int index, int count) {
        int at = claim(count);
        from.get(index, bytes, at, count);
        return this;
    }

    /** Starts a described value whose descriptor is a small number. */
    public TypeWriter described(int descriptor) {
        return octet(EncodingCodes.DESCRIBED_TYPE_INDICATOR)
                .octet(EncodingCodes.SMALLULONG)
                .octet(descriptor);
    }

    public TypeWriter nothing() {
        return octet(EncodingCodes.NULL);
    }

    public TypeWriter flag(boolean value) {
        return octet(value ? EncodingCodes.BOOLEAN_TRUE : EncodingCodes.BOOLEAN_FALSE);
    }

    /** Writes an integer of some type, or a timestamp. */
    public TypeWriter number(Kind kind, long value) {
        boolean isSmall =
                (kind == Kind.UINT || kind == Kind.ULONG) ? (value >>> Byte.SIZE) == 0 : value == (byte) value;
        return switch (kind) {
            case UBYTE -> fixed(EncodingCodes.UBYTE, value);
            case BYTE -> fixed(EncodingCodes.BYTE, value);
            case USHORT -> fixed(EncodingCodes.USHORT, value);
            case SHORT -> fixed(EncodingCodes.SHORT, value);
            case UINT -> fixed(isSmall ? EncodingCodes.SMALLUINT : EncodingCodes.UINT, value);
            case INT -> fixed(isSmall ? EncodingCodes.SMALLINT : EncodingCodes.INT, value);
            case ULONG -> fixed(isSmall ? EncodingCodes.SMALLULONG : EncodingCodes.ULONG, value);
            case LONG -> fixed(isSmall ? EncodingCodes.SMALLLONG : EncodingCodes.LONG, value);
            case TIMESTAMP -> fixed(EncodingCodes.TIMESTAMP, value);
            default -> throw new IllegalArgumentException(kind + " is no integer");
        };
    }

    /** Writes a float or a double. */
    public TypeWriter real(Kind kind, double value) {
        return kind == Kind.FLOAT
                ? fixed(EncodingCodes.FLOAT, Float.floatToRawIntBits((float) value))
                : fixed(EncodingCodes.DOUBLE, Double.doubleToRawLongBits(value));
    }

    public TypeWriter uuid(UUID value) {
        return octet(EncodingCodes.UUID)
                .lowBytes(value.getMostSignificantBits(), Long.BYTES)
                .lowBytes(value.getLeastSignificantBits(), Long.BYTES);
    }

    /** Writes a string. A byte that was not UTF-8 becomes a question mark, since clients could not decode it. */
    public TypeWriter string(String text) {
        return variable(EncodingCodes.STR32, text.getBytes(StandardCharsets.UTF_8));
    }

    public TypeWriter symbol(String text) {
        return variable(EncodingCodes.SYM32, text.getBytes(StandardCharsets.UTF_8));
    }

    public TypeWriter binary(byte[] value) {
        return variable(EncodingCodes.VBIN32, value);
    }

    /** Writes what comes before the bytes of a binary. */
    public TypeWriter binaryHead(int sizeBytes) {
        return head(EncodingCodes.VBIN32, sizeBytes);
    }

    /** Writes an array of strings. */
    public TypeWriter strings(List<String> texts) {
        int start = begin();
        octet(EncodingCodes.STR32);
        for (String text : texts) {
            byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
            int32(encoded.length).raw(ByteBuffer.wrap(encoded));
        }
        return end(start, EncodingCodes.ARRAY32, texts.size());
    }

    /** Starts a list, map or array, and returns what its end must be given. */
    public int begin() {
        return claim(WIDE_HEAD_BYTES);
    }

    public TypeWriter endList(int start, int count) {
        return end(start, EncodingCodes.LIST32, count);
    }

    public TypeWriter endMap(int start, int entryCount) {
        return end(start, EncodingCodes.MAP32, 2 * entryCount);
    }

    public TypeWriter endArray(int start, int count) {
        return end(start, EncodingCodes.ARRAY32, count);
    }

    private TypeWriter end(int start, byte wideCode, int count) {
        int itemBytes = size - start - WIDE_HEAD_BYTES;
        if (itemBytes < MAX_SMALL) {
            System.arraycopy(bytes, start + WIDE_HEAD_BYTES, bytes, start + NARROW_HEAD_BYTES, itemBytes);
            bytes[start] = (byte) (wideCode - NARROWER);
            bytes[start + 1] = (byte) (itemBytes + 1);
            bytes[start + 2] = (byte) count;
            size -= WIDE_HEAD_BYTES - NARROW_HEAD_BYTES;
        } else {
            bytes[start] = wideCode;
            setInt32(start + 1, itemBytes + Integer.BYTES);
            setInt32(start + 1 + Integer.BYTES, count);
        }
        return this;
    }

    private TypeWriter variable(byte wideCode, byte[] content) {
        int at = head(wideCode, content.length).claim(content.length);
        System.arraycopy(content, 0, bytes, at, content.length);
        return this;
    }

    private TypeWriter head(byte wideCode, int sizeBytes) {
        return sizeBytes <= MAX_SMALL
                ? octet(wideCode - NARROWER).octet(sizeBytes)
                : octet(wideCode).int32(sizeBytes);
    }

    private TypeWriter fixed(byte code, long bits) {
        return octet(code).lowBytes(bits, Kind.fixedBytes(code));
    }

    private TypeWriter lowBytes(long bits, int count) {
        for (int i = count - 1; i >= 0; i--) {
            octet((int) (bits >>> (i * Byte.SIZE)));
        }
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
}
