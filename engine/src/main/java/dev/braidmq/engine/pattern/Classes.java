package dev.braidmq.engine.pattern;

import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the parts of a pattern that stand for one byte: classes in brackets, and escapes. */
final class Classes {
    private static final String UNCLOSED = "a class lacks its ]";
    private static final Pattern POSIX =
            Pattern.compile("\\[([:.=])((?:\\\\[\\]\\\\]|(?!\\[\\1|\\1])[^]])*+)\\1]", Pattern.DOTALL);
    private static final Pattern PROPERTY = Pattern.compile("([pP])(?:\\{(\\^?)([^}]*)}|([^{]))");
    private static final Pattern OCTAL = Pattern.compile("([0-7]{1,3})|o\\{0*([0-7]{1,4})}");
    private static final Pattern HEX = Pattern.compile("x(?:\\{0*(\\p{XDigit}{1,4})}|(?!\\{)(\\p{XDigit}{0,2}))");

    private final PatternText text;

    Classes(PatternText text) {
        this.text = text;
    }

    /** Reads a class from its opening bracket. */
    BitSet bracketed(boolean caseless) {
        if (text.sees(POSIX)) {
            throw new IllegalArgumentException("a class such as [:digit:] needs brackets of its own, as [[:digit:]]");
        }
        text.take("[");
        boolean negated = !text.isQuoted() && text.take("^");
        BitSet set = new BitSet();
        do {
            addItem(set, caseless);
        } while (text.isQuoted() || !text.take("]"));
        return negated ? ByteSets.not(set) : set;
    }

    /** Reads what follows a backslash, if it names a class. */
    @Nullable
    BitSet escapedClass() {
        Matcher property = text.take(PROPERTY);
        if (property != null) {
            String name = property.group(3) != null ? property.group(3) : property.group(4);
            BitSet set = ByteSets.property(name);
            if (set == null) {
                throw PatternText.unsupported("properties other than general categories, such as \\p{Lu}");
            }
            return property.group(1).equals("P") != "^".equals(property.group(2)) ? ByteSets.not(set) : set;
        }
        for (char letter : "dDwWsShHvV".toCharArray()) {
            if (text.take(String.valueOf(letter))) {
                return ByteSets.escaped(letter);
            }
        }
        return null;
    }

    /** Reads what follows a backslash as one byte. */
    int escapedByte() {
        Matcher octal = text.take(OCTAL);
        Matcher number = octal != null ? octal : text.take(HEX);
        if (number != null) {
            String digits = number.group(1) != null ? number.group(1) : number.group(2);
            int value = Integer.parseInt("0" + digits, octal != null ? 8 : 16);
            if (value >= ByteSets.SIZE) {
                throw new IllegalArgumentException("\\" + number.group() + " is more than a byte");
            }
            return value;
        }
        char letter = text.next("it ends in a backslash");
        return switch (letter) {
            case 'a' -> 0x07;
            case 'b' -> '\b';
            case 'e' -> 0x1B;
            case 'f' -> '\f';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'c' -> control();
            case 'L', 'l', 'N', 'U', 'u', 'o', 'x', 'p', 'P' ->
                throw new IllegalArgumentException("PCRE has no such escape as this \\" + letter);
            default -> letter;
        };
    }

    private int control() {
        char letter = text.next("it ends in \\c");
        if (letter > 0x7F) {
            throw new IllegalArgumentException("\\c needs an ASCII character");
        }
        return Character.toUpperCase(letter) ^ 0x40;
    }

    private void addItem(BitSet set, boolean caseless) {
        int first = member(set, caseless);
        if (first < 0) {
            return;
        }
        int last = first;
        if (!text.isQuoted() && text.take("-")) {
            if (!text.isQuoted() && text.sees("]")) {
                set.set('-');
            } else {
                last = member(set, caseless);
            }
        }
        if (last < first) {
            throw new IllegalArgumentException("a range in a class must run from one character up to another");
        }
        ByteSets.add(set, first, last, caseless);
    }

    /** Returns the next byte of a class. If a named class comes instead, it adds that to the set and returns -1. */
    private int member(BitSet set, boolean caseless) {
        if (text.isQuoted()) {
            return text.next(UNCLOSED);
        }
        Matcher posix = text.take(POSIX);
        if (posix == null && !text.take("\\")) {
            return text.next(UNCLOSED);
        }
        BitSet named = posix != null ? posixClass(posix, caseless) : escapedClass();
        if (named == null) {
            return escapedByte();
        }
        set.or(named);
        return -1;
    }

    private static BitSet posixClass(Matcher posix, boolean caseless) {
        boolean negated = posix.group(2).startsWith("^");
        String name = posix.group(2).substring(negated ? 1 : 0);
        BitSet set = ByteSets.posix(caseless && (name.equals("upper") || name.equals("lower")) ? "alpha" : name);
        if (set == null || !posix.group(1).equals(":")) {
            throw new IllegalArgumentException("there is no class " + posix.group());
        }
        return negated ? ByteSets.not(set) : set;
    }
}
