package dev.braidmq.engine.routing;

import dev.braidmq.engine.settings.Setting;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An exchange as it is declared.
 *
 * @param autoDelete whether it goes with its last binding
 * @param internal whether only other exchanges may send to it
 */
public record ExchangeSpec(
        ExchangeType type, boolean durable, boolean autoDelete, boolean internal, Map<String, Value> arguments) {

    /** Returns what is wrong with a binding from such an exchange, if anything is. */
    public @Nullable String problemWith(String key, Map<String, Value> bindingArguments) {
        return type.<Binding>newMatcher(arguments).problemWith(key, bindingArguments);
    }

    boolean hashes() {
        return type.matchingType(arguments) == ExchangeType.CONSISTENT_HASH;
    }

    /** Refuses the arguments of a new exchange unless they are valid. */
    public void validate(String subject) {
        String problem = type.problemWith(arguments);
        if (problem != null) {
            throw Refusal.precondition(problem);
        }
        Setting.shortName(arguments.get(Setting.ALTERNATE_EXCHANGE), "arg 'alternate-exchange' for " + subject);
    }
    /** Refuses a declaration that differs from that of an exchange which exists. */
    public void requireSameAs(Exchange existing) {
        ExchangeSpec current = existing.spec();
        String subject = existing.describe();
        Refusal.requireSame("type", subject, type.label(), current.type.label());
        Refusal.requireSame("durable", subject, durable, current.durable);
        Refusal.requireSame("auto_delete", subject, autoDelete, current.autoDelete);
        Refusal.requireSame("internal", subject, internal, current.internal);
        Setting.requireSame(Setting.ALTERNATE_EXCHANGE, arguments, current.arguments, subject);
        if (current.type == ExchangeType.DELAYED) {
            Setting.requireSame(ExchangeType.DELAYED_TYPE, arguments, current.arguments, subject);
        }
    }
}
