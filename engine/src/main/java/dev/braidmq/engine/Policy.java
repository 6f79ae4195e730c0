package dev.braidmq.engine;

import dev.braidmq.engine.access.NamePattern;
import dev.braidmq.engine.message.Value;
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

    /** Returns the one in force, of some in the order of their names. Of those with the same priority, the first wins. */
    static @Nullable Policy inForce(Collection<Policy> policies, Destination destination) {
        Policy best = null;
        for (Policy policy : policies) {
            if ((best == null || policy.priority > best.priority) && policy.appliesTo(destination)) {
                best = policy;
            }
        }
        return best;
    }

    /** None applies to a link's own queue, where a limit meant for every queue would drop what a stalled link holds. */
    boolean appliesTo(Destination destination) {
        if (destination instanceof Queue && destination.name.startsWith(Link.QUEUE_PREFIX)) {
            return false;
        }
        return scope.covers(destination instanceof Mailbox mailbox ? mailbox.type : null)
                && pattern.matches(destination.name);
    }
}
