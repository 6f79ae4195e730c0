package dev.braidmq.engine.access;

import dev.braidmq.engine.access.Permission.Right;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The routing keys that one session may use on topic exchanges. The caller knows that an exchange is of that type. One
 * for which the user has no topic permission takes any key.
 */
public final class RoutingKeyRights {
    private static final int MAX_REMEMBERED_EXCHANGES = 64;
    private static final int MAX_REMEMBERED_KEYS = 32;

    private record Use(Right right, String exchange) {}

    private record Allowed(Use use, String key) {}

    private final Rights rights;

    // So that a pattern is neither compiled nor, for a key in frequent use, matched for each message.
    private final Map<Use, Optional<Predicate<String>>> tests = new HashMap<>();
    private final Set<Allowed> allowed = new HashSet<>();
    private long version;

    RoutingKeyRights(Rights rights) {
        this.rights = rights;
    }

    /** Whether there may be a key that is refused. */
    public boolean areRestricted(Right right, String exchange) {
        return testOf(new Use(right, exchange)).isPresent();
    }

    public boolean may(Right right, String exchange, String key) {
        Allowed asked = new Allowed(new Use(right, exchange), key);
        Optional<Predicate<String>> test = testOf(asked.use);
        if (test.isEmpty() || allowed.contains(asked)) {
            return true;
        } else if (!test.get().test(key)) {
            return false;
        }
        if (allowed.size() == MAX_REMEMBERED_KEYS) {
            allowed.clear();
        }
        allowed.add(asked);
        return true;
    }

    public void require(Right right, String exchange, String key) {
        if (!may(right, exchange, key)) {
            throw rights.refused(
                    right, "topic '" + key + "' in " + rights.vhost().describeExchange(exchange));
        }
    }

    private Optional<Predicate<String>> testOf(Use use) {
        if (version != rights.version() || tests.size() > MAX_REMEMBERED_EXCHANGES) {
            version = rights.version();
            tests.clear();
            allowed.clear();
        }
        return tests.computeIfAbsent(use, absent -> Optional.ofNullable(rights.keysOf(use.right, use.exchange)));
    }
}
