package dev.braidmq.engine.routing;

import dev.braidmq.store.index.KeyedSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/** Routes that are found by a key of their own, each key's in the order that they were added. Most keys have only one. */
final class RoutesByKey<K, R> {
    /** What a key with several routes costs besides them. */
    static final int SHARED_KEY_BYTES = KeyedSet.OWN_BYTES + 40;

    private final Function<R, K> keyOf;
    private final KeyedSet<K, R> sole;
    private final Map<K, KeyedSet<R, R>> several = new HashMap<>();

    RoutesByKey(Function<R, K> keyOf) {
        this.keyOf = keyOf;
        this.sole = new KeyedSet<>(keyOf);
    }

    /** Adds a route that it does not have. */
    void add(R route) {
        K key = keyOf.apply(route);
        KeyedSet<R, R> routes = several.get(key);
        if (routes != null) {
            routes.add(route);
        } else if (!sole.add(route)) {
            routes = KeyedSet.ofElements();
            routes.add(Objects.requireNonNull(sole.removeKey(key)));
            routes.add(route);
            several.put(key, routes);
        }
    }

    /** Removes a route that it has. */
    void remove(R route) {
        K key = keyOf.apply(route);
        KeyedSet<R, R> routes = several.get(key);
        if (routes == null) {
            sole.removeKey(key);
        } else if (routes.removeKey(route) != null && routes.size() == 1) {
            several.remove(key);
            sole.addAll(routes);
        }
    }

    void removeAll(K key) {
        sole.removeKey(key);
        several.remove(key);
    }

    /** Adds the routes of a key to a list. */
    void find(K key, List<R> found) {
        R route = sole.get(key);
        KeyedSet<R, R> routes = route == null ? several.get(key) : null;
        if (route != null) {
            found.add(route);
        } else if (routes != null) {
            routes.addTo(found);
        }
    }

    Stream<R> all() {
        return Stream.concat(sole.stream(), several.values().stream().flatMap(KeyedSet::stream));
    }

    /** Returns how many keys have several routes. */
    int sharedKeyCount() {
        return several.size();
    }
}
