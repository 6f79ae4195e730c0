package dev.braidmq.engine;

import dev.braidmq.engine.message.Value;
import java.util.Map;

/**
 * A queue or a topic as it is declared.
 *
 * @param exclusive whether it belongs to one session and goes with it
 * @param autoDelete whether it goes with its last consumer
 */
public record QueueSpec(boolean durable, boolean exclusive, boolean autoDelete, Map<String, Value> arguments) {
    QueueType type() {
        return QueueType.of(arguments);
    }
}
