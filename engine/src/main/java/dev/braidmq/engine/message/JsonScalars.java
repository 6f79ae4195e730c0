package dev.braidmq.engine.message;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.braidmq.engine.value.Text;
import java.io.IOException;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Finds one scalar in a body of JSON. It reads only as far as that, in memory that does not depend on the body's size. */
public final class JsonScalars {
    private static final int MAX_VALUE_CHARS = 65_536;

    /** A table of names would outlive the message, and publishers choose them. */
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(MAX_VALUE_CHARS)
                    .build())
            .build();

    private JsonScalars() {}

    /**
     * Returns the text of the string, number or boolean that a pointer leads to. It is null if there is none, or if the
     * body is not JSON up to there. Of two members with one name the first counts.
     */
    public static @Nullable String find(JsonPointer pointer, BodyParts body) throws IOException {
        try (JsonParser parser = JSON.createParser(new PartsReader(body))) {
            JsonToken token = parser.nextToken();
            for (JsonPointer rest = pointer; token != null && !rest.matches(); rest = rest.tail()) {
                token = switch (token) {
                    case START_OBJECT -> member(parser, rest.getMatchingProperty());
                    case START_ARRAY -> element(parser, rest.getMatchingIndex());
                    default -> null;
                };
            }
            return token != null && token.isScalarValue() && token != JsonToken.VALUE_NULL ? parser.getText() : null;
        } catch (JacksonException notJson) {
            return null;
        }
    }

    private static @Nullable JsonToken member(JsonParser object, String name) throws IOException {
        for (String found = object.nextFieldName(); found != null; found = object.nextFieldName()) {
            JsonToken value = object.nextToken();
            if (found.equals(name)) {
                return value;
            }
            object.skipChildren();
        }
        return null;
    }

    private static @Nullable JsonToken element(JsonParser array, int index) throws IOException {
        for (int at = 0; at <= index; at++) {
            JsonToken value = array.nextToken();
            if (value == JsonToken.END_ARRAY) {
                return null;
            } else if (at == index) {
                return value;
            }
            array.skipChildren();
        }
        return null;
    }

    /** Decodes as {@link Text} does, so that values which differ only in bytes that are not UTF-8 stay different. */
    private static final class PartsReader extends Reader {
        private static final int WINDOW_BYTES = 256;
        private static final int MAX_CONTINUATIONS = 3;

        private final BodyParts parts;
        private final byte[] window = new byte[WINDOW_BYTES + MAX_CONTINUATIONS];
        private @Nullable ByteBuffer part = ByteBuffer.allocate(0);
        private String decoded = "";
        private int taken;

        PartsReader(BodyParts parts) {
            this.parts = parts;
        }

        @Override
        public int read(char[] into, int offset, int length) throws IOException {
            if (taken == decoded.length()) {
                decoded = Text.decode(nextWindow());
                taken = 0;
            }
            int count = Math.min(length, decoded.length() - taken);
            decoded.getChars(taken, taken + count, into, offset);
            taken += count;
            return decoded.isEmpty() ? -1 : count;
        }

        @Override
        public void close() {}

        /** Returns some more bytes, which end with a whole character. */
        private byte[] nextWindow() throws IOException {
            ByteBuffer bytes = rest();
            int size = 0;
            if (bytes != null) {
                size = Math.min(WINDOW_BYTES, bytes.remaining());
                bytes.get(window, 0, size);
            }
            while (size > 0 && size < window.length && window[size - 1] < 0) {
                bytes = rest();
                if (bytes == null || (bytes.get(bytes.position()) & 0xC0) != 0x80) {
                    break;
                }
                window[size++] = bytes.get();
            }
            return Arrays.copyOf(window, size);
        }

        private @Nullable ByteBuffer rest() throws IOException {
            while (part != null && !part.hasRemaining()) {
                part = parts.next();
            }
            return part;
        }
    }
}
