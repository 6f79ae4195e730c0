package dev.braidmq.engine.pattern;

import static java.nio.charset.StandardCharsets.US_ASCII;

import org.jcodings.IntHolder;
import org.jcodings.SingleByteEncoding;
import org.jcodings.constants.CharacterType;
import org.joni.Option;
import org.joni.Regex;
import org.joni.Syntax;
import org.joni.WarnCallback;
import org.joni.exception.JOniException;

/**
 * A compiled pattern, which Joni matches. Any thread may use it.
 *
 * <p>Joni can only be stopped by a clock, and a match must end alike on every node and in every replay. So work is
 * counted in the one thing that Joni calls out to, its encoding.
 */
public final class Pcre {
    private static final int MAX_STEPS = 200_000;

    /** A step looks at the bytes on both sides, and again when the match comes back to it. */
    private static final int LOOKS_PER_STEP = 4;

    private final CountingLatin1 encoding = new CountingLatin1();
    private final Regex regex;

    /** Throws IllegalArgumentException with what is wrong. */
    public Pcre(byte[] source, boolean caseless) {
        byte[] translated = Translator.translate(source, caseless).getBytes(US_ASCII);
        try {
            regex = new Regex(translated, 0, translated.length, Option.NONE, encoding, Syntax.RUBY, WarnCallback.NONE);
        } catch (JOniException e) {
            throw new UnsupportedPatternException("Braid does not support it (" + e.getMessage() + ")", e);
        }
    }

    /** Whether it is found anywhere in some bytes, within the steps that a match may take. */
    public synchronized boolean isFoundIn(byte[] bytes) {
        // With a byte in front there is always one to look at, so steps are counted in an empty subject too.
        byte[] subject = new byte[1 + bytes.length];
        System.arraycopy(bytes, 0, subject, 1, bytes.length);
        encoding.looksLeft = MAX_STEPS * LOOKS_PER_STEP;
        try {
            return regex.matcherNoRegion(subject).search(1, subject.length, Option.NONE) >= 0;
        } catch (TooManySteps e) {
            return false;
        }
    }

    private static final class TooManySteps extends RuntimeException {
        TooManySteps() {
            super(null, null, false, false);
        }
    }

    private static final class CountingLatin1 extends SingleByteEncoding {
        private int looksLeft = Integer.MAX_VALUE;

        CountingLatin1() {
            super("ISO-8859-1", new short[0], new byte[0]);
        }

        /** A translated pattern names no class, so Joni asks only about word boundaries and, as it parses, digits. */
        @Override
        public boolean isCodeCType(int code, int type) {
            if (--looksLeft < 0) {
                throw new TooManySteps();
            }
            return switch (type) {
                case CharacterType.WORD -> ByteSets.isWord(code);
                case CharacterType.DIGIT -> Character.isDigit(code);
                case CharacterType.XDIGIT -> Character.digit(code, 16) >= 0;
                case CharacterType.UPPER -> Character.isUpperCase(code);
                default -> false;
            };
        }

        @Override
        public int mbcCaseFold(int flag, byte[] bytes, IntHolder position, int end, byte[] folded) {
            folded[0] = (byte) ByteSets.lowerCase(bytes[position.value++] & 0xFF);
            return 1;
        }
    }
}
