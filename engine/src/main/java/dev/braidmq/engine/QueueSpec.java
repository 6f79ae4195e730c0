package dev.braidmq.engine;

import dev.braidmq.engine.message.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A queue or a topic as it is declared.
 *
 * @param exclusive whether it belongs to one session and goes with it
 * @param autoDelete whether it goes with its last consumer
 */
public record QueueSpec(boolean durable, boolean exclusive, boolean autoDelete, Map<String, Value> arguments) {
    /** Returns, in order, the arguments that Braid keeps and has no use for. */
    public List<String> ignoredArguments() {
        return arguments.keySet().stream()
                .filter(name -> !Setting.isArgument(name))
                .sorted()
                .toList();
    }

    QueueSpec withType(QueueType type) {
        Map<String, Value> typed = new LinkedHashMap<>(arguments);
        typed.put(QueueType.ARGUMENT, new Value.Chars(type.toString()));
        return new QueueSpec(durable, exclusive, autoDelete, typed);
    }

    QueueType type() {
        return QueueType.of(arguments);
    }
}
