package dev.braidmq.engine.pattern;

import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The bytes that each named class stands for. Erlang builds PCRE with tables for Latin-1, whatever the text is in. */
final class ByteSets {
    static final int SIZE = 256;

    /** Unicode's general categories, in the order of {@link Character#getType}. */
    private static final List<String> CATEGORIES = List.of(
            "Cn Lu Ll Lt Lm Lo Mn Me Mc Nd Nl No Zs Zl Zp Cc Cf Cn Co Cs Pd Ps Pe Pc Po Sm Sc Sk So Pi Pf".split(" "));

    private ByteSets() {}

    static BitSet of(IntPredicate member) {
        BitSet set = new BitSet(SIZE);
        IntStream.range(0, SIZE).filter(member).forEach(set::set);
        return set;
    }

    static BitSet not(BitSet set) {
        return of(one -> !set.get(one));
    }

    static boolean isWord(int one) {
        return one == '_' || Character.isLetterOrDigit(one);
    }

    static int lowerCase(int one) {
        return Character.toLowerCase(one);
    }

    /** Adds a range of bytes to a set, and if asked their other cases. */
    static BitSet add(BitSet set, int first, int last, boolean caseless) {
        set.set(first, last + 1);
        for (int one = first; caseless && one <= last; one++) {
            set.set(lowerCase(one));
            if (Character.toUpperCase(one) < SIZE) {
                set.set(Character.toUpperCase(one));
            }
        }
        return set;
    }

    /** Returns what a letter after a backslash stands for, if that is a class such as {@code \d}. */
    static @Nullable BitSet escaped(char letter) {
        BitSet set = switch (letter) {
            case 'd', 'D' -> posix("digit");
            case 'w', 'W' -> posix("word");
            case 's', 'S' -> posix("space");
            case 'h', 'H' -> of(one -> one == '\t' || one == ' ' || one == 0xA0);
            case 'v', 'V' -> of(one -> (one >= '\n' && one <= '\r') || one == 0x85);
            default -> null;
        };
        return set != null && Character.isUpperCase(letter) ? not(set) : set;
    }

    static @Nullable BitSet posix(String name) {
        return switch (name) {
            case "alpha" -> of(Character::isLetter);
            case "lower" -> of(Character::isLowerCase);
            case "upper" -> of(Character::isUpperCase);
            case "alnum" -> of(Character::isLetterOrDigit);
            case "word" -> of(ByteSets::isWord);
            case "digit" -> of(Character::isDigit);
            case "xdigit" -> of(one -> Character.digit(one, 16) >= 0);
            case "blank" -> of(one -> one == '\t' || one == ' ');
            case "space" -> of(ByteSets::isSpace);
            case "cntrl" -> of(Character::isISOControl);
            case "print" -> of(one -> !Character.isISOControl(one));
            case "graph" -> of(ByteSets::isVisible);
            case "punct" -> of(one -> isVisible(one) && !Character.isLetterOrDigit(one));
            case "ascii" -> of(one -> true);
            default -> null;
        };
    }

    /** Returns what {@code \p} stands for with a general category, or with the first letter of some. */
    static @Nullable BitSet property(String name) {
        if (name.equals("Any")) {
            return of(one -> true);
        } else if (name.equals("L&")) {
            return of(one -> List.of("Lu", "Ll", "Lt").contains(CATEGORIES.get(Character.getType(one))));
        }
        return name.isEmpty() || CATEGORIES.stream().noneMatch(category -> category.startsWith(name))
                ? null
                : of(one -> CATEGORIES.get(Character.getType(one)).startsWith(name));
    }

    static boolean isSpace(int one) {
        return one == ' ' || (one >= '\t' && one <= '\r');
    }

    private static boolean isVisible(int one) {
        return one != ' ' && !Character.isISOControl(one);
    }
}
