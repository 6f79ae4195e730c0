package dev.braidmq.engine.link.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * A body as JSON, and what a library wraps around that. It knows its size, and is written only at the end, so a large body is
 * in memory twice however many layers it gets.
 */
final class JobData {
    /** Base64 of so much still fits one value. Only megabytes of quotes or control characters escape to more. */
    private static final int MAX_TEXT_BYTES = 22 << 20;

    private static final int LONG_ESCAPE_BYTES = 6;
    private static final int WINDOW_BYTES = 4096;
    private static final HexFormat HEX = HexFormat.of();

    private interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private final int sizeBytes;
    private final Content content;

    private JobData(int sizeBytes, Content content) {
        this.sizeBytes = sizeBytes;
        this.content = content;
    }

    static JobData of(ByteBuffer body) {
        return of(body, null);
    }

    /**
     * Returns JSON as it is, other text as a string, and anything else as an object with the field "base64".
     *
     * @param reservedField JSON that has a field of this name counts as text
     */
    static JobData of(ByteBuffer body, @Nullable String reservedField) {
        byte[] bytes = arrayOf(body);
        JobData raw = new JobData(bytes.length, out -> out.write(bytes));
        if (BodySyntax.isUtf8(bytes)) {
            if (BodySyntax.isPortableJson(bytes, reservedField)) {
                return raw;
            }
            int escapedBytes = escapedSize(bytes);
            if (escapedBytes <= MAX_TEXT_BYTES) {
                return new JobData(escapedBytes, out -> escape(bytes, out)).between("\"", "\"");
            }
        }
        return raw.inBase64().between("{\"base64\":\"", "\"}");
    }

    static String quote(String name) {
        return "\"" + new String(JsonStringEncoder.getInstance().quoteAsString(name)) + "\"";
    }

    JobData between(String before, String after) {
        byte[] head = before.getBytes(UTF_8);
        byte[] tail = after.getBytes(UTF_8);
        return new JobData(head.length + sizeBytes + tail.length, out -> {
            out.write(head);
            content.writeTo(out);
            out.write(tail);
        });
    }

    JobData inBase64() {
        return new JobData((sizeBytes + 2) / 3 * 4, out -> {
            // Closing the encoder writes its last bytes, and must leave the stream under it open.
            try (OutputStream encoder = Base64.getEncoder().wrap(new Sink(out::write))) {
                content.writeTo(encoder);
            }
        });
    }

    byte[] toBytes() {
        ByteBuffer whole = ByteBuffer.allocate(sizeBytes);
        try {
            content.writeTo(new Sink(whole::put));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return whole.array();
    }

    /** A large body has been read into an array of its own, which needs no copy. */
    private static byte[] arrayOf(ByteBuffer body) {
        if (body.hasArray() && body.arrayOffset() == 0 && body.array().length == body.remaining()) {
            return body.array();
        }
        byte[] bytes = new byte[body.remaining()];
        body.get(body.position(), bytes);
        return bytes;
    }

    private static int escapedSize(byte[] text) {
        int size = 0;
        for (byte next : text) {
            size += shortEscape(next) != 0 ? 2 : isControl(next) ? LONG_ESCAPE_BYTES : 1;
        }
        return size;
    }

    private static void escape(byte[] text, OutputStream out) throws IOException {
        ByteBuffer window = ByteBuffer.allocate(Math.min(WINDOW_BYTES, LONG_ESCAPE_BYTES * text.length));
        for (byte next : text) {
            if (window.remaining() < LONG_ESCAPE_BYTES) {
                out.write(window.array(), 0, window.position());
                window.clear();
            }
            char letter = shortEscape(next);
            if (letter != 0) {
                window.put((byte) '\\').put((byte) letter);
            } else if (isControl(next)) {
                window.put((byte) '\\').put((byte) 'u').put((byte) '0').put((byte) '0');
                window.put((byte) HEX.toHighHexDigit(next)).put((byte) HEX.toLowHexDigit(next));
            } else {
                window.put(next);
            }
        }
        out.write(window.array(), 0, window.position());
    }

    /** Returns what follows the backslash, or 0 if a byte has no escape of two characters. */
    private static char shortEscape(byte next) {
        return switch (next) {
            case '"', '\\' -> (char) next;
            case '\n' -> 'n';
            case '\r' -> 'r';
            case '\t' -> 't';
            default -> 0;
        };
    }

    private static boolean isControl(byte next) {
        return next >= 0 && next < ' ';
    }

    /** A stream that hands its bytes on, and closes nothing. */
    private static final class Sink extends OutputStream {
        private interface Target {
            void write(byte[] bytes, int from, int count) throws IOException;
        }

        private final Target target;

        Sink(Target target) {
            this.target = target;
        }

        @Override
        public void write(int next) throws IOException {
            target.write(new byte[] {(byte) next}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int from, int count) throws IOException {
            target.write(bytes, from, count);
        }
    }
}
