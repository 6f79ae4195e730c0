package dev.braidmq.redis.connection;

import dev.braidmq.redis.wire.RedisException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The channels and patterns that one client listens to. */
public final class Subscriptions {
    /** Shard channels are for Redis Cluster. Elsewhere they are channels with names of their own, which no pattern matches. */
    public enum Kind {
        CHANNEL,
        PATTERN,
        SHARD_CHANNEL
    }

    private static final int OVERHEAD_BYTES = 320;

    public final Set<String> channels = new LinkedHashSet<>();
    public final Set<String> patterns = new LinkedHashSet<>();
    public final Set<String> shardChannels = new LinkedHashSet<>();

    private final ClientMemory.Reservation memory;

    Subscriptions(ClientMemory.Reservation memory) {
        this.memory = memory;
    }

    public int count() {
        return channels.size() + patterns.size() + shardChannels.size();
    }

    public Set<String> names(Kind kind) {
        return switch (kind) {
            case CHANNEL -> channels;
            case PATTERN -> patterns;
            case SHARD_CHANNEL -> shardChannels;
        };
    }

    /** Refuses now if so many more names could not all be added, since a command cannot fail halfway. */
    public void requireRoom(List<String> names) {
        long sizeBytes = names.stream().mapToLong(Subscriptions::sizeOf).sum();
        if (!memory.add(sizeBytes)) {
            throw RedisException.error("the client has more subscriptions than the broker can hold");
        }
        memory.add(-sizeBytes);
    }

    public void add(Client client, String name, Kind kind) {
        if (names(kind).add(name)) {
            memory.add(sizeOf(name));
            client.vhostClients().subscribers(kind).add(name, client);
        }
    }

    public void remove(Client client, String name, Kind kind) {
        if (names(kind).remove(name)) {
            memory.add(-sizeOf(name));
            client.vhostClients().subscribers(kind).remove(name, client);
        }
    }

    void dropAll(Client client) {
        for (Kind kind : Kind.values()) {
            List.copyOf(names(kind)).forEach(name -> remove(client, name, kind));
        }
    }

    private static long sizeOf(String name) {
        return name.length() + (long) OVERHEAD_BYTES;
    }
}
