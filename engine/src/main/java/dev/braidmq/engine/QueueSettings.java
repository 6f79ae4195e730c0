package dev.braidmq.engine;

import dev.braidmq.engine.message.Value;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** What is in force on a queue or topic. Of two limits the lower wins; otherwise an argument beats the policy. */
record QueueSettings(
        long ttlMillis,
        long expiresMillis,
        long maxLength,
        long maxBytes,
        Overflow overflow,
        @Nullable String deadLetterExchange,
        @Nullable String deadLetterKey,
        boolean atLeastOnce,
        long deliveryLimit,
        boolean isDeliveryLimitSet,
        long consumerTimeoutMillis,
        long maxAgeMillis,
        long retentionMillis,
        long maxPublishRate,
        int maxPriority,
        boolean singleActiveConsumer,
        int partitions) {

    /** The value of any number that is not set. */
    static final long NONE = Long.MAX_VALUE;

    private static final long QUORUM_DELIVERY_LIMIT = 20;

    /** Most queues set nothing, and share this. */
    private static final QueueSettings PLAIN = new QueueSettings(
            NONE,
            NONE,
            NONE,
            NONE,
            Overflow.DROP_HEAD,
            null,
            null,
            false,
            NONE,
            false,
            NONE,
            NONE,
            0,
            NONE,
            0,
            false,
            1);

    enum Overflow {
        DROP_HEAD,
        REJECT_PUBLISH,
        REJECT_PUBLISH_DLX
    }

    static QueueSettings of(QueueSpec spec, @Nullable Policy policy) {
        if (policy == null && spec.arguments().isEmpty()) {
            return PLAIN;
        }
        Sources set = new Sources(spec, spec.type(), policy);
        return new QueueSettings(
                set.lowest(Setting.MESSAGE_TTL, NONE),
                set.lowest(Setting.EXPIRES, NONE),
                set.lowest(Setting.MAX_LENGTH, NONE),
                set.lowest(Setting.MAX_LENGTH_BYTES, NONE),
                overflow(set.text(Setting.OVERFLOW)),
                set.text(Setting.DEAD_LETTER_EXCHANGE),
                set.text(Setting.DEAD_LETTER_ROUTING_KEY),
                "at-least-once".equals(set.text(Setting.DEAD_LETTER_STRATEGY)),
                set.lowest(Setting.DELIVERY_LIMIT, set.type == QueueType.QUORUM ? QUORUM_DELIVERY_LIMIT : NONE),
                set.text(Setting.DELIVERY_LIMIT) != null,
                set.lowest(Setting.CONSUMER_TIMEOUT, NONE),
                set.lowest(Setting.MAX_AGE, NONE, Durations::ageMillis),
                set.lowest(Setting.RETENTION, 0, Durations::ageMillis),
                set.lowest(Setting.MAX_PUBLISH_RATE, NONE),
                (int) set.lowest(Setting.MAX_PRIORITY, 0),
                "true".equals(set.text(Setting.SINGLE_ACTIVE_CONSUMER)),
                (int) set.lowest(Setting.PARTITIONS, 1));
    }

    /** Returns arguments that would make the same messages dead letters, and send them the same way. */
    Map<String, Value> deadLetterArguments() {
        Map<String, Value> arguments = new TreeMap<>();
        if (deadLetterExchange != null) {
            Setting.DEAD_LETTER_EXCHANGE.putIn(arguments, new Value.Chars(deadLetterExchange));
        }
        if (deadLetterKey != null) {
            Setting.DEAD_LETTER_ROUTING_KEY.putIn(arguments, new Value.Chars(deadLetterKey));
        }
        if (atLeastOnce) {
            Setting.DEAD_LETTER_STRATEGY.putIn(arguments, new Value.Chars("at-least-once"));
        }
        Setting.MESSAGE_TTL.putIn(arguments, new Value.Whole(ttlMillis));
        if (overflow == Overflow.DROP_HEAD) {
            Setting.MAX_LENGTH.putIn(arguments, new Value.Whole(maxLength));
            Setting.MAX_LENGTH_BYTES.putIn(arguments, new Value.Whole(maxBytes));
        }
        return arguments;
    }

    private static Overflow overflow(@Nullable String mode) {
        return switch (String.valueOf(mode)) {
            case "reject-publish" -> Overflow.REJECT_PUBLISH;
            case "reject-publish-dlx" -> Overflow.REJECT_PUBLISH_DLX;
            default -> Overflow.DROP_HEAD;
        };
    }

    private record Sources(
            QueueSpec spec, QueueType type, @Nullable Policy policy) {
        @Nullable
        String text(Setting setting) {
            Value argument = setting.in(spec.arguments());
            Value value = argument != null ? argument : setting.in(policy, type);
            return value == null ? null : value.show();
        }

        /** A negative limit turns the default off. */
        long lowest(Setting setting, long otherwise) {
            return lowest(
                    setting,
                    otherwise,
                    value -> value instanceof Value.Whole whole && whole.value() >= 0 ? whole.value() : NONE);
        }

        long lowest(Setting setting, long otherwise, ToLongFunction<Value> number) {
            Value argument = setting.in(spec.arguments());
            Value ruled = setting.in(policy, type);
            if (argument == null && ruled == null) {
                return otherwise;
            }
            return Math.min(
                    argument == null ? NONE : number.applyAsLong(argument),
                    ruled == null ? NONE : number.applyAsLong(ruled));
        }
    }
}
