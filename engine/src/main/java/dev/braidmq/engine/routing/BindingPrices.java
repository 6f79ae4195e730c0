package dev.braidmq.engine.routing;

import dev.braidmq.engine.value.Sizes;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.index.KeyedSet;
import java.util.Map;
import java.util.Objects;

/** The memory that bindings take. */
public final class BindingPrices {
    /** The binding, and its places among those from its exchange and those to its destination. */
    private static final int OWN_BYTES = 32 + 2 * KeyedSet.ELEMENT_BYTES;

    /** A step in the trie of a headers exchange, which each argument may need, or the end of a path there. */
    private static final int HEADER_BYTES = 192;

    private BindingPrices() {}

    /** Returns the most that a new binding from an exchange can add. */
    public static long atMost(ExchangeSpec source, String key, Map<String, Value> arguments) {
        boolean isTopic = source.type().matchingType(source.arguments()) == ExchangeType.TOPIC;
        return of(source, key, arguments)
                + RoutesByKey.SHARED_KEY_BYTES
                + (isTopic ? TopicMatcher.maxBytesFor(key) : 0);
    }

    /** Returns what a binding takes, apart from what it may share with others. */
    static long of(Binding binding) {
        return of(binding.source().spec(), binding.key(), binding.arguments());
    }

    private static long of(ExchangeSpec source, String key, Map<String, Value> arguments) {
        long matcherBytes = switch (Objects.requireNonNullElse(
                source.type().matchingType(source.arguments()), ExchangeType.DELAYED)) {
            case DIRECT -> KeyedSet.ELEMENT_BYTES + RoutesByKey.SHARED_KEY_BYTES / 2;
            case FANOUT -> Sizes.ENTRY_BYTES;
            case CONSISTENT_HASH -> Sizes.ENTRY_BYTES + 24;
            case HEADERS -> (long) HEADER_BYTES * Math.max(1, arguments.size());
            case TOPIC, DELAYED -> 0;
        };
        return OWN_BYTES + Sizes.of(key) + Sizes.of(arguments) + matcherBytes;
    }
}
