package dev.braidmq.engine.routing;

import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.vhost.Vhost;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The exchanges that every vhost has. The default exchange, whose name is empty, is the router's own. */
public final class StandardExchanges {

    public static final String TRACE = "amq.rabbitmq.trace";

    /** Only the default vhost has it. */
    public static final String LOG = "amq.rabbitmq.log";

    private static final Map<String, ExchangeSpec> STANDARD = Map.of(
            "amq.direct",
            standard(ExchangeType.DIRECT, false),
            "amq.fanout",
            standard(ExchangeType.FANOUT, false),
            "amq.topic",
            standard(ExchangeType.TOPIC, false),
            "amq.headers",
            standard(ExchangeType.HEADERS, false),
            "amq.match",
            standard(ExchangeType.HEADERS, false),
            TRACE,
            standard(ExchangeType.TOPIC, true),
            LOG,
            standard(ExchangeType.TOPIC, true));

    private StandardExchanges() {}

    public static @Nullable ExchangeSpec find(String vhost, String name) {
        return name.equals(LOG) && !vhost.equals(Vhost.DEFAULT) ? null : STANDARD.get(name);
    }

    public static boolean includes(String vhost, String name) {
        return find(vhost, name) != null;
    }

    /** Returns the memory that they take in a vhost. */
    public static long memoryBytes(String vhost) {
        return STANDARD.entrySet().stream()
                .filter(one -> includes(vhost, one.getKey()))
                .mapToLong(one -> Exchange.priceOf(one.getKey(), one.getValue()))
                .sum();
    }

    /** Records those that a vhost lacks. They are sorted, since a seed must always give the same log. */
    public static void declare(Recorder recorder, ExchangeTable exchanges, Vhost vhost) {
        new TreeMap<>(STANDARD).forEach((name, spec) -> {
            if (includes(vhost.name(), name) && !vhost.hasExchange(name)) {
                recorder.record(exchanges.declarationOf(vhost, name, spec));
            }
        });
    }

    private static ExchangeSpec standard(ExchangeType type, boolean internal) {
        return new ExchangeSpec(type, true, false, internal, Map.of());
    }
}
