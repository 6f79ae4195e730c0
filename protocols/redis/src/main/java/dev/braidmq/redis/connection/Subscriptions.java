package dev.braidmq.redis.connection;

import dev.braidmq.redis.wire.RedisException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The channels and patterns that one client listens to. */
public final class Subscriptions {
    private static final int OVERHEAD_BYTES = 320;

    public final Set<String> channels = new LinkedHashSet<>();
    public final Set<String> patterns = new LinkedHashSet<>();

    private final ClientMemory.Reservation memory;

    Subscriptions(ClientMemory.Reservation memory) {
        this.memory = memory;
    }

    public int count() {
        return channels.size() + patterns.size();
    }

    public Set<String> names(boolean ofPatterns) {
        return ofPatterns ? patterns : channels;
    }

    /** Refuses now if so many more names could not all be added, since a command cannot fail halfway. */
    public void requireRoom(List<String> names) {
        long sizeBytes = names.stream().mapToLong(Subscriptions::sizeOf).sum();
        if (!memory.add(sizeBytes)) {
            throw RedisException.error("the client has more subscriptions than the broker can hold");
        }
        memory.add(-sizeBytes);
    }

    public void add(Client client, String name, boolean isPattern) {
        if (names(isPattern).add(name)) {
            memory.add(sizeOf(name));
            subscribers(client, isPattern).add(name, client);
        }
    }

    public void remove(Client client, String name, boolean isPattern) {
        if (names(isPattern).remove(name)) {
            memory.add(-sizeOf(name));
            subscribers(client, isPattern).remove(name, client);
        }
    }

    void dropAll(Client client) {
        List.copyOf(channels).forEach(name -> remove(client, name, false));
        List.copyOf(patterns).forEach(name -> remove(client, name, true));
    }

    private static Subscribers subscribers(Client client, boolean ofPatterns) {
        return ofPatterns ? client.vhostClients().patterns : client.vhostClients().channels;
    }

    private static long sizeOf(String name) {
        return name.length() + (long) OVERHEAD_BYTES;
    }
}
