package dev.braidmq.engine.pattern;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A pattern's bytes, read from left to right. It follows {@code \Q} and {@code \E}, between which all is literal. */
final class PatternText {
    private final String text;
    private int position;
    private boolean quoting;

    PatternText(byte[] source) {
        this.text = new String(source, ISO_8859_1);
    }

    static IllegalArgumentException unsupported(String construct) {
        return new UnsupportedPatternException("Braid does not support " + construct, null);
    }

    boolean atEnd() {
        return position == text.length();
    }

    /** Passes any marks that begin or end a quotation, and returns whether the next byte is in one. */
    boolean isQuoted() {
        while (text.startsWith("\\E", position) || (!quoting && text.startsWith("\\Q", position))) {
            quoting = text.charAt(position + 1) == 'Q';
            position += 2;
        }
        return quoting && !atEnd();
    }

    char next(String otherwise) {
        if (atEnd()) {
            throw new IllegalArgumentException(otherwise);
        }
        return text.charAt(position++);
    }

    boolean sees(String expected) {
        return text.startsWith(expected, position);
    }

    boolean sees(Pattern expected) {
        return expected.matcher(text).region(position, text.length()).lookingAt();
    }

    boolean take(String expected) {
        boolean seen = sees(expected);
        position += seen ? expected.length() : 0;
        return seen;
    }

    @Nullable
    Matcher take(Pattern expected) {
        Matcher found = expected.matcher(text).region(position, text.length());
        if (!found.lookingAt()) {
            return null;
        }
        position = found.end();
        return found;
    }
}
