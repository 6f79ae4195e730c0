package dev.braidmq.engine.pattern;

import java.util.regex.Pattern;

/** A stored pattern that is read as Java reads it. A match that takes too many steps does not match. */
final class JavaPattern {
    private static final int MAX_STEPS = 200_000;

    private final Pattern pattern;

    JavaPattern(String source) {
        this.pattern = Pattern.compile(source);
    }

    boolean isFoundIn(String name) {
        try {
            return pattern.matcher(new Metered(name)).find();
        } catch (RuntimeException | StackOverflowError e) {
            // Besides too many steps: the JDK compiles some classes with an empty side of && and then fails on them.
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
