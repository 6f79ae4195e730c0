package dev.braidmq.engine.settings;

import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is in force on a destination, once its arguments and its vhost's policies have been weighed.
 *
 * @param policy the name of the policy that applies, if any does
 * @param operatorPolicy likewise the operator policy, which no exchange has
 * @param alternate for an exchange, where messages go when no binding matches
 */
public record EffectiveSettings(
        @Nullable String policy,
        @Nullable String operatorPolicy,
        QueueSettings queue,
        @Nullable String alternate) {
    public static final EffectiveSettings NONE = new EffectiveSettings(null, null, QueueSettings.PLAIN, null);

    public static EffectiveSettings ofMailbox(String name, QueueSpec spec, PolicyLookup policies) {
        Policy policy = policies.inForce(Policy.Kind.REGULAR, name, spec.type());
        Policy operator = policies.inForce(Policy.Kind.OPERATOR, name, spec.type());
        if (policy == null && operator == null && spec.arguments().isEmpty()) {
            return NONE;
        }
        return new EffectiveSettings(
                policy == null ? null : policy.name(),
                operator == null ? null : operator.name(),
                QueueSettings.of(spec, policy, operator),
                null);
    }

    /** Whether it equals another. Destinations share their settings, so most comparisons end at once. */
    @SuppressWarnings("ReferenceEquality")
    public boolean isSameAs(EffectiveSettings other) {
        return this == other || equals(other);
    }

    public static EffectiveSettings ofExchange(String name, Map<String, Value> arguments, PolicyLookup policies) {
        Policy policy = policies.inForce(Policy.Kind.REGULAR, name, null);
        Value alternate = arguments.get(Setting.ALTERNATE_EXCHANGE);
        if (alternate == null && policy != null) {
            alternate = policy.definition().get(Setting.ALTERNATE_EXCHANGE);
        }
        return new EffectiveSettings(
                policy == null ? null : policy.name(),
                null,
                QueueSettings.PLAIN,
                alternate == null ? null : alternate.show());
    }

    public static EffectiveSettings read(FieldReader in) {
        return new EffectiveSettings(
                Fields.readOptionalText(in),
                Fields.readOptionalText(in),
                QueueSettings.read(in),
                Fields.readOptionalText(in));
    }

    public void writeTo(FieldWriter out) {
        Fields.writeOptionalText(out, policy);
        Fields.writeOptionalText(out, operatorPolicy);
        queue.writeTo(out);
        Fields.writeOptionalText(out, alternate);
    }
}
