package dev.braidmq.engine;

import dev.braidmq.engine.message.Value;
import dev.braidmq.engine.routing.ExchangeType;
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
    @Nullable
    String problemWith(String key, Map<String, Value> bindingArguments) {
        return type.<Binding>newMatcher(arguments).problemWith(key, bindingArguments);
    }
}
