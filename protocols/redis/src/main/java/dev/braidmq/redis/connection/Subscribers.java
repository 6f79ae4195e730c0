package dev.braidmq.redis.connection;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The clients that listen to each channel, or to each pattern. A name has one character for each of its bytes. */
public final class Subscribers {
    private final Map<String, Set<Client>> byName = new LinkedHashMap<>();

    void add(String name, Client client) {
        byName.computeIfAbsent(name, unused -> new LinkedHashSet<>(2)).add(client);
    }

    void remove(String name, Client client) {
        Set<Client> clients = byName.get(name);
        if (clients != null && clients.remove(client) && clients.isEmpty()) {
            byName.remove(name);
        }
    }

    /** Returns a copy, since sending to a subscriber can close it. */
    public List<Client> of(String name) {
        return List.copyOf(byName.getOrDefault(name, Set.of()));
    }

    public Set<String> names() {
        return byName.keySet();
    }
}
