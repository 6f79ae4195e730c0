package dev.braidmq.engine.routing;

import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.vhost.Vhost;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The exchanges that every vhost has. The default exchange, whose name is empty, is the router's own. */
public final class StandardExchanges {

    private static final Map<String, ExchangeSpec> STANDARD = Map.of(
            "amq.direct", standard(ExchangeType.DIRECT, false),
            "amq.fanout", standard(ExchangeType.FANOUT, false),
            "amq.topic", standard(ExchangeType.TOPIC, false),
            "amq.headers", standard(ExchangeType.HEADERS, false),
            "amq.match", standard(ExchangeType.HEADERS, false),
            "amq.rabbitmq.trace", standard(ExchangeType.TOPIC, true));

    private StandardExchanges() {}

    public static @Nullable ExchangeSpec find(String name) {
        return STANDARD.get(name);
    }

    public static boolean includes(String name) {
        return STANDARD.containsKey(name);
    }

    /** Returns the memory that they take in one vhost. */
    public static long memoryBytes() {
        return STANDARD.entrySet().stream()
                .mapToLong(one -> Exchange.priceOf(one.getKey(), one.getValue()))
                .sum();
    }

    /** Records them for a new vhost. They are sorted, since a seed must always give the same log. */
    public static void declare(Recorder recorder, ExchangeTable exchanges, Vhost vhost) {
        new TreeMap<>(STANDARD).forEach((name, spec) -> recorder.record(exchanges.declarationOf(vhost, name, spec)));
    }

    private static ExchangeSpec standard(ExchangeType type, boolean internal) {
        return new ExchangeSpec(type, true, false, internal, Map.of());
    }
}
