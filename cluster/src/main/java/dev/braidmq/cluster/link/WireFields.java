package dev.braidmq.cluster.link;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Text within the fields of a message. */
public final class WireFields {
    private WireFields() {}

    public static FieldWriter write(FieldWriter out, String text) {
        return out.bytes(text.getBytes(StandardCharsets.UTF_8));
    }

    public static String read(FieldReader in) {
        return new String(in.bytes(), StandardCharsets.UTF_8);
    }

    public static byte[] bytesOf(FieldWriter out) {
        byte[] bytes = new byte[out.sizeBytes()];
        out.written().get(bytes);
        return bytes;
    }

    public static FieldReader readerOf(byte[] bytes) {
        return new FieldReader(ByteBuffer.wrap(bytes));
    }
}
