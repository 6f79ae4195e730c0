package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.Properties;
import dev.braidmq.engine.message.LastDeath;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The headers that a message arrives with if it has died on RabbitMQ. A publisher can put anything in them. */
final class DeathHeaders {
    private static final String DEATHS = "x-death";
    private static final int MAX_NAME_BYTES = 255;

    private static final Set<String> HISTORY = Set.of(
            DEATHS,
            "x-first-death-exchange",
            "x-first-death-queue",
            "x-first-death-reason",
            "x-last-death-exchange",
            "x-last-death-queue",
            "x-last-death-reason",
            "x-delivery-count",
            "x-acquired-count");

    private DeathHeaders() {}

    /** Returns the newest death, if it names a queue. Without a route, the message came by the default exchange. */
    static @Nullable LastDeath last(Map<String, Value> headers) {
        if (!(headers.get(DEATHS) instanceof Value.Array deaths)
                || deaths.items().isEmpty()
                || !(deaths.items().get(0) instanceof Value.Table newest)) {
            return null;
        }
        String queue = nameIn(newest.fields().get("queue"));
        String exchange = nameIn(newest.fields().get("exchange"));
        String key = newest.fields().get("routing-keys") instanceof Value.Array keys
                        && !keys.items().isEmpty()
                ? nameIn(keys.items().get(0))
                : null;
        if (queue == null) {
            return null;
        }
        return exchange == null || key == null ? new LastDeath(queue, "", queue) : new LastDeath(queue, exchange, key);
    }

    /** Returns properties without the deaths and the count of deliveries. */
    static Properties without(Properties properties) {
        return properties.headers().keySet().stream().anyMatch(HISTORY::contains)
                ? properties.withHeaders(HISTORY, Map.of())
                : properties;
    }

    /** A delivery could not carry a longer one. */
    private static @Nullable String nameIn(@Nullable Value value) {
        return value instanceof Value.Chars chars && Text.encode(chars.value()).length <= MAX_NAME_BYTES
                ? chars.value()
                : null;
    }
}
