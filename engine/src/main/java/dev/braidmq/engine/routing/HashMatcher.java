package dev.braidmq.engine.routing;

import dev.braidmq.engine.value.Value;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Matches one binding, chosen by a hash of the routing key, a header or a property. A binding's key is its weight. */
final class HashMatcher<R extends Route> implements Matcher<R> {
    private static final String HEADER = "hash-header";
    private static final String PROPERTY = "hash-property";
    private static final Set<String> PROPERTIES = Set.of("correlation_id", "message_id", "timestamp");

    /** Divides all values among some bindings. */
    interface Spread<R> {
        R choose(@Nullable Value hashed);
    }

    private final @Nullable Value header;
    private final @Nullable Value property;
    private final boolean byName;
    private final Set<R> routes = new LinkedHashSet<>();

    /** Made for the first message after the bindings have changed. */
    private @Nullable Spread<R> spread;

    /** @param byName whether it has a {@link NameSpread}, and not a {@link JumpSpread} */
    HashMatcher(Map<String, Value> exchangeArguments, boolean byName) {
        this.header = exchangeArguments.get(HEADER);
        this.property = exchangeArguments.get(PROPERTY);
        this.byName = byName;
    }

    static @Nullable String problemWith(Map<String, Value> exchangeArguments) {
        Value property = exchangeArguments.get(PROPERTY);
        if (property != null && exchangeArguments.containsKey(HEADER)) {
            return "hash-header and hash-property are mutually exclusive";
        }
        return property == null || PROPERTIES.contains(property.show())
                ? null
                : "Unsupported property: " + property.show();
    }

    @Override
    public void add(R route) {
        routes.add(route);
        spread = null;
    }

    @Override
    public void remove(R route) {
        routes.remove(route);
        spread = null;
    }

    @Override
    public void match(Routable message, List<R> matches) {
        if (routes.isEmpty()) {
            return;
        }
        if (spread == null) {
            spread = byName ? new NameSpread<>(List.copyOf(routes)) : new JumpSpread<>(routes);
        }
        matches.add(spread.choose(hashed(message)));
    }

    @Override
    public @Nullable String problemWith(String key, Map<String, Value> arguments) {
        if (!key.matches("-?\\d{1,9}")) {
            return "The binding key must be an integer: " + key;
        }
        return Integer.parseInt(key) > 0 ? null : "The binding key must be greater than 0";
    }

    private @Nullable Value hashed(Routable message) {
        if (header != null) {
            return message.headers().get(header.show());
        }
        if (property == null) {
            return new Value.Chars(message.keys().get(0));
        }
        Value value = message.property(property.show());
        return value == null ? null : new Value.Chars(value.show());
    }
}
