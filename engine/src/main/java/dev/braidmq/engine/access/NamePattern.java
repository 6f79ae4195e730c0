package dev.braidmq.engine.access;

import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * An operator's regular expression over names, found anywhere in a name as RabbitMQ's are.
 *
 * <p>Such patterns often use look-ahead, which rules out an engine with linear time. Matching is metered instead: one
 * that takes too many steps does not match, and so cannot stall the broker.
 */
public final class NamePattern {
    private static final int MAX_STEPS = 200_000;
    private static final int MAX_LENGTH = 16 << 10;

    private final Pattern pattern;

    private NamePattern(Pattern pattern) {
        this.pattern = pattern;
    }

    /** Compiles a pattern, or throws IllegalArgumentException with one line that says what is wrong. */
    public static NamePattern of(String source) {
        if (source.length() > MAX_LENGTH) {
            throw new IllegalArgumentException("a pattern may have at most " + MAX_LENGTH + " characters");
        }
        try {
            return new NamePattern(Pattern.compile(source));
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("invalid pattern '" + source + "': " + e.getDescription(), e);
        }
    }

    public String source() {
        return pattern.pattern();
    }

    public boolean matches(String name) {
        try {
            return pattern.matcher(new Metered(name)).find();
        } catch (TooManySteps | StackOverflowError e) {
            return false;
        }
    }

    private static final class TooManySteps extends RuntimeException {
        TooManySteps() {
            super(null, null, false, false);
        }
    }

    private static final class Metered implements CharSequence {
        private final String text;
        private int steps;

        Metered(String text) {
            this.text = text;
        }

        @Override
        public char charAt(int index) {
            if (++steps > MAX_STEPS) {
                throw new TooManySteps();
            }
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.subSequence(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}
