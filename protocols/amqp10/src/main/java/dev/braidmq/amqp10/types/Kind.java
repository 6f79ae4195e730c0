package dev.braidmq.amqp10.types;

import java.nio.ByteBuffer;
import java.util.Locale;
import org.apache.qpid.protonj2.codec.EncodingCodes;

/** A value's type, whichever of its encodings it has. */
public enum Kind {
    NULL,
    BOOLEAN,
    UBYTE,
    USHORT,
    UINT,
    ULONG,
    BYTE,
    SHORT,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    DECIMAL,
    CHAR,
    TIMESTAMP,
    UUID,
    BINARY,
    STRING,
    SYMBOL,
    LIST,
    MAP,
    ARRAY,
    DESCRIBED;

    /** Returns the type of a format code, or throws {@link InvalidInput}. */
    public static Kind of(byte code) {
        return switch (code) {
            case EncodingCodes.DESCRIBED_TYPE_INDICATOR -> DESCRIBED;
            case EncodingCodes.NULL -> NULL;
            case EncodingCodes.BOOLEAN, EncodingCodes.BOOLEAN_TRUE, EncodingCodes.BOOLEAN_FALSE -> BOOLEAN;
            case EncodingCodes.UBYTE -> UBYTE;
            case EncodingCodes.USHORT -> USHORT;
            case EncodingCodes.UINT, EncodingCodes.SMALLUINT, EncodingCodes.UINT0 -> UINT;
            case EncodingCodes.ULONG, EncodingCodes.SMALLULONG, EncodingCodes.ULONG0 -> ULONG;
            case EncodingCodes.BYTE -> BYTE;
            case EncodingCodes.SHORT -> SHORT;
            case EncodingCodes.INT, EncodingCodes.SMALLINT -> INT;
            case EncodingCodes.LONG, EncodingCodes.SMALLLONG -> LONG;
            case EncodingCodes.FLOAT -> FLOAT;
            case EncodingCodes.DOUBLE -> DOUBLE;
            case EncodingCodes.DECIMAL32, EncodingCodes.DECIMAL64, EncodingCodes.DECIMAL128 -> DECIMAL;
            case EncodingCodes.CHAR -> CHAR;
            case EncodingCodes.TIMESTAMP -> TIMESTAMP;
            case EncodingCodes.UUID -> UUID;
            case EncodingCodes.VBIN8, EncodingCodes.VBIN32 -> BINARY;
            case EncodingCodes.STR8, EncodingCodes.STR32 -> STRING;
            case EncodingCodes.SYM8, EncodingCodes.SYM32 -> SYMBOL;
            case EncodingCodes.LIST0, EncodingCodes.LIST8, EncodingCodes.LIST32 -> LIST;
            case EncodingCodes.MAP8, EncodingCodes.MAP32 -> MAP;
            case EncodingCodes.ARRAY8, EncodingCodes.ARRAY32 -> ARRAY;

            default -> throw InvalidInput.undecodable(String.format("no type has the format code 0x%02x", code));
        };
    }

    /** Returns how many bytes a format code's size field has, and its count field if it has one. A fixed width has none. */
    public static int sizeFieldBytes(byte code) {
        int category = (code & 0xF0) >> 4;
        if (category < 0xA) {
            return 0;
        }
        return category % 2 == 0 ? 1 : Integer.BYTES;
    }

    /** Returns how many bytes follow a format code and its size field, which starts at an index. */
    public static long contentBytes(byte code, ByteBuffer bytes, int at) {
        return switch (sizeFieldBytes(code)) {
            case 0 -> fixedBytes(code);
            case 1 -> Byte.toUnsignedLong(bytes.get(at));
            default -> Integer.toUnsignedLong(bytes.getInt(at));
        };
    }

    /** The categories from 4 to 9 have 0, 1, 2, 4, 8 and 16 bytes. */
    static int fixedBytes(byte code) {
        return (1 << (((code & 0xF0) >> 4) - 4)) >> 1;
    }

    public boolean isInteger() {
        return switch (this) {
            case UBYTE, USHORT, UINT, ULONG, BYTE, SHORT, INT, LONG -> true;
            default -> false;
        };
    }

    public boolean isText() {
        return this == STRING || this == SYMBOL;
    }

    /** Returns its name as the specification spells it. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
