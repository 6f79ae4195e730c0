package dev.braidmq.engine.value;

import java.util.Arrays;

/** Converts as {@link Text} does, for a field that seldom differs from one message to the next. One thread uses it. */
public final class RecentText {
    private String text = "";
    private byte[] bytes = new byte[0];

    /** The caller leaves the result unchanged. */
    public byte[] encode(String next) {
        if (!next.equals(text)) {
            text = next;
            bytes = Text.encode(next);
        }
        return bytes;
    }

    /** The caller leaves the bytes unchanged. */
    public String decode(byte[] next) {
        if (!Arrays.equals(next, bytes)) {
            text = Text.decode(next);
            bytes = next;
        }
        return text;
    }
}
