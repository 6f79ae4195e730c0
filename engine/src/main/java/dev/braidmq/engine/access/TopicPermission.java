package dev.braidmq.engine.access;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.value.Sizes;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The routing keys with which a user may publish to one topic exchange, and bind from it. In each pattern, {@code
 * {username}} and {@code {vhost}} stand for those names.
 */
public record TopicPermission(String write, String read) {
    private static final Pattern VARIABLE = Pattern.compile("\\{(username|vhost)}");
    private static final Pattern PUNCTUATION = Pattern.compile("[\\p{ASCII}&&\\W]");

    /** Throws IllegalArgumentException for a pattern that is not one. */
    public static TopicPermission of(String write, String read) {
        NamePattern.of(write);
        NamePattern.of(read);
        return new TopicPermission(write, read);
    }

    /**
     * Returns the test of a user's keys. A name stands for itself, whatever its characters mean in a pattern. As in
     * RabbitMQ, an empty pattern allows only the empty key.
     */
    Predicate<String> keysOf(Right right, String user, String vhost) {
        String source = right == Right.WRITE ? write : read;
        String expanded = VARIABLE.matcher(source)
                .replaceAll(variable -> Matcher.quoteReplacement(PUNCTUATION
                        .matcher(variable.group(1).equals("vhost") ? vhost : user)
                        .replaceAll("\\\\$0")));
        try {
            return NamePattern.of(source.isEmpty() ? "^$" : expanded)::matches;
        } catch (IllegalArgumentException spoiltByName) {
            return key -> false;
        }
    }

    /** Its patterns are compiled only by the sessions that use them. */
    long memoryBytes() {
        return Sizes.ENTRY_BYTES + Sizes.of(write) + Sizes.of(read);
    }
}
