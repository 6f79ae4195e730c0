package dev.braidmq.engine.message;

import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The headers in which RabbitMQ tells of a message's deaths. A publisher can put anything in them. */
public final class DeathHeaders {
    public static final String DEATHS = "x-death";
    private static final int MAX_NAME_BYTES = 255;

    /** What a message loses when it is given a fresh start. */
    public static final Set<String> HISTORY = Set.of(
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
    public static @Nullable LastDeath last(Map<String, Value> headers) {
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

    /** Returns a message's own headers with those of its deaths here. */
    public static Map<String, Value> addedTo(Map<String, Value> headers, List<Death> deaths) {
        if (deaths.isEmpty()) {
            return headers;
        }
        Map<String, Value> all = new LinkedHashMap<>(headers);
        all.put(
                DEATHS,
                new Value.Array(deaths.stream().map(DeathHeaders::tableOf).toList()));
        addSummaries(deaths, all);
        return all;
    }

    /** Adds the headers that name the first and the last of one or more deaths. */
    public static void addSummaries(List<Death> deaths, Map<String, Value> headers) {
        deaths.stream().filter(Death::first).forEach(first -> addSummary("x-first-death-", first, headers));
        addSummary("x-last-death-", deaths.get(0), headers);
    }

    private static void addSummary(String prefix, Death death, Map<String, Value> headers) {
        headers.put(prefix + "exchange", new Value.Chars(death.exchange()));
        headers.put(prefix + "queue", new Value.Chars(death.queue()));
        headers.put(prefix + "reason", new Value.Chars(death.reason().name().toLowerCase(Locale.ROOT)));
    }

    private static Value tableOf(Death death) {
        Map<String, Value> fields = new LinkedHashMap<>();
        addSummary("", death, fields);
        fields.put("count", new Value.Whole(death.count()));
        fields.put("time", new Value.Time(death.timeMillis() / 1000));
        fields.put(
                "routing-keys",
                new Value.Array(death.routingKeys().stream()
                        .<Value>map(Value.Chars::new)
                        .toList()));
        if (death.ttlMillis() != Envelope.NO_TTL) {
            fields.put("original-expiration", new Value.Chars(Long.toString(death.ttlMillis())));
        }
        return new Value.Table(fields);
    }

    /** A delivery could not carry a longer one. */
    private static @Nullable String nameIn(@Nullable Value value) {
        return value instanceof Value.Chars chars && Text.encode(chars.value()).length <= MAX_NAME_BYTES
                ? chars.value()
                : null;
    }
}
