package dev.braidmq.engine.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One part of an OAuth 2 scope. It matches a whole name, where {@code *} stands for any text and the rest is URL-encoded.
 *
 * @param parts the texts before, between and after the stars
 */
record Wildcard(List<String> parts) {
    /** Stands in a part for the name of the vhost at hand. */
    private static final String VHOST = "\0";

    private static final Pattern PIECE = Pattern.compile("\\{([^{}]*)}|[^{}]+|[{}]");

    /** Puts claims in the place of their names in braces, as plain text. Throws IllegalArgumentException if it cannot. */
    static Wildcard parse(String pattern, Map<String, String> claims) {
        return new Wildcard(Stream.of(pattern.split("\\*", -1))
                .map(part -> PIECE.matcher(part)
                        .results()
                        .map(piece -> "vhost".equals(piece.group(1)) ? VHOST : textOf(piece, claims))
                        .collect(Collectors.joining()))
                .toList());
    }

    boolean matches(String name, String vhost) {
        String first = part(0, vhost);
        if (parts.size() == 1 || !name.startsWith(first)) {
            return parts.size() == 1 && name.equals(first);
        }
        int at = first.length();
        for (int i = 1; i < parts.size() - 1; i++) {
            String part = part(i, vhost);
            at = name.indexOf(part, at);
            if (at < 0) {
                return false;
            }
            at += part.length();
        }
        String last = part(parts.size() - 1, vhost);
        return name.length() - at >= last.length() && name.endsWith(last);
    }

    boolean matchesAll() {
        return parts.size() > 1 && parts.stream().allMatch(String::isEmpty);
    }

    /** Returns a regular expression that means the same. */
    String toRegex(String vhost) {
        return parts.stream()
                .map(part -> part.replace(VHOST, vhost).replaceAll("[\\\\^$.|?*+()\\[\\]{}]", "\\\\$0"))
                .collect(Collectors.joining(".*", "^", "$"));
    }

    private String part(int index, String vhost) {
        return parts.get(index).replace(VHOST, vhost);
    }

    private static String textOf(MatchResult piece, Map<String, String> claims) {
        String text = piece.group(1) == null ? URLDecoder.decode(piece.group(), UTF_8) : claims.get(piece.group(1));
        if (text == null || text.contains(VHOST)) {
            throw new IllegalArgumentException("a scope names a claim that the token lacks, or holds a NUL");
        }
        return text;
    }
}
