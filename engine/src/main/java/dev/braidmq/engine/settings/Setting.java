package dev.braidmq.engine.settings;

import static dev.braidmq.engine.settings.QueueType.CLASSIC;
import static dev.braidmq.engine.settings.QueueType.QUORUM;
import static dev.braidmq.engine.settings.QueueType.STREAM;

import dev.braidmq.engine.value.Durations;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What can be set on a queue or topic: as the argument {@code x-KEY}, and for most also as the policy key {@code KEY}.
 */
@SuppressWarnings("ImmutableEnumChecker")
public enum Setting {
    MESSAGE_TTL("message-ttl", whole(0, Durations.MAX_MILLIS), CLASSIC, QUORUM),
    EXPIRES("expires", whole(1, Durations.MAX_MILLIS), CLASSIC, QUORUM),
    MAX_LENGTH("max-length", whole(0, Long.MAX_VALUE), CLASSIC, QUORUM),
    MAX_LENGTH_BYTES("max-length-bytes", whole(0, Long.MAX_VALUE), CLASSIC, QUORUM, STREAM),
    OVERFLOW("overflow", oneOf("drop-head", "reject-publish", "reject-publish-dlx"), CLASSIC, QUORUM),
    DEAD_LETTER_EXCHANGE("dead-letter-exchange", shortText(), CLASSIC, QUORUM),
    DEAD_LETTER_ROUTING_KEY("dead-letter-routing-key", shortText(), CLASSIC, QUORUM),
    DEAD_LETTER_STRATEGY("dead-letter-strategy", oneOf("at-most-once", "at-least-once"), CLASSIC, QUORUM),
    DELIVERY_LIMIT("delivery-limit", whole(Long.MIN_VALUE, Long.MAX_VALUE), QUORUM),
    CONSUMER_TIMEOUT("consumer-timeout", whole(0, Durations.MAX_MILLIS), CLASSIC, QUORUM, STREAM),
    MAX_AGE("max-age", new Rule("an age such as 7D, in Y, M, D, h, m or s", Durations::isAge), STREAM),
    RETENTION("retention", new Rule("an age such as 1h, in Y, M, D, h, m or s", Durations::isAge), CLASSIC, QUORUM),
    MAX_PUBLISH_RATE("max-publish-rate", whole(1, Integer.MAX_VALUE), CLASSIC, QUORUM, STREAM),
    ORDER_BY("order-by", selector(), CLASSIC, QUORUM, STREAM),
    FAIR_BY("fair-by", selector(), CLASSIC, QUORUM, STREAM),
    FAIR_MAX_IN_FLIGHT("fair-max-in-flight", whole(1, Integer.MAX_VALUE), CLASSIC, QUORUM, STREAM),
    DEDUP_WINDOW("dedup-window", whole(1, Durations.MAX_MILLIS), CLASSIC, QUORUM, STREAM),
    DEDUP_BY("dedup-by", selector(), CLASSIC, QUORUM, STREAM),
    /** RabbitMQ's plugin spells its policy key as it does its argument. */
    MESSAGE_DEDUPLICATION(
            "x-message-deduplication", new Rule("a boolean", Value.Flag.class::isInstance), CLASSIC, QUORUM),
    DELAYED_RETRY_TYPE(
            "delayed-retry-type", oneOf(DelayedRetry.DISABLED, "all", "failed", "returned"), CLASSIC, QUORUM, STREAM),
    DELAYED_RETRY_MIN("delayed-retry-min", whole(1, Durations.MAX_MILLIS), CLASSIC, QUORUM, STREAM),
    DELAYED_RETRY_MAX("delayed-retry-max", whole(1, Durations.MAX_MILLIS), CLASSIC, QUORUM, STREAM),
    DELAYED_RETRY_FACTOR(
            "delayed-retry-factor",
            new Rule("a number from 1 to 100", value -> numberOf(value) >= 1 && numberOf(value) <= 100),
            CLASSIC,
            QUORUM,
            STREAM),
    MAX_PRIORITY("max-priority", whole(0, 255), CLASSIC),
    SINGLE_ACTIVE_CONSUMER(
            "single-active-consumer", new Rule("a boolean", Value.Flag.class::isInstance), CLASSIC, QUORUM),
    PARTITIONS("partitions", whole(1, QueueSettings.MAX_PARTITIONS), STREAM);

    /** An exchange's argument, and the policy key, that names where messages go when no binding matches. */
    public static final String ALTERNATE_EXCHANGE = "alternate-exchange";

    private record Rule(String expected, Predicate<Value> accepts) {}

    private final String key;
    private final String argument;
    private final Rule rule;
    private final List<QueueType> types;

    Setting(String key, Rule rule, QueueType... types) {
        this.key = key;
        this.argument = key.startsWith("x-") ? key : "x-" + key;
        this.rule = rule;
        this.types = List.of(types);
    }

    private static Rule whole(long min, long max) {
        String range = min == Long.MIN_VALUE ? "" : " from " + min + (max == Long.MAX_VALUE ? "" : " to " + max);
        return new Rule(
                "a whole number" + range,
                value -> value instanceof Value.Whole whole && whole.value() >= min && whole.value() <= max);
    }

    private static Rule oneOf(String... choices) {
        return new Rule(
                "one of " + String.join(", ", choices),
                value -> value instanceof Value.Chars chars && List.of(choices).contains(chars.value()));
    }

    private static Rule shortText() {
        return new Rule(
                "a string of at most 255 bytes",
                value -> value instanceof Value.Chars chars && Text.encode(chars.value()).length <= 255);
    }

    private static Rule selector() {
        return new Rule(
                KeySelector.FORMS,
                value -> value instanceof Value.Chars chars && KeySelector.tryParse(chars.value()) != null);
    }

    /** Returns a number of any type, or NaN for anything else. */
    static double numberOf(Value value) {
        return value instanceof Value.Whole || value instanceof Value.Real || value instanceof Value.Decimal
                ? Double.parseDouble(value.show())
                : Double.NaN;
    }

    /** Refuses the arguments of a new queue unless each that is known is valid for its type. */
    public static void validate(QueueSpec spec, String subject) {
        for (Setting setting : values()) {
            Value value = setting.in(spec.arguments());
            if (value != null && !setting.types.contains(spec.type())) {
                throw Refusal.precondition(
                        "invalid arg '" + setting.argument + "' for " + subject + " of queue type " + spec.type());
            }
            setting.check(value, "arg '" + setting.argument + "' for " + subject);
            Setting needed = setting.needs(value);
            if (needed != null && needed.in(spec.arguments()) == null) {
                throw Refusal.precondition("invalid arg '" + setting.argument + "' for " + subject
                        + ": it does nothing alone; give " + needed.argument + " too");
            }
        }
        if (DEAD_LETTER_ROUTING_KEY.in(spec.arguments()) != null && DEAD_LETTER_EXCHANGE.in(spec.arguments()) == null) {
            throw Refusal.precondition(
                    "invalid arg 'x-dead-letter-routing-key' for " + subject + ": routing_key_but_no_dlx_defined");
        }
    }

    /** Refuses a policy's definition unless each key that is known is valid. */
    public static void validate(Map<String, Value> definition) {
        for (Setting setting : values()) {
            Value value = definition.get(setting.key);
            if (value != null && !setting.canChange()) {
                throw Refusal.precondition(
                        "a policy cannot set '" + setting.key + "'; declare the queue with " + setting.argument);
            }
            setting.check(value, "policy key '" + setting.key + "'");
            Setting needed = setting.needs(value);
            if (needed != null && !definition.containsKey(needed.key)) {
                throw Refusal.precondition(
                        "invalid policy key '" + setting.key + "': it does nothing alone; give " + needed.key + " too");
            }
        }
        Value retried = definition.get(DELAYED_RETRY_TYPE.key);
        Value shortest = definition.get(DELAYED_RETRY_MIN.key);
        Value longest = definition.get(DELAYED_RETRY_MAX.key);
        if (retried != null && shortest == null && !retried.show().equals(DelayedRetry.DISABLED)) {
            throw Refusal.precondition(
                    "invalid policy key 'delayed-retry-type': it does nothing alone; give delayed-retry-min too");
        } else if (shortest != null && longest != null && numberOf(longest) < numberOf(shortest)) {
            throw Refusal.precondition("invalid policy key 'delayed-retry-max': it is below delayed-retry-min");
        }
        shortName(definition.get(ALTERNATE_EXCHANGE), "policy key '" + ALTERNATE_EXCHANGE + "'");
    }

    static List<String> policyKeys() {
        return Stream.of(values())
                .filter(Setting::canChange)
                .map(setting -> setting.key)
                .toList();
    }

    /** Returns the types of queue on which a policy key has an effect. */
    static List<QueueType> typesOf(String policyKey) {
        return Stream.of(values())
                .filter(setting -> setting.key.equals(policyKey))
                .flatMap(setting -> setting.types.stream())
                .toList();
    }

    static boolean isArgument(String name) {
        return name.equals(QueueType.ARGUMENT) || ofArgument(name) != null;
    }

    /** Returns the setting that an argument gives, if it is one. */
    public static @Nullable Setting ofArgument(String name) {
        return Stream.of(values())
                .filter(setting -> setting.argument.equals(name))
                .findAny()
                .orElse(null);
    }

    /** Refuses a value, if there is one, that cannot be the name of an exchange. */
    public static void shortName(@Nullable Value value, String what) {
        DEAD_LETTER_EXCHANGE.check(value, what);
    }

    /** Refuses arguments in which any that is known differs. */
    public static void requireSame(Map<String, Value> received, Map<String, Value> current, String subject) {
        for (Setting setting : values()) {
            requireSame(setting.argument, received, current, subject);
        }
    }

    public static void requireSame(
            String argument, Map<String, Value> received, Map<String, Value> current, String subject) {
        if (!Objects.equals(received.get(argument), current.get(argument))) {
            throw Refusal.inequivalent(argument, subject, quote(received.get(argument)), quote(current.get(argument)));
        }
    }

    private static String quote(@Nullable Value value) {
        return value == null ? "none" : "'" + value.show() + "'";
    }

    public String argument() {
        return argument;
    }

    public String key() {
        return key;
    }

    boolean isFor(QueueType type) {
        return types.contains(type);
    }

    public void check(@Nullable Value value, String what) {
        if (value != null && !rule.accepts.test(value)) {
            throw Refusal.precondition(
                    "invalid " + what + ": expected " + rule.expected + " but got '" + value.show() + "'");
        }
    }

    public @Nullable Value in(Map<String, Value> arguments) {
        return arguments.get(argument);
    }

    /** Returns what a policy sets this to for a queue of a type. */
    public @Nullable Value in(@Nullable Policy policy, QueueType type) {
        if (policy == null
                || !types.contains(type)
                || (this == MAX_LENGTH_BYTES && type == STREAM && isForQueues(policy))) {
            return null;
        }
        Value value = policy.definition().get(key);
        return value == null || isUnusable(value, type) ? null : value;
    }

    /** Whether a value was stored by a release that did not know this setting, and would be refused today. */
    boolean isUnusable(Value value, QueueType type) {
        return isMessageRule() && !(isFor(type) && rule.accepts.test(value));
    }

    /** Whether it is one of the {@link MessageRules}. */
    public boolean isMessageRule() {
        return compareTo(ORDER_BY) >= 0 && compareTo(DELAYED_RETRY_FACTOR) <= 0;
    }

    boolean isOfDelayedRetry() {
        return compareTo(DELAYED_RETRY_TYPE) >= 0 && compareTo(DELAYED_RETRY_FACTOR) <= 0;
    }

    /** Returns the setting without which a value of this one, if there is one, would do nothing. */
    private @Nullable Setting needs(@Nullable Value value) {
        if (value == null) {
            return null;
        }
        return switch (this) {
            case FAIR_MAX_IN_FLIGHT -> FAIR_BY;
            case DEDUP_BY -> DEDUP_WINDOW;
            case DELAYED_RETRY_FACTOR -> DELAYED_RETRY_TYPE;
            default -> null;
        };
    }

    /**
     * Whether a policy has a key that only queues have, and no sign of being meant for streams too. RabbitMQ keeps such a
     * policy from streams, so its size limit, which may be meant to refuse publishes, must not trim one.
     */
    private static boolean isForQueues(Policy policy) {
        Map<String, Value> definition = policy.definition();
        return policy.scope() != Policy.Scope.STREAMS
                && !definition.containsKey(MAX_AGE.key)
                && Arrays.stream(values())
                        .anyMatch(setting -> (!setting.types.contains(STREAM) || setting.isOfDelayedRetry())
                                && definition.containsKey(setting.key));
    }

    private boolean canChange() {
        return this != MAX_PRIORITY && this != SINGLE_ACTIVE_CONSUMER && this != PARTITIONS;
    }
}
