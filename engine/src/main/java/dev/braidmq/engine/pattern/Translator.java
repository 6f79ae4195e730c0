package dev.braidmq.engine.pattern;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Writes a PCRE pattern again for Joni, whose own Perl syntax reads much of it differently. The result uses only what
 * the two agree on: spelled-out sets of bytes, groups, repeats, look-around and references by number. Whatever cannot be
 * said so is refused.
 *
 * <p>The result is for a subject that has one extra byte in front, and has a {@link #STEP} wherever work can repeat.
 */
final class Translator {
    /** Always matches, and asks the encoding about a byte, which is how {@link Pcre} counts work. */
    private static final String STEP = "(?:\\B|\\b)";

    private static final String ANY = "[\\x00-\\xff]";
    private static final int ITEMS_PER_STEP = 16;
    private static final int MAX_DEPTH = 50;
    private static final int MAX_REPEAT = 65_535;
    private static final int MAX_EMPTY_ROUNDS = 16;
    private static final int MAX_COPIED_CHARS = 4096;
    private static final String NAME = "[A-Za-z_]\\w{0,31}";
    private static final Pattern COUNTS = Pattern.compile("\\{(\\d+)(,(\\d*))?}");
    private static final Pattern FLAGS = Pattern.compile("\\?([imsxU]*)(?:-([imsxU]*))?([:)])");
    private static final Pattern NAMED_GROUP = Pattern.compile("\\?(?:P?<(" + NAME + ")>|'(" + NAME + ")')");
    private static final Pattern LOOK = Pattern.compile("\\?<?[=!]");
    private static final Pattern COMMENT = Pattern.compile("\\(\\?#[^)]*\\)");
    private static final Pattern SPACING = Pattern.compile("\\s+|#[^\n]*");
    private static final Pattern DIGITS = Pattern.compile("\\\\[1-9]\\d");
    private static final Pattern REFERENCE = Pattern.compile("\\\\([1-9])(?!\\d)|\\\\g(-?\\d{1,4})(?!\\d)"
            + "|\\\\g\\{(-?\\d{1,4})}|\\\\[gk]\\{(" + NAME + ")}|\\\\k<(" + NAME + ")>|\\\\k'(" + NAME
            + ")'|\\(\\?P=(" + NAME + ")\\)");

    /**
     * Some of a pattern, translated.
     *
     * @param width how many bytes it takes, or -1 if that varies
     * @param mayBeEmpty whether it can match without taking any
     */
    private record Part(String text, long width, boolean mayBeEmpty, boolean repeatable) {
        static Part anchor(String text) {
            return new Part(text, 0, true, false);
        }
    }

    private final PatternText text;
    private final Classes classes;
    private final Map<String, Integer> groupNames = new HashMap<>();
    private final BitSet closedGroups = new BitSet();
    private final BitSet referredGroups = new BitSet();

    /** Those within something that a match never goes back into. PCRE may keep what they took on a path that failed. */
    private final BitSet sealedGroups = new BitSet();

    /** The groups that capture in the result, which are only those that a first reading found references to. */
    private final BitSet capturing;

    private String flags;
    private int groupCount;
    private int depth;
    private boolean lookingBehind;

    private Translator(byte[] source, String flags, BitSet capturing) {
        this.text = new PatternText(source);
        this.classes = new Classes(text);
        this.flags = flags;
        this.capturing = capturing;
    }

    /** Throws IllegalArgumentException with what is wrong. */
    static String translate(byte[] source, boolean caseless) {
        String flags = caseless ? "i" : "";
        Translator first = new Translator(source, flags, new BitSet());
        String result = first.whole();
        return first.referredGroups.isEmpty() ? result : new Translator(source, flags, first.referredGroups).whole();
    }

    private String whole() {
        String result = either(alternatives(), "").text;
        if (!text.atEnd()) {
            throw new IllegalArgumentException("a ) closes no group");
        }
        return result;
    }

    private List<Part> alternatives() {
        List<Part> all = new ArrayList<>();
        do {
            all.add(sequence());
        } while (text.take("|"));
        return all;
    }

    private static Part either(List<Part> all, String prefix) {
        String each = all.size() == 1 ? prefix : prefix + STEP;
        long width = all.get(0).width;
        return new Part(
                String.join("|", all.stream().map(part -> each + part.text).toList()),
                all.stream().allMatch(part -> part.width == width) ? width : -1,
                all.stream().anyMatch(Part::mayBeEmpty),
                true);
    }

    private Part sequence() {
        StringBuilder out = new StringBuilder();
        long width = 0;
        boolean mayBeEmpty = true;
        for (int count = 1; skipIgnored() || !(text.atEnd() || text.sees("|") || text.sees(")")); count++) {
            int groupsBefore = groupCount;
            Part part = repeated(item(), groupsBefore);
            out.append(count % ITEMS_PER_STEP == 0 ? STEP : "").append(part.text);
            width = width < 0 || part.width < 0 ? -1 : width + part.width;
            mayBeEmpty &= part.mayBeEmpty;
        }
        return new Part(out.toString(), width, mayBeEmpty, true);
    }

    /** Passes comments, and returns whether what follows is quoted. */
    private boolean skipIgnored() {
        while (!text.isQuoted()) {
            if (text.take(COMMENT) == null && (!has('x') || text.take(SPACING) == null)) {
                return false;
            }
        }
        return true;
    }

    private Part repeated(Part part, int groupsBefore) {
        int[] counts = skipIgnored() ? null : counts();
        if (counts == null) {
            return part;
        }
        if (!part.repeatable) {
            throw new IllegalArgumentException("a repeat follows something that cannot be repeated");
        }
        boolean holdsCapture = !capturing.get(groupsBefore + 1, groupCount + 1).isEmpty();
        if (holdsCapture && part.mayBeEmpty && counts[1] != 1) {
            throw PatternText.unsupported("references to a group in a repeat that can match nothing");
        }
        boolean possessive = text.take("+");
        boolean lazy = !possessive && text.take("?") != has('U');
        if (possessive) {
            sealedGroups.set(groupsBefore + 1, groupCount + 1);
        }
        if (depth == 0 && counts[0] == 0 && !holdsCapture && !skipIgnored() && (text.atEnd() || text.sees("|"))) {
            return Part.anchor(""); // What may be absent at the very end cannot decide whether there is a match.
        }
        boolean exact = counts[0] == counts[1];
        String loop = loop("(?:" + STEP + part.text + ")", part.mayBeEmpty, counts[0], counts[1], lazy ? "?" : "");
        return new Part(
                possessive ? "(?>" + loop + ")" : loop,
                exact && part.width >= 0 && part.width <= MAX_REPEAT ? part.width * counts[0] : -1,
                part.mayBeEmpty || counts[0] == 0,
                false);
    }

    /** Joni leaves a counted loop at a round that takes nothing, and PCRE does not, so such rounds are written out. */
    private static String loop(String body, boolean mayBeEmpty, int min, int max, String lazy) {
        int rounds = Math.max(min, max);
        if (!mayBeEmpty || rounds <= 1) {
            return body + "{" + min + (min == max ? "}" : "," + (max < 0 ? "" : max) + "}" + lazy);
        } else if (rounds > MAX_EMPTY_ROUNDS || body.length() > MAX_COPIED_CHARS / rounds) {
            throw PatternText.unsupported("so many repeats of something that can match nothing");
        } else if (max < 0) {
            return body.repeat(min) + "+" + lazy;
        }
        return body.repeat(min) + ("(?:" + body).repeat(max - min) + (")?" + lazy).repeat(max - min);
    }

    /** Reads the least and the most of a repeat, if one comes. The most is -1 if there is no limit. */
    private int @Nullable [] counts() {
        if (text.take("*")) {
            return new int[] {0, -1};
        } else if (text.take("+")) {
            return new int[] {1, -1};
        } else if (text.take("?")) {
            return new int[] {0, 1};
        }
        Matcher counts = text.take(COUNTS);
        if (counts == null) {
            return null;
        }
        int min = count(counts.group(1));
        int max = counts.group(2) == null ? min : counts.group(3).isEmpty() ? -1 : count(counts.group(3));
        if (max >= 0 && max < min) {
            throw new IllegalArgumentException("the numbers in " + counts.group() + " are out of order");
        }
        return new int[] {min, max};
    }

    private static int count(String digits) {
        if (digits.length() > 9 || Integer.parseInt(digits) > MAX_REPEAT) {
            throw new IllegalArgumentException("a repeat may count to at most " + MAX_REPEAT);
        }
        return Integer.parseInt(digits);
    }

    private Part item() {
        if (text.isQuoted()) {
            return literal(text.next(""));
        }
        Matcher reference = text.take(REFERENCE);
        if (reference != null) {
            return reference(reference);
        } else if (counts() != null) {
            throw new IllegalArgumentException("a repeat has nothing to repeat");
        } else if (text.take("[[:<:]]")) {
            return Part.anchor("\\b(?=" + setText(ByteSets.of(ByteSets::isWord)) + ")");
        } else if (text.take("[[:>:]]")) {
            return Part.anchor("\\b(?<=" + setText(ByteSets.of(ByteSets::isWord)) + ")");
        } else if (text.sees("[")) {
            return oneOf(classes.bracketed(has('i')));
        } else if (groupCount >= 10 && text.sees(DIGITS)) {
            throw PatternText.unsupported("a backslash before several digits; write \\g{10} for a group or \\x08");
        }
        char next = text.next("");
        return switch (next) {
            case '(' -> group();
            case '\\' -> escape();
            case '.' -> oneOf(ByteSets.of(one -> one != '\n' || has('s')));
            case '^' -> Part.anchor(has('m') ? "(?:\\G|^)" : "\\G");
            case '$' -> Part.anchor(has('m') ? "$" : "\\Z");
            default -> literal(next);
        };
    }

    private Part escape() {
        if (text.take("A") || text.take("G")) {
            return Part.anchor("\\G");
        }
        for (String anchor : List.of("b", "B", "z", "Z")) {
            if (text.take(anchor)) {
                return Part.anchor("\\" + anchor);
            }
        }
        if (text.take("R")) {
            return new Part("(?>\\x0d\\x0a|[\\x0a-\\x0d\\x85])", -1, false, true);
        } else if (text.take("N")) {
            if (text.sees("{") && !text.sees(COUNTS)) {
                throw new IllegalArgumentException("PCRE has no characters by name");
            }
            return oneOf(ByteSets.of(one -> one != '\n'));
        }
        for (String letter : List.of("g", "k", "C", "K", "X")) {
            if (text.sees(letter)) {
                throw PatternText.unsupported("this \\" + letter);
            }
        }
        BitSet named = classes.escapedClass();
        return named != null ? oneOf(named) : literal(classes.escapedByte());
    }

    private Part group() {
        String outerFlags = flags;
        Matcher setting = text.take(FLAGS);
        if (setting != null) {
            String off = setting.group(2) == null ? "" : setting.group(2);
            flags = "imsxU"
                    .chars()
                    .filter(flag -> (flags + setting.group(1)).indexOf(flag) >= 0 && off.indexOf(flag) < 0)
                    .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                    .toString();
            if (setting.group(3).equals(")")) {
                return Part.anchor("");
            }
        }
        if (++depth > MAX_DEPTH) {
            throw PatternText.unsupported("groups within groups more than " + MAX_DEPTH + " deep");
        }
        Matcher look = setting == null ? text.take(LOOK) : null;
        int groupsBefore = groupCount;
        Part group;
        if (setting != null) {
            group = enclosed("(?:");
        } else if (look != null || text.take("?>")) {
            group = look != null ? lookAround(look.group()) : enclosed("(?>");
            sealedGroups.set(groupsBefore + 1, groupCount + 1);
        } else {
            group = numberedGroup();
        }
        if (!text.take(")")) {
            throw new IllegalArgumentException("a group lacks its )");
        }
        depth--;
        flags = outerFlags;
        return group;
    }

    private Part enclosed(String opening) {
        Part inside = either(alternatives(), "");
        return new Part(opening + inside.text + ")", inside.width, inside.mayBeEmpty, true);
    }

    private Part numberedGroup() {
        Matcher named = text.take(NAMED_GROUP);
        if (named == null && (text.sees("?") || text.sees("*"))) {
            throw PatternText.unsupported("this kind of group, such as a condition, a recursion, a verb or a flag"
                    + " other than i, m, s, x and U");
        }
        int number = ++groupCount;
        if (named != null && groupNames.put(firstGroup(named), number) != null) {
            throw new IllegalArgumentException("two groups have the name " + firstGroup(named));
        }
        Part group = enclosed(capturing.get(number) ? "(" : "(?:");
        closedGroups.set(number);
        return group;
    }

    /** A look behind asks for one byte more, so that the extra byte in front of the subject is never part of it. */
    private Part lookAround(String kind) {
        if (lookingBehind) {
            throw PatternText.unsupported("a look-ahead or look-behind within a look-behind");
        }
        boolean behind = kind.contains("<");
        lookingBehind = behind;
        List<Part> all = alternatives();
        lookingBehind = false;
        if (behind && all.stream().anyMatch(part -> part.width < 0)) {
            throw new IllegalArgumentException("each alternative of a look-behind must have a fixed length");
        }
        return Part.anchor("(" + kind + either(all, behind ? ANY : "").text + ")");
    }

    private Part reference(Matcher reference) {
        String target = firstGroup(reference);
        int number = target.matches(NAME) ? groupNames.getOrDefault(target, 0) : Integer.parseInt(target);
        number = number < 0 ? groupCount + 1 + number : number;
        if (number <= 0 || !closedGroups.get(number)) {
            throw new IllegalArgumentException(reference.group() + " must come after the group that it refers to");
        }
        if (sealedGroups.get(number)) {
            throw PatternText.unsupported("references into an atomic group, a possessive repeat or a look-around");
        }
        referredGroups.set(number);
        String again = "\\k<" + capturing.get(0, number + 1).cardinality() + ">";
        // After an empty reference Joni has lost the byte before, which boundaries need. Looking behind finds it again.
        return new Part(STEP + (has('i') ? "(?i:" + again + ")" : again) + "(?<=" + ANY + ")", -1, true, true);
    }

    private static String firstGroup(Matcher found) {
        int group = 1;
        while (found.group(group) == null) {
            group++;
        }
        return found.group(group);
    }

    private Part literal(int one) {
        return oneOf(ByteSets.add(new BitSet(), one, one, has('i')));
    }

    private static Part oneOf(BitSet set) {
        return new Part(setText(set), 1, false, true);
    }

    private static String setText(BitSet set) {
        if (set.isEmpty()) {
            return "[^\\x00-\\xff]";
        }
        StringBuilder out = new StringBuilder("[");
        for (int first = set.nextSetBit(0); first >= 0; first = set.nextSetBit(set.nextClearBit(first))) {
            int last = set.nextClearBit(first) - 1;
            out.append(byteText(first)).append(last > first ? "-" + byteText(last) : "");
        }
        return out.append(']').toString();
    }

    private static String byteText(int one) {
        return "\\x" + HexFormat.of().toHexDigits((byte) one);
    }

    private boolean has(char flag) {
        return flags.indexOf(flag) >= 0;
    }
}
