package dev.braidmq.engine.pattern;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The plain text that a name must have for a pattern to match it, which rules out most names without a match. It reads only
 * the common parts of PCRE, and of a pattern with any other it requires nothing.
 *
 * @param prefix what every matching name starts with
 * @param required in lower case. Of each of these lists, a matching name in lower case contains at least one text.
 */
public record Literals(String prefix, List<List<String>> required) {
    /** Every name has them. */
    public static final Literals NONE = new Literals("", List.of());

    /** Longer text is taken in pieces. */
    private static final int MAX_LENGTH = 64;

    /** The source is that of a valid pattern. */
    static Literals of(String source) {
        Reader reader = new Reader(source);
        List<List<String>> required = reader.alternatives();
        return reader.isLost ? NONE : new Literals(reader.ignoresCase ? "" : reader.prefix, required);
    }

    /** Returns false only for a name that the pattern does not match. */
    public boolean areIn(String name) {
        if (!name.startsWith(prefix)) {
            return false;
        }
        String lowerCase = name.toLowerCase(Locale.ROOT);
        for (List<String> anyOf : required) {
            if (!containsAny(lowerCase, anyOf)) {
                return false;
            }
        }
        return true;
    }

    /** Returns the length of the shortest of some texts. The longer it is, the fewer names have one. */
    public static int shortest(List<String> texts) {
        return texts.stream().mapToInt(String::length).min().orElse(0);
    }

    private static boolean containsAny(String name, List<String> texts) {
        for (String text : texts) {
            if (name.contains(text)) {
                return true;
            }
        }
        return false;
    }

    private static final class Reader {
        private static final Pattern REPEAT = Pattern.compile("(?:[*+?]|\\{\\d+(?:,\\d*)?})[+?]?");
        private static final Pattern LITERAL = Pattern.compile("[ -~&&[^\\\\^$.\\[|()?*+{]]|\\\\[\\p{Punct} &&[^?]]");
        private static final Pattern NO_LITERAL = Pattern.compile("[.^$[^\\x00-\\x7f\\p{Cs}]]|\\\\[?dDwWsSbBAzZ]");
        private static final Pattern SET = Pattern.compile("\\[\\^?+(?:[^\\[\\]\\\\]|\\\\[\\p{Punct}dDwWsS]){1,200}+]");
        private static final Pattern GROUP = Pattern.compile("\\((?:\\?i?:|(?![?*]))");
        private static final Pattern LOOK = Pattern.compile("\\(\\?<?[=!]");
        private static final Pattern CASELESS = Pattern.compile("\\(\\?i\\)");

        private final String source;
        private final Matcher matcher;
        private final boolean ignoresCase;
        private int at;
        private int depth;
        private String prefix = "";
        private boolean isLost;

        Reader(String source) {
            this.source = source;
            this.matcher = REPEAT.matcher(source);
            this.ignoresCase = source.contains("(?i");
        }

        List<List<String>> alternatives() {
            List<List<List<String>>> all = new ArrayList<>(List.of(sequence()));
            while (source.startsWith("|", at)) {
                at++;
                prefix = depth == 0 ? "" : prefix;
                all.add(sequence());
            }
            if (all.size() == 1) {
                return all.get(0);
            }
            List<String> anyOf = new ArrayList<>();
            for (List<List<String>> one : all) {
                if (one.isEmpty()) {
                    return List.of();
                }
                anyOf.addAll(Collections.max(one, Comparator.comparingInt(Literals::shortest)));
            }
            return List.of(anyOf);
        }

        private List<List<String>> sequence() {
            List<List<String>> required = new ArrayList<>();
            boolean isAtStart = at == 0 && source.startsWith("^");
            at += isAtStart ? 1 : 0;
            while (!isLost && at < source.length() && source.charAt(at) != '|' && source.charAt(at) != ')') {
                int before = at;
                String text = text();
                prefix = isAtStart ? text : prefix;
                isAtStart = false;
                if (!text.isEmpty()) {
                    required.add(List.of(text.toLowerCase(Locale.ROOT)));
                } else if (at == before) {
                    List<List<String>> inItem = item();
                    required.addAll(take(REPEAT) ? List.of() : inItem);
                }
            }
            return required;
        }

        /** Reads characters that stand for themselves. One that is repeated ends them, and is passed over. */
        private String text() {
            StringBuilder text = new StringBuilder();
            while (text.length() < MAX_LENGTH && take(LITERAL)) {
                char next = source.charAt(at - 1);
                if (take(REPEAT)) {
                    break;
                }
                text.append(next);
            }
            return text.toString();
        }

        private List<List<String>> item() {
            boolean isLook = take(LOOK);
            if (isLook || take(GROUP)) {
                depth++;
                List<List<String>> inside = alternatives();
                depth--;
                at += isLost ? 0 : 1;
                return isLook ? List.of() : inside;
            }
            isLost |= !(take(NO_LITERAL) || take(SET) || take(CASELESS));
            return List.of();
        }

        private boolean take(Pattern pattern) {
            boolean found =
                    matcher.usePattern(pattern).region(at, source.length()).lookingAt();
            at = found ? matcher.end() : at;
            return found;
        }
    }
}
