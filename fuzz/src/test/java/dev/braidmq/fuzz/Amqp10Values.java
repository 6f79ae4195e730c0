package dev.braidmq.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/** Encodes values of AMQP 1.0 and checks nothing, so that any may stand anywhere. */
final class Amqp10Values {
    static final byte[] NULL = {0x40};

    private Amqp10Values() {}

    static byte[] flag(boolean value) {
        return new byte[] {(byte) (value ? 0x41 : 0x42)};
    }

    static byte[] ubyte(int value) {
        return new byte[] {0x50, (byte) value};
    }

    static byte[] uint(long value) {
        return ByteBuffer.allocate(5).put((byte) 0x70).putInt((int) value).array();
    }

    /** Encodes one of the types that are eight bytes wide. */
    static byte[] wide(int code, long value) {
        return ByteBuffer.allocate(9).put((byte) code).putLong(value).array();
    }

    static byte[] binary(byte[] bytes) {
        return sized(0xb0, bytes);
    }

    static byte[] string(String text) {
        return sized(0xb1, text.getBytes(UTF_8));
    }

    static byte[] symbol(String name) {
        return sized(0xb3, name.getBytes(UTF_8));
    }

    static byte[] list(byte[]... items) {
        return counted(0xd0, items.length, join(items));
    }

    static byte[] map(byte[]... keysAndValues) {
        return counted(0xd1, keysAndValues.length, join(keysAndValues));
    }

    /** Encodes an array that repeats one value. */
    static byte[] array(byte[] element, int count) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(element[0]);
        for (int i = 0; i < count; i++) {
            out.write(element, 1, element.length - 1);
        }
        return counted(0xf0, count, out.toByteArray());
    }

    static byte[] described(int descriptor, byte[] value) {
        return join(new byte[] {0, 0x53, (byte) descriptor}, value);
    }

    static byte[] described(String descriptor, byte[] value) {
        return join(new byte[1], symbol(descriptor), value);
    }

    static byte[] composite(int descriptor, byte[]... fields) {
        return described(descriptor, list(fields));
    }

    static byte[] join(byte[]... parts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (byte[] part : parts) {
            out.writeBytes(part);
        }
        return out.toByteArray();
    }

    private static byte[] counted(int code, int count, byte[] items) {
        return sized(code, join(ByteBuffer.allocate(4).putInt(count).array(), items));
    }

    private static byte[] sized(int code, byte[] bytes) {
        return ByteBuffer.allocate(5 + bytes.length)
                .put((byte) code)
                .putInt(bytes.length)
                .put(bytes)
                .array();
    }
}
