package dev.braidmq.redis.lua;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/** Gathers JSON, MessagePack or a struct, up to a bound: a small table can hold one long string many times. */
final class Encoded extends ByteArrayOutputStream {
    static final int MAX_BYTES = 8 << 20;

    static void checkSize(long sizeBytes) {
        if (sizeBytes > MAX_BYTES) {
            throw new LuaError("cjson, cmsgpack and struct handle at most " + MAX_BYTES + " bytes at a time");
        }
    }

    /** Returns a string that is to be decoded, or to be a part of what is encoded. */
    static byte[] read(Stack stack, int index) {
        ByteBuffer view = stack.view(index);
        checkSize(view.capacity());
        return stack.copy(view, 0, view.capacity());
    }

    @Override
    public synchronized void write(int b) {
        checkSize(count + 1L);
        super.write(b);
    }

    @Override
    public synchronized void write(byte[] bytes, int start, int length) {
        checkSize((long) count + length);
        super.write(bytes, start, length);
    }
}
