package dev.braidmq.engine.format1;

import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.settings.Policy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds how a pattern's meaning changes from format 1, where it was Java's, to PCRE. It errs towards finding a change.
 */
public final class Format1Patterns {
    private static final int MAX_NAMES_SHOWN = 10;

    /** A quotation, an escape with what belongs to it, or one character. */
    private static final Pattern TOKEN =
            Pattern.compile("\\\\Q.*?(?:\\\\E|\\z)|\\\\(?:c.|\\d+|x\\p{XDigit}{2}|b\\{g|.)|&&|.", Pattern.DOTALL);

    private static final Pattern OTHER_ESCAPE = Pattern.compile("\\\\(?:c[^A-Z]|\\d\\d+|b\\{g|Q\\\\E)");
    private static final Pattern OTHER_FLAG = Pattern.compile("\\(\\?[a-zA-Z-]*[Ux][a-zA-Z-]*[:)]");
    private static final Pattern WIDER_ESCAPE = Pattern.compile("\\\\(?:[wWbBhHvVpPRx]|x[^0-7].)");

    /**
     * A repeat of any length that ends where a character does, so that it is the same over bytes and over characters.
     */
    private static final Pattern RUN = Pattern.compile("[*+]\\??\\)*(?:\\z|[$|]|(?:[\\w:/-]|\\\\\\p{Punct})(?![*?{]))");

    private static final int RUN_TOKENS = 10;

    private Format1Patterns() {}

    public static Optional<Permission> inPcre(Permission granted) {
        return unlessInvalid(() -> Permission.of(
                granted.configure().source(),
                granted.write().source(),
                granted.read().source()));
    }

    public static Optional<Policy> inPcre(Policy policy) {
        return unlessInvalid(() -> new Policy(
                policy.name(),
                NamePattern.of(policy.pattern().source()),
                policy.scope(),
                policy.priority(),
                policy.definition()));
    }

    /**
     * Describes each of a vhost's patterns whose meaning the upgrade changes, or cannot change, and each policy key that
     * does nothing. The answer is the same before the upgrade and after it.
     */
    public static List<String> warnings(
            String vhost, Map<String, Permission> permissions, Collection<Policy> policies, List<String> names) {
        List<String> warnings = new ArrayList<>();
        String where = "' in vhost '" + vhost + "'";
        permissions.forEach((user, granted) -> {
            String whose = " of user '" + user + where;
            boolean waits = inPcre(granted).isEmpty();
            Stream.of(
                            warning("the right to configure" + whose, granted.configure(), waits, names),
                            warning("the right to write" + whose, granted.write(), waits, names),
                            warning("the right to read" + whose, granted.read(), waits, names))
                    .flatMap(Optional::stream)
                    .forEach(warnings::add);
        });
        for (Policy policy : policies) {
            String owner = "policy '" + policy.name() + where;
            warning(owner, policy.pattern(), false, names).ifPresent(warnings::add);
            policy.ignoredKeys().forEach(key -> warnings.add("The key '" + key + "' of " + owner + " has no effect"));
        }
        return warnings;
    }

    /** A permission is upgraded whole, so a pattern that PCRE can read waits for any beside it that PCRE cannot. */
    private static Optional<String> warning(String owner, NamePattern pattern, boolean waits, List<String> names) {
        boolean isValid = unlessInvalid(() -> NamePattern.of(pattern.source())).isPresent();
        String until = waits && isValid ? "keeps Java's meaning until you set that permission again, when it " : "";
        return Optional.ofNullable(changeIn(pattern, names))
                .map(change -> "The pattern '" + pattern.source() + "' of " + owner + " " + until + change);
    }

    private static <T> Optional<T> unlessInvalid(Supplier<T> compiled) {
        try {
            return Optional.of(compiled.get());
        } catch (IllegalArgumentException reportedLater) {
            return Optional.empty();
        }
    }

    /** Says what a stored pattern now means, or returns null if that is what it meant before. */
    static @Nullable String changeIn(NamePattern pattern, Collection<String> names) {
        NamePattern now;
        try {
            now = NamePattern.of(pattern.source());
        } catch (IllegalArgumentException invalid) {
            return "keeps Java's meaning, and cannot be imported, until you set it again (" + invalid.getMessage()
                    + ")";
        }
        NamePattern before = NamePattern.inJava(pattern.source());
        List<String> differing = names.stream()
                .filter(name -> before.matches(name) != now.matches(name))
                .toList();
        String construct = changedConstruct(pattern.source());
        if (construct == null && differing.isEmpty()) {
            return null;
        }
        return "is now read as PCRE, as RabbitMQ reads it" + (construct == null ? "" : ", which " + construct)
                + listed(
                        "; it now matches ",
                        differing.stream().filter(now::matches).toList())
                + listed(
                        "; it no longer matches ",
                        differing.stream().filter(before::matches).toList());
    }

    private static @Nullable String changedConstruct(String source) {
        Matcher flag = OTHER_FLAG.matcher(source);
        if (flag.find()) {
            return "gives " + flag.group() + " another meaning";
        }
        List<String> tokens =
                TOKEN.matcher(source).results().map(token -> token.group()).toList();
        boolean seesBytes = false;
        int classStart = -1;
        for (int at = 0; at < tokens.size(); at++) {
            String token = tokens.get(at);
            String next = at + 1 < tokens.size() ? tokens.get(at + 1) : "";
            boolean inClass = classStart >= 0;
            if (OTHER_ESCAPE.matcher(token).matches()
                    || (inClass && List.of("[", "&&").contains(token))) {
                return "gives " + token + (inClass ? " within a class" : "") + " another meaning";
            }
            boolean isRun = RUN.matcher(
                            String.join("", tokens.subList(at + 1, Math.min(tokens.size(), at + RUN_TOKENS))))
                    .lookingAt();
            seesBytes |= WIDER_ESCAPE.matcher(token).matches()
                    || (token.chars().anyMatch(one -> one > 0x7F) && (inClass || next.matches("[*+?{]")))
                    || (!inClass && !isRun && List.of(".", "\\S", "\\D").contains(token));
            if (!inClass && token.equals("[")) {
                classStart = next.equals("^") ? at + 2 : at + 1;
            } else if (inClass && at > classStart && token.equals("]")) {
                seesBytes |= !isRun && tokens.get(classStart - 1).equals("^");
                classStart = -1;
            }
        }
        return seesBytes ? "matches bytes and not characters, so it may differ on names beyond ASCII" : null;
    }

    private static String listed(String opening, List<String> names) {
        String more = names.size() > MAX_NAMES_SHOWN ? " and " + (names.size() - MAX_NAMES_SHOWN) + " more" : "";
        return names.isEmpty()
                ? ""
                : names.stream().limit(MAX_NAMES_SHOWN).collect(Collectors.joining("', '", opening + "'", "'" + more));
    }
}
