package dev.braidmq.engine.settings;

import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.AuditEvent;
import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.value.Sizes;
import dev.braidmq.engine.value.Value;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Settings for whatever matches a pattern in one vhost. Of those of a kind that match, only the highest priority applies. */
public record Policy(
        Kind kind, String name, NamePattern pattern, Scope scope, long priority, Map<String, Value> definition) {

    /** Of the policies that match, the first in this order is in force. */
    public static final Comparator<Policy> PRECEDENCE =
            Comparator.comparingLong(Policy::priority).reversed().thenComparing(Policy::name);

    /** Whose a policy is. Each kind has its own names. */
    public enum Kind {
        REGULAR("policy"),
        /** An administrator's, which caps what arguments and regular policies ask for. */
        OPERATOR("operator policy");

        private final String label;

        Kind(String label) {
            this.label = label;
        }

        public String label() {
            return label;
        }
    }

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

    /** Makes a regular policy. */
    public Policy(String name, NamePattern pattern, Scope scope, long priority, Map<String, Value> definition) {
        this(Kind.REGULAR, name, pattern, scope, priority, definition);
    }

    /** Returns what a policy and an operator policy say together: of two limits the lower, and otherwise the operator's. */
    public static Map<String, Value> merge(@Nullable Policy regular, @Nullable Policy operator) {
        Map<String, Value> merged = new LinkedHashMap<>(regular == null ? Map.of() : regular.definition);
        if (operator != null) {
            operator.definition.forEach(
                    (key, value) -> merged.merge(key, value, (asked, cap) -> stricter(key, asked, cap)));
        }
        return merged;
    }

    /** A negative limit is none. The shortest wait of a retry is a floor, and the others are ceilings. */
    private static Value stricter(String key, Value regular, Value operator) {
        return regular instanceof Value.Whole asked
                        && operator instanceof Value.Whole cap
                        && (Long.compareUnsigned(asked.value(), cap.value()) < 0)
                                != key.equals(Setting.DELAYED_RETRY_MIN.key())
                ? regular
                : operator;
    }

    /** Returns the memory that it takes, with the settings that it gives. */
    public long memoryBytes() {
        return 384 + Sizes.of(name) + pattern.memoryBytes() + Sizes.of(definition);
    }

    /** Returns, in order, its keys that do nothing: those that Braid has no use for, or none for what it applies to. */
    public List<String> ignoredKeys() {
        return definition.keySet().stream()
                .filter(key -> !PolicyKeys.hasEffect(key, scope))
                .sorted()
                .toList();
    }
    /** Describes its being set, for the audit trail. */
    public AuditEvent toEvent() {
        return (kind == Kind.OPERATOR ? Action.OPERATOR_POLICY_SET : Action.POLICY_SET)
                .named(name)
                .with("pattern", pattern.source())
                .with("apply_to", scope.label())
                .with("priority", priority)
                .with("definition", definition, key -> PolicyKeys.hasEffect(key, scope));
    }

    /** Whether a queue takes more memory under it. */
    public boolean enlargesQueues() {
        return definition.containsKey("dead-letter-exchange")
                || definition.containsKey("delayed-retry-type")
                || definition.containsKey("retention")
                || definition.containsKey("order-by")
                || definition.containsKey("fair-by");
    }

    /** Whether it matches a queue of a type or, given no type, an exchange. */
    public boolean appliesTo(String destination, @Nullable QueueType type) {
        return scope.covers(type) && pattern.literals().areIn(destination) && pattern.matches(destination);
    }
}
