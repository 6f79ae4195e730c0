package dev.braidmq.engine.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;

/**
 * Converts between bytes and strings without loss. Names and keys are meant to be UTF-8, but clients send anything;
 * a byte that is not becomes a lone surrogate, U+DC80 to U+DCFF, and is that byte again on the way out.
 */
public final class Text {
    private static final char ESCAPE_BASE = 0xDC00;
    private static final char REPLACEMENT = 0xFFFD;

    private Text() {}

    public static String decode(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        if (text.indexOf(REPLACEMENT) < 0) {
            return text;
        }
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(bytes);
        CharBuffer out = CharBuffer.allocate(bytes.length);
        while (decoder.decode(in, out, true).isError()) {
            out.put((char) (ESCAPE_BASE | (in.get() & 0xFF)));
        }
        return out.flip().toString();
    }

    public static byte[] encode(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isLowSurrogate(text.charAt(i))) {
                return encodeEscapes(text);
            }
        }
        return text.getBytes(UTF_8);
    }

    private static byte[] encodeEscapes(String text) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        text.codePoints().forEach(point -> {
            if (point >= ESCAPE_BASE + 0x80 && point <= ESCAPE_BASE + 0xFF) {
                out.write(point);
            } else {
                out.writeBytes(Character.toString(point).getBytes(UTF_8));
            }
        });
        return out.toByteArray();
    }

    /** Returns a user's text with each character that could move a terminal or split a log line spelled out. */
    public static String printable(String text) {
        StringBuilder out = new StringBuilder(text.length());
        text.codePoints().forEach(point -> {
            switch (Character.getType(point)) {
                case Character.CONTROL, Character.SURROGATE, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR ->
                    out.append(String.format("\\u%04x", point));
                default -> out.appendCodePoint(point);
            }
        });
        return out.toString();
    }
}
