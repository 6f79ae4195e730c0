package dev.braidmq.engine.settings;

import dev.braidmq.engine.value.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Which arguments must be the same when a client declares a queue again. They are those that RabbitMQ compares. */
public final class Redeclaration {
    /** What RabbitMQ compares and Braid only keeps, by queue type. */
    private static final Map<QueueType, List<String>> WITHOUT_EFFECT = Map.of(
            QueueType.CLASSIC,
            List.of("x-queue-mode", "x-queue-version", "x-queue-master-locator", "x-queue-leader-locator"),
            QueueType.QUORUM,
            List.of(
                    "x-max-in-memory-length",
                    "x-max-in-memory-bytes",
                    "x-quorum-initial-group-size",
                    "x-queue-leader-locator"),
            QueueType.STREAM,
            List.of("x-stream-max-segment-size-bytes", "x-initial-cluster-size", "x-queue-leader-locator"));

    private Redeclaration() {}

    /** Returns the arguments of a stream's declaration that are compared and have no effect, and that a topic lacks. */
    public static Map<String, Value> lackedBy(QueueSpec topic, Map<String, Value> received) {
        Map<String, Value> lacked = new LinkedHashMap<>(received);
        lacked.keySet().retainAll(WITHOUT_EFFECT.getOrDefault(topic.type(), List.of()));
        lacked.keySet().removeAll(topic.arguments().keySet());
        return lacked;
    }

    /** Refuses arguments that differ from those of a queue of the same type in any way that counts. */
    public static void requireEquivalent(Map<String, Value> received, QueueSpec current, String subject) {
        QueueType type = current.type();
        for (Setting setting : Setting.values()) {
            if (setting.isFor(type) && counts(setting, type, setting.in(received) != null)) {
                Setting.requireSame(setting.argument(), received, current.arguments(), subject);
            }
        }
        for (String argument : WITHOUT_EFFECT.getOrDefault(type, List.of())) {
            Setting.requireSame(argument, received, current.arguments(), subject);
        }
    }

    /** What only Braid has may be left out, so that an unchanged application can use a queue that an operator made. */
    private static boolean counts(Setting setting, QueueType type, boolean isGiven) {
        return switch (setting) {
            case CONSUMER_TIMEOUT -> type == QueueType.QUORUM;
            case RETENTION, MAX_PUBLISH_RATE -> isGiven;
            case DEAD_LETTER_STRATEGY, DELAYED_RETRY_TYPE, DELAYED_RETRY_MIN, DELAYED_RETRY_MAX ->
                isGiven || type == QueueType.QUORUM;
            default -> isGiven || !setting.isMessageRule();
        };
    }
}
