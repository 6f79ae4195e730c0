package dev.braidmq.engine.settings;

import dev.braidmq.engine.value.Durations;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What is in force on a queue or topic. Of two limits the lower wins; otherwise an argument beats the policy. */
public record QueueSettings(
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
        int partitions,
        MessageRules rules) {

    /** The value of any number that is not set. */
    public static final long NONE = Long.MAX_VALUE;

    public static final int MAX_PARTITIONS = 1024;
    private static final long QUORUM_DELIVERY_LIMIT = 20;

    /** Most queues set nothing, and share this. */
    static final QueueSettings PLAIN = new QueueSettings(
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
            1,
            MessageRules.NONE);
    /** What a full queue does. Users and the log both know each by its label. */
    public enum Overflow {
        DROP_HEAD("drop-head"),
        REJECT_PUBLISH("reject-publish"),
        REJECT_PUBLISH_DLX("reject-publish-dlx");
        private final String label;

        Overflow(String label) {
            this.label = label;
        }

        static Overflow labelled(@Nullable String label) {
            return Arrays.stream(values())
                    .filter(mode -> mode.label.equals(label))
                    .findAny()
                    .orElse(DROP_HEAD);
        }
    }

    public static QueueSettings read(FieldReader in) {
        return new QueueSettings(
                readLimit(in),
                readLimit(in),
                readLimit(in),
                readLimit(in),
                Overflow.labelled(Fields.readText(in)),
                Fields.readOptionalText(in),
                Fields.readOptionalText(in),
                in.flag(),
                readLimit(in),
                in.flag(),
                readLimit(in),
                readLimit(in),
                readLimit(in),
                readLimit(in),
                in.integer(),
                in.flag(),
                in.integer(),
                MessageRules.read(in));
    }

    public static QueueSettings of(QueueSpec spec, @Nullable Policy policy) {
        return of(spec, policy, null);
    }

    static QueueSettings of(QueueSpec spec, @Nullable Policy policy, @Nullable Policy operator) {
        if (policy == null && operator == null && spec.arguments().isEmpty()) {
            return PLAIN;
        }
        SettingSources set = new SettingSources(spec, spec.type(), policy, operator);
        return new QueueSettings(
                set.lowest(Setting.MESSAGE_TTL, NONE),
                set.lowest(Setting.EXPIRES, NONE),
                set.lowest(Setting.MAX_LENGTH, NONE),
                set.lowest(Setting.MAX_LENGTH_BYTES, NONE),
                Overflow.labelled(set.text(Setting.OVERFLOW)),
                set.text(Setting.DEAD_LETTER_EXCHANGE),
                set.text(Setting.DEAD_LETTER_ROUTING_KEY),
                "at-least-once".equals(set.text(Setting.DEAD_LETTER_STRATEGY)),
                set.lowest(Setting.DELIVERY_LIMIT, set.type() == QueueType.QUORUM ? QUORUM_DELIVERY_LIMIT : NONE),
                set.text(Setting.DELIVERY_LIMIT) != null,
                set.lowest(Setting.CONSUMER_TIMEOUT, NONE),
                set.lowest(Setting.MAX_AGE, NONE, Durations::ageMillis),
                set.lowest(Setting.RETENTION, 0, Durations::ageMillis),
                set.lowest(Setting.MAX_PUBLISH_RATE, NONE),
                (int) set.lowest(Setting.MAX_PRIORITY, 0),
                "true".equals(set.text(Setting.SINGLE_ACTIVE_CONSUMER)),
                (int) set.lowest(Setting.PARTITIONS, 1),
                MessageRules.of(set));
    }

    public @Nullable Ordering ordering() {
        return rules.ordering();
    }

    public @Nullable Deduplication deduplication() {
        return rules.deduplication();
    }

    public @Nullable DelayedRetry delayedRetry() {
        return rules.delayedRetry();
    }

    public void writeTo(FieldWriter out) {
        writeLimits(out, ttlMillis, expiresMillis, maxLength, maxBytes);
        Fields.writeText(out, overflow.label);
        Fields.writeOptionalText(out, deadLetterExchange);
        Fields.writeOptionalText(out, deadLetterKey);
        writeLimits(out.flag(atLeastOnce), deliveryLimit);
        writeLimits(out.flag(isDeliveryLimitSet), consumerTimeoutMillis, maxAgeMillis, retentionMillis, maxPublishRate);
        out.number(maxPriority).flag(singleActiveConsumer).number(partitions);
        rules.writeTo(out);
    }
    /** Returns only the settings that make ready messages dead letters, and that say how those are sent. */
    public QueueSettings forDeadLetters() {
        boolean dropsHead = overflow == Overflow.DROP_HEAD;
        return new QueueSettings(
                ttlMillis,
                NONE,
                dropsHead ? maxLength : NONE,
                dropsHead ? maxBytes : NONE,
                Overflow.DROP_HEAD,
                deadLetterExchange,
                deadLetterKey,
                atLeastOnce,
                NONE,
                false,
                NONE,
                NONE,
                0,
                NONE,
                0,
                false,
                1,
                MessageRules.NONE);
    }
    /** A limit is stored plus 1, so that one which is not set takes a single byte. */
    static void writeLimits(FieldWriter out, long... limits) {
        for (long limit : limits) {
            out.number(limit == NONE ? 0 : limit + 1);
        }
    }

    static long readLimit(FieldReader in) {
        long stored = in.number();
        return stored == 0 ? NONE : stored - 1;
    }
}
