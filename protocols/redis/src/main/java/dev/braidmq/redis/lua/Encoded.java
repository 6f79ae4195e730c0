package dev.braidmq.redis.lua;

import java.io.OutputStream;
import java.util.Arrays;

/** Gathers JSON, MessagePack or a struct, up to a bound: a small table can hold one long string many times. */
final class Encoded extends OutputStream {
    static final int MAX_BYTES = 8 << 20;

    private byte[] bytes = new byte[128];
    private int size;

    /** Returns a string that is to be decoded, or to be a part of what is encoded. */
    static byte[] read(Stack stack, int index) {
        checkSize(stack.length(index));
        return stack.bytes(index);
    }

    @Override
    public void write(int b) {
        makeRoom(1);
        bytes[size++] = (byte) b;
    }

    @Override
    public void write(byte[] more) {
        write(more, 0, more.length);
    }

    @Override
    public void write(byte[] more, int start, int length) {
        makeRoom(length);
        System.arraycopy(more, start, bytes, size, length);
        size += length;
    }

    void writeAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            write(text.charAt(i));
        }
    }

    int size() {
        return size;
    }

    void pushOn(Stack stack) {
        stack.pushBytes(bytes, 0, size);
    }

    private void makeRoom(int length) {
        if (length > bytes.length - size) {
            long wanted = (long) size + length;
            checkSize(wanted);
            bytes = Arrays.copyOf(bytes, (int) Math.min(MAX_BYTES, Math.max(wanted, 2L * bytes.length)));
        }
    }

    private static void checkSize(long sizeBytes) {
        if (sizeBytes > MAX_BYTES) {
            throw new LuaError("cjson, cmsgpack and struct handle at most " + MAX_BYTES + " bytes at a time");
        }
    }
}
