package dev.braidmq.engine.link.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import org.jspecify.annotations.Nullable;

/** Says whether a body is text, and whether it is JSON, without making a copy or a tree of it. */
final class BodySyntax {
    /** Ruby reads 100 levels, and a job has some of its own. */
    private static final int MAX_DEPTH = 96;

    /** Python refuses an integer of 4,300 digits. */
    private static final int MAX_NUMBER_LENGTH = 1000;

    private static final int MAX_DOUBLE_DIGITS = 308;
    private static final int MAX_NAME_LENGTH = 50_000;
    private static final int WINDOW_CHARS = 4096;

    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxNumberLength(MAX_NUMBER_LENGTH)
                    .maxNameLength(MAX_NAME_LENGTH)
                    .build())
            .build();

    private BodySyntax() {}

    static boolean isUtf8(byte[] body) {
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(body);
        CharBuffer window = CharBuffer.allocate(Math.min(WINDOW_CHARS, body.length));
        CoderResult result;
        do {
            result = decoder.decode(in, window.clear(), true);
        } while (result.isOverflow());
        return !result.isError();
    }

    /**
     * Whether UTF-8 is one JSON value that JavaScript, Ruby and Python can all read and write again. A worker that cannot may
     * drop its job. Being exactly one value, it also cannot add to the job that it is put in.
     */
    static boolean isPortableJson(byte[] text, @Nullable String reservedField) {
        // Given bytes, the parser would guess their encoding and pass over a byte order mark.
        try (JsonParser parser = JSON.createParser(new InputStreamReader(new ByteArrayInputStream(text), UTF_8))) {
            do {
                JsonToken token = parser.nextToken();
                if (token == null
                        || (token == JsonToken.VALUE_NUMBER_FLOAT && overflows(parser))
                        || (token == JsonToken.FIELD_NAME
                                && parser.currentName().equals(reservedField))) {
                    return false;
                }
            } while (!parser.getParsingContext().inRoot());
            return parser.nextToken() == null && !hasLoneSurrogate(text);
        } catch (JacksonException notJson) {
            return false;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Converting a number is slow, and only one that is long or has an exponent can be too large for a double. */
    private static boolean overflows(JsonParser number) throws IOException {
        char[] chars = number.getTextCharacters();
        int from = number.getTextOffset();
        int length = number.getTextLength();
        boolean mayOverflow = length > MAX_DOUBLE_DIGITS;
        for (int at = from; at < from + length; at++) {
            mayOverflow |= chars[at] == 'e' || chars[at] == 'E';
        }
        return mayOverflow && Double.isInfinite(number.getDoubleValue());
    }

    /** In valid JSON, each backslash starts an escape. */
    private static boolean hasLoneSurrogate(byte[] json) {
        int lowDueAt = -1;
        for (int at = 0; at < json.length; at++) {
            boolean isDue = at == lowDueAt;
            char escaped = json[at] == '\\' && json[++at] == 'u' ? hexAt(json, at + 1) : 0;
            if (isDue != Character.isLowSurrogate(escaped)) {
                return true;
            } else if (Character.isHighSurrogate(escaped)) {
                lowDueAt = at + 5;
            }
        }
        return false;
    }

    private static char hexAt(byte[] json, int from) {
        int value = 0;
        for (int at = from; at < from + 4; at++) {
            value = 16 * value + Character.digit(json[at], 16);
        }
        return (char) value;
    }
}
