package dev.braidmq.engine.settings;

import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The settings that tell one message of a mailbox from another: by its key, or by how often it has come back. Each is null
 * while it is off.
 */
public record MessageRules(
        @Nullable Ordering ordering,
        @Nullable Deduplication deduplication,
        @Nullable DelayedRetry delayedRetry) {

    /** Most mailboxes have none, and share this. */
    public static final MessageRules NONE = new MessageRules(null, null, null);

    /** The longest wait of retries that have a factor and no maximum. */
    private static final long GROWING_MAX_MILLIS = 3_600_000;

    static MessageRules of(SettingSources set) {
        return new MessageRules(orderingOf(set), deduplicationOf(set), delayedRetryOf(set)).shared();
    }

    static MessageRules read(FieldReader in) {
        Ordering ordering =
                in.flag() ? new Ordering(readSelector(in), readSelector(in), QueueSettings.readLimit(in)) : null;
        Deduplication deduplication =
                in.flag() ? new Deduplication(in.number(), KeySelector.parse(Fields.readText(in)), in.flag()) : null;
        DelayedRetry retry = in.flag()
                ? new DelayedRetry(
                        DelayedRetry.Type.labelled(Fields.readText(in)),
                        in.number(),
                        in.number(),
                        Double.longBitsToDouble(in.number()))
                : null;
        return new MessageRules(ordering, deduplication, retry).shared();
    }

    /** Returns them as a policy would say them. */
    public Map<String, Value> toTable() {
        Map<String, Value> table = new LinkedHashMap<>();
        if (ordering != null) {
            put(table, Setting.ORDER_BY, ordering.orderBy());
            put(table, Setting.FAIR_BY, ordering.fairBy());
            if (ordering.fairMaxInFlight() != QueueSettings.NONE) {
                table.put(Setting.FAIR_MAX_IN_FLIGHT.key(), new Value.Whole(ordering.fairMaxInFlight()));
            }
        }
        if (deduplication != null && deduplication.windowMillis() > 0) {
            table.put(Setting.DEDUP_WINDOW.key(), new Value.Whole(deduplication.windowMillis()));
            put(table, Setting.DEDUP_BY, deduplication.by());
        }
        if (deduplication != null && deduplication.whileQueued()) {
            table.put(Setting.MESSAGE_DEDUPLICATION.key(), new Value.Flag(true));
        }
        if (delayedRetry != null) {
            table.put(
                    Setting.DELAYED_RETRY_TYPE.key(),
                    new Value.Chars(delayedRetry.type().label()));
            table.put(Setting.DELAYED_RETRY_MIN.key(), new Value.Whole(delayedRetry.minMillis()));
            table.put(Setting.DELAYED_RETRY_MAX.key(), new Value.Whole(delayedRetry.maxMillis()));
            if (delayedRetry.factor() != 0) {
                table.put(Setting.DELAYED_RETRY_FACTOR.key(), new Value.Real(delayedRetry.factor()));
            }
        }
        return table;
    }

    void writeTo(FieldWriter out) {
        out.flag(ordering != null);
        if (ordering != null) {
            writeSelector(out, ordering.orderBy());
            writeSelector(out, ordering.fairBy());
            QueueSettings.writeLimits(out, ordering.fairMaxInFlight());
        }
        out.flag(deduplication != null);
        if (deduplication != null) {
            Fields.writeText(
                    out.number(deduplication.windowMillis()), deduplication.by().toString());
            out.flag(deduplication.whileQueued());
        }
        out.flag(delayedRetry != null);
        if (delayedRetry != null) {
            Fields.writeText(out, delayedRetry.type().label());
            out.number(delayedRetry.minMillis())
                    .number(delayedRetry.maxMillis())
                    .number(Double.doubleToLongBits(delayedRetry.factor()));
        }
    }

    private MessageRules shared() {
        return equals(NONE) ? NONE : this;
    }

    private static @Nullable Ordering orderingOf(SettingSources set) {
        KeySelector orderBy = selectorOf(set.text(Setting.ORDER_BY));
        KeySelector fairBy = selectorOf(set.text(Setting.FAIR_BY));
        long cap = fairBy == null ? QueueSettings.NONE : set.lowest(Setting.FAIR_MAX_IN_FLIGHT, QueueSettings.NONE);
        return orderBy == null && fairBy == null ? null : new Ordering(orderBy, fairBy, cap);
    }

    private static @Nullable Deduplication deduplicationOf(SettingSources set) {
        long windowMillis = set.whole(Setting.DEDUP_WINDOW, 0);
        boolean whileQueued = "true".equals(set.text(Setting.MESSAGE_DEDUPLICATION));
        KeySelector by = Objects.requireNonNullElse(selectorOf(set.text(Setting.DEDUP_BY)), KeySelector.MESSAGE_ID);
        return windowMillis == 0 && !whileQueued ? null : new Deduplication(windowMillis, by, whileQueued);
    }

    /** As in RabbitMQ, a policy's type beats an argument's, and the operator's shortest wait is a floor. */
    private static @Nullable DelayedRetry delayedRetryOf(SettingSources set) {
        Value type = set.policyFirst(Setting.DELAYED_RETRY_TYPE);
        long minMillis = set.lowestAboveOperators(Setting.DELAYED_RETRY_MIN);
        if (type == null || type.show().equals(DelayedRetry.DISABLED) || minMillis == QueueSettings.NONE) {
            return null;
        }
        Value factor = set.value(Setting.DELAYED_RETRY_FACTOR);
        long maxMillis = set.lowest(
                Setting.DELAYED_RETRY_MAX, factor == null ? minMillis : Math.max(minMillis, GROWING_MAX_MILLIS));
        return new DelayedRetry(
                DelayedRetry.Type.labelled(type.show()),
                Math.min(minMillis, maxMillis),
                maxMillis,
                factor == null ? 0 : Setting.numberOf(factor));
    }

    private static void put(Map<String, Value> table, Setting setting, @Nullable KeySelector selector) {
        if (selector != null) {
            table.put(setting.key(), new Value.Chars(selector.toString()));
        }
    }

    private static @Nullable KeySelector selectorOf(@Nullable String text) {
        return text == null ? null : KeySelector.parse(text);
    }

    private static @Nullable KeySelector readSelector(FieldReader in) {
        return selectorOf(Fields.readOptionalText(in));
    }

    private static void writeSelector(FieldWriter out, @Nullable KeySelector selector) {
        Fields.writeOptionalText(out, selector == null ? null : selector.toString());
    }
}
