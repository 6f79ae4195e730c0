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
 * @param alternate for an exchange, where messages go when no binding matches
 */
public record EffectiveSettings(
        @Nullable String policy,
        QueueSettings queue,
        @Nullable String alternate) {
    public static final EffectiveSettings NONE = new EffectiveSettings(null, QueueSettings.PLAIN, null);

    public static EffectiveSettings ofMailbox(String name, QueueSpec spec, PolicyLookup policies) {
        Policy policy = policies.inForce(name, spec.type());
        if (policy == null && spec.arguments().isEmpty()) {
            return NONE;
        }
        return new EffectiveSettings(policy == null ? null : policy.name(), QueueSettings.of(spec, policy), null);
    }

    /** Whether it equals another. Destinations share their settings, so most comparisons end at once. */
    @SuppressWarnings("ReferenceEquality")
    public boolean isSameAs(EffectiveSettings other) {
        return this == other || equals(other);
    }

    public static EffectiveSettings ofExchange(String name, Map<String, Value> arguments, PolicyLookup policies) {
        Policy policy = policies.inForce(name, null);
        Value alternate = arguments.get(Setting.ALTERNATE_EXCHANGE);
        if (alternate == null && policy != null) {
            alternate = policy.definition().get(Setting.ALTERNATE_EXCHANGE);
        }
        return new EffectiveSettings(
                policy == null ? null : policy.name(),
                QueueSettings.PLAIN,
                alternate == null ? null : alternate.show());
    }

    public static EffectiveSettings read(FieldReader in) {
        return new EffectiveSettings(Fields.readOptionalText(in), QueueSettings.read(in), Fields.readOptionalText(in));
    }

    public void writeTo(FieldWriter out) {
        Fields.writeOptionalText(out, policy);
        queue.writeTo(out);
        Fields.writeOptionalText(out, alternate);
    }
}
