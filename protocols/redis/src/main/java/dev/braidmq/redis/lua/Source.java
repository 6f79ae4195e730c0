package dev.braidmq.redis.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.braidmq.redis.wire.RedisException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A script's text, checked and made ready to compile.
 *
 * <p>One instruction of Lua's can join 200 strings, with no hook between them. So each {@code a .. b} is rewritten as
 * {@code a .. __braid .. b}, where {@code __braid} is a table whose {@code __concat} tells the meter about {@code b}
 * and returns it. That needs no parser, keeps precedence and line numbers, and leaves the join to Lua. A short
 * literal needs no guard.
 *
 * @param code one character for each byte
 */
record Source(String code, boolean declaresWrites, boolean declaresNoWrites) {
    static final int MAX_BYTES = 1 << 20;

    private static final String GUARD = "__braid";
    private static final char BYTECODE_MARK = 27;
    private static final Set<String> FLAGS =
            Set.of("no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys");

    /** Lua's compiler, which no hook can stop, takes time in the square of the number of these that are chained. */
    private static final Set<String> JUMPS = Set.of("and", "or", "elseif", "break");

    private static final int MAX_JUMPS = 10_000;

    /** A quoted string that is a whole operand: what follows it begins no arithmetic, which could yield any string. */
    private static final Pattern SHORT_LITERAL =
            Pattern.compile("\\s*+([\"'])[^\"'\\\\]{0,64}+\\1\\s*+(?:[\\w,.;)}\\]]|\\z)");

    static Source of(byte[] body) {
        if (body.length > MAX_BYTES) {
            throw refuse("it has more than " + MAX_BYTES + " bytes; pass data as arguments");
        }
        String text = new String(body, ISO_8859_1);
        if (!text.startsWith("#!")) {
            return new Source(guard(text), false, false);
        }
        int lineEnd = text.indexOf('\n');
        if (lineEnd < 0) {
            throw RedisException.error("Invalid script shebang");
        }
        Set<String> flags = flagsOf(List.of(text.substring(0, lineEnd).trim().split("\\s+")));
        boolean noWrites = flags.contains("no-writes");
        return new Source(guard(text.substring(lineEnd)), !noWrites, noWrites);
    }

    static RedisException refuse(String reason) {
        return RedisException.error("Error compiling script (new function): " + reason);
    }

    private static Set<String> flagsOf(List<String> shebang) {
        if (!shebang.get(0).equals("#!lua")) {
            throw RedisException.error("Unexpected engine in script shebang: " + shebang.get(0));
        }
        Set<String> flags = new HashSet<>();
        for (String option : shebang.subList(1, shebang.size())) {
            if (!option.startsWith("flags=")) {
                throw RedisException.error("Unknown lua shebang option: " + option);
            }
            for (String flag : option.substring("flags=".length()).split(",", -1)) {
                if (!flag.isEmpty() && !FLAGS.contains(flag)) {
                    throw RedisException.error("Unexpected flag in script shebang: " + flag);
                }
                flags.add(flag);
            }
        }
        return flags;
    }

    private static String guard(String text) {
        if (!text.isEmpty() && text.charAt(0) == BYTECODE_MARK) {
            throw refuse("it is bytecode; send its source");
        }
        if (text.contains(GUARD)) {
            throw refuse("the name " + GUARD + " is reserved; choose another");
        }
        StringBuilder code = new StringBuilder(text.length());
        int jumps = 0;
        int at = 0;
        while (at < text.length()) {
            int end = tokenEnd(text, at);
            String token = text.substring(at, end);
            code.append(token.equals("..") && !isShortLiteral(text, end) ? ".." + GUARD + ".." : token);
            if (JUMPS.contains(token) && ++jumps > MAX_JUMPS) {
                throw refuse("it has more than " + MAX_JUMPS + " of and, or, elseif and break; split it");
            }
            at = end;
        }
        return code.toString();
    }

    private static boolean isShortLiteral(String text, int start) {
        return SHORT_LITERAL.matcher(text).region(start, text.length()).lookingAt();
    }

    /** Agrees with Lua's lexer on where strings, comments and dots end, in any text that Lua accepts. */
    private static int tokenEnd(String text, int start) {
        char first = text.charAt(start);
        int end = start + 1;
        if (first == '"' || first == '\'') {
            while (end < text.length() && text.charAt(end) != first) {
                end += text.charAt(end) == '\\' ? 2 : 1;
            }
            return Math.min(text.length(), end + 1);
        }
        if (text.startsWith("--", start)) {
            end = longBracketEnd(text, start + 2);
            return end > 0 ? end : lineEnd(text, start);
        }
        if (first == '.') {
            return text.startsWith("...", start) ? start + 3 : text.startsWith("..", start) ? start + 2 : end;
        }
        while (isWordPart(first) && end < text.length() && isWordPart(text.charAt(end))) {
            end++;
        }
        return Math.max(end, longBracketEnd(text, start));
    }

    /** Returns the index after a {@code [==[ ... ]==]} that starts here, or 0 if none does. */
    private static int longBracketEnd(String text, int start) {
        int level = text.startsWith("[", start) ? equalSigns(text, start + 1) : -1;
        if (level < 0 || !text.startsWith("[", start + 1 + level)) {
            return 0;
        }
        for (int at = text.indexOf(']', start); at >= 0; at = text.indexOf(']', at + 1)) {
            if (equalSigns(text, at + 1) == level && text.startsWith("]", at + 1 + level)) {
                return at + level + 2;
            }
        }
        return text.length();
    }

    private static int equalSigns(String text, int start) {
        int end = start;
        while (text.startsWith("=", end)) {
            end++;
        }
        return end - start;
    }

    private static int lineEnd(String text, int start) {
        int end = start;
        while (end < text.length() && text.charAt(end) != '\n' && text.charAt(end) != '\r') {
            end++;
        }
        return end;
    }

    private static boolean isWordPart(char c) {
        return c == '_' || (c < 128 && Character.isLetterOrDigit(c));
    }
}
