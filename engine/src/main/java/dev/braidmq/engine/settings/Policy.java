package dev.braidmq.engine.settings;

import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.value.Value;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Settings for whatever matches a pattern in one vhost. Of those that match, only the highest priority applies. */
public record Policy(String name, NamePattern pattern, Scope scope, long priority, Map<String, Value> definition) {

    /** What a policy applies to. */
    public enum Scope {
        ALL,
        EXCHANGES,
        QUEUES,
        CLASSIC_QUEUES,
        QUORUM_QUEUES,
        STREAMS;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        /** Whether it takes in queues of a type or, given none, exchanges. */
        boolean covers(@Nullable QueueType type) {
            return switch (this) {
                case ALL -> true;
                case EXCHANGES -> type == null;
                case QUEUES -> type != null;
                case CLASSIC_QUEUES -> type == QueueType.CLASSIC;
                case QUORUM_QUEUES -> type == QueueType.QUORUM;
                case STREAMS -> type == QueueType.STREAM;
            };
        }

        /** Throws IllegalArgumentException for a name that no scope has. */
        public static Scope labelled(String label) {
            return Arrays.stream(values())
                    .filter(scope -> scope.label().equals(label))
                    .findAny()
                    .orElseThrow(() -> new IllegalArgumentException("apply-to cannot be '" + label + "'; use one of "
                            + Arrays.stream(values()).map(Scope::label).toList()));
        }
    }

    /** Returns, in order, its keys that do nothing: those that Braid has no use for, or none for what it applies to. */
    public List<String> ignoredKeys() {
        return definition.keySet().stream()
                .filter(key -> !PolicyKeys.hasEffect(key, scope))
                .sorted()
                .toList();
    }
    /**
     * Returns the one in force on a queue of a type or, given no type, on an exchange. The policies come in the order
     * of their names, and of those with the same priority the first wins.
     */
    static @Nullable Policy inForce(Collection<Policy> policies, String name, @Nullable QueueType type) {
        Policy best = null;
        for (Policy policy : policies) {
            if ((best == null || policy.priority > best.priority)
                    && policy.scope.covers(type)
                    && policy.pattern.matches(name)) {
                best = policy;
            }
        }
        return best;
    }
}
