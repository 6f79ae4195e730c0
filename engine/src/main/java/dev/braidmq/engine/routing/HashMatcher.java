package dev.braidmq.engine.routing;

import dev.braidmq.engine.value.KeyHash;
import dev.braidmq.engine.value.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Matches one binding, chosen by a hash of the routing key, a header or a property. A binding's key is its weight.
 *
 * <p>This is weighted rendezvous hashing: the choice depends only on the destinations' names and weights, so it
 * survives restarts, and adding or removing a binding moves only the keys that go to it or went to it.
 */
final class HashMatcher<R extends Route> implements Matcher<R> {
    private static final String HEADER = "hash-header";
    private static final String PROPERTY = "hash-property";
    private static final Set<String> PROPERTIES = Set.of("correlation_id", "message_id", "timestamp");

    private record Candidate(long seed, int weight) {}

    private final @Nullable Value header;
    private final @Nullable Value property;
    private final Map<R, Candidate> candidates = new LinkedHashMap<>();

    HashMatcher(Map<String, Value> exchangeArguments) {
        this.header = exchangeArguments.get(HEADER);
        this.property = exchangeArguments.get(PROPERTY);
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
        candidates.put(route, new Candidate(KeyHash.of(route.destinationName()), Integer.parseInt(route.key())));
    }

    @Override
    public void remove(R route) {
        candidates.remove(route);
    }

    @Override
    public void match(Routable message, List<R> matches) {
        long hash = KeyHash.of(hashedText(message));
        R best = null;
        double bestScore = -1;
        for (Map.Entry<R, Candidate> candidate : candidates.entrySet()) {
            double uniform = ((KeyHash.mix(hash + 31 * candidate.getValue().seed) >>> 12) + 0.5) * 0x1p-52;
            // The logarithm is the slow part. It is further from 0 than uniform is from 1, which rules out most.
            if (2.0 * candidate.getValue().weight < bestScore * (1 - uniform)) {
                continue;
            }
            double score = candidate.getValue().weight / -StrictMath.log(uniform);
            if (score > bestScore) {
                best = candidate.getKey();
                bestScore = score;
            }
        }
        if (best != null) {
            matches.add(best);
        }
    }

    @Override
    public @Nullable String problemWith(String key, Map<String, Value> arguments) {
        if (!key.matches("-?\\d{1,9}")) {
            return "The binding key must be an integer: " + key;
        }
        return Integer.parseInt(key) > 0 ? null : "The binding key must be greater than 0";
    }

    private String hashedText(Routable message) {
        Value value;
        if (header != null) {
            value = message.headers().get(header.show());
        } else if (property != null) {
            value = message.property(property.show());
        } else {
            return message.keys().get(0);
        }
        return value == null ? "" : value.show();
    }
}
