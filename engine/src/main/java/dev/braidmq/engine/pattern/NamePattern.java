package dev.braidmq.engine.pattern;

import dev.braidmq.engine.value.Text;
import java.util.List;
import java.util.function.Predicate;

/**
 * An operator's regular expression over names. As in RabbitMQ, it is PCRE, and is searched for in a name's bytes.
 *
 * <p>Such patterns often use look-ahead, which rules out an engine with linear time. Matching is metered instead: one
 * that takes too many steps does not match, and so cannot stall the broker.
 */
public final class NamePattern {
    private static final int MAX_LENGTH = 16 << 10;

    /** These need no matching, so a broker that has no others never loads the library. */
    private static final List<String> EVERY_NAME = List.of("", "^", ".*", "^.*");

    private final String source;
    private final boolean isJava;
    private final Predicate<String> test;
    private final Literals literals;

    private NamePattern(String source, boolean isJava, Literals literals, Predicate<String> test) {
        this.source = source;
        this.isJava = isJava;
        this.test = test;
        this.literals = literals;
    }

    /** Compiles a pattern, or throws IllegalArgumentException with one line that says what is wrong. */
    public static NamePattern of(String source) {
        return compile(source, false);
    }

    /** Does the same for a pattern that ignores case. */
    public static NamePattern caseless(String source) {
        return compile(source, true);
    }

    /** Compiles a stored pattern that was written for Java's regular expressions, and still has that meaning. */
    public static NamePattern inJava(String source) {
        return new NamePattern(source, true, Literals.NONE, new JavaPattern(source)::isFoundIn);
    }

    /** Makes one that is matched by a test of the caller's. The source is shown, and must mean the same. */
    public static NamePattern testedBy(String source, Predicate<String> test) {
        return new NamePattern(source, false, Literals.NONE, test);
    }

    private static NamePattern compile(String source, boolean caseless) {
        if (source.length() > MAX_LENGTH) {
            throw new IllegalArgumentException("a pattern may have at most " + MAX_LENGTH + " characters");
        } else if (EVERY_NAME.contains(source)) {
            return new NamePattern(source, false, Literals.NONE, name -> true);
        }
        try {
            Pcre compiled = new Pcre(Text.encode(source), caseless);
            return new NamePattern(
                    source,
                    false,
                    caseless ? Literals.NONE : Literals.of(source),
                    name -> compiled.isFoundIn(Text.encode(name)));
        } catch (IllegalArgumentException e) {
            String message = "invalid pattern '" + source + "': " + e.getMessage();
            throw e instanceof UnsupportedPatternException
                    ? new UnsupportedPatternException(message, e)
                    : new IllegalArgumentException(message, e);
        }
    }

    /** Returns about what it takes of the heap, compiled. */
    public long memoryBytes() {
        return EVERY_NAME.contains(source) && !isJava ? 72 : 1024 + 48L * source.length();
    }

    public String source() {
        return source;
    }

    public boolean isJava() {
        return isJava;
    }

    public Literals literals() {
        return literals;
    }

    public boolean matches(String name) {
        return test.test(name);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof NamePattern that && source.equals(that.source) && isJava == that.isJava;
    }

    @Override
    public int hashCode() {
        return source.hashCode();
    }
}
