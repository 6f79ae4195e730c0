package dev.braidmq.engine.access;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.pattern.NamePattern;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rights in an OAuth 2 token, written as for RabbitMQ: {@code tag:NAME}, and {@code RIGHT:VHOST/NAME} with an
 * optional {@code /ROUTING_KEY}. Any other scope grants nothing. Immutable.
 */
public final class Scopes {
    private static final Pattern GRANT = Pattern.compile("(configure|write|read):([^/]*)/([^/]*)(?:/([^/]*))?");
    private static final String TAG = "tag:";

    private record Grant(
            Right right,
            Wildcard vhost,
            Wildcard name,
            @Nullable Wildcard routingKey) {}

    private final List<Grant> grants;
    private final List<String> tags;
    private final long memoryBytes;

    /** Takes scopes without their prefix, and the token's claims that are text. */
    public Scopes(Collection<String> scopes, Map<String, String> claims) {
        this.grants = scopes.stream().flatMap(scope -> parse(scope, claims)).toList();
        this.tags = scopes.stream()
                .filter(scope -> scope.startsWith(TAG))
                .map(scope -> scope.substring(TAG.length()))
                .toList();
        this.memoryBytes =
                scopes.stream().mapToLong(scope -> 384 + 4L * scope.length()).sum();
    }

    public List<String> tags() {
        return tags;
    }

    /** Returns about what they take of the heap. */
    public long memoryBytes() {
        return memoryBytes;
    }

    boolean reach(String vhost) {
        return grants.stream().anyMatch(grant -> grant.vhost.matches(vhost, vhost));
    }

    @Nullable
    Permission permissionIn(String vhost) {
        return reach(vhost)
                ? new Permission(names(Right.CONFIGURE, vhost), names(Right.WRITE, vhost), names(Right.READ, vhost))
                : null;
    }

    /** Returns the test of the routing keys that may be used on a topic exchange, or null if any may. */
    @Nullable
    Predicate<String> keysOf(Right right, String vhost, String exchange) {
        List<Wildcard> keys = grants(right, vhost)
                .filter(grant -> grant.name.matches(exchange, vhost))
                .flatMap(grant -> Stream.ofNullable(grant.routingKey))
                .toList();
        return keys.stream().anyMatch(Wildcard::matchesAll) ? null : anyOf(keys, vhost);
    }

    private NamePattern names(Right right, String vhost) {
        List<Wildcard> names = grants(right, vhost).map(Grant::name).toList();
        return names.stream().anyMatch(Wildcard::matchesAll)
                ? NamePattern.of(".*")
                : NamePattern.testedBy(
                        names.stream().map(name -> name.toRegex(vhost)).collect(Collectors.joining("|")),
                        anyOf(names, vhost));
    }

    private Stream<Grant> grants(Right right, String vhost) {
        return grants.stream().filter(grant -> grant.right == right && grant.vhost.matches(vhost, vhost));
    }

    private static Predicate<String> anyOf(List<Wildcard> wildcards, String vhost) {
        return text -> wildcards.stream().anyMatch(wildcard -> wildcard.matches(text, vhost));
    }

    private static Stream<Grant> parse(String scope, Map<String, String> claims) {
        Matcher form = GRANT.matcher(scope);
        try {
            return !form.matches()
                    ? Stream.empty()
                    : Stream.of(new Grant(
                            Right.valueOf(form.group(1).toUpperCase(Locale.ROOT)),
                            Wildcard.parse(form.group(2), claims),
                            Wildcard.parse(form.group(3), claims),
                            form.group(4) == null ? null : Wildcard.parse(form.group(4), claims)));
        } catch (IllegalArgumentException grantsNothing) {
            return Stream.empty();
        }
    }
}
