package dev.braidmq.redis.connection;

import dev.braidmq.redis.stats.VhostStats;
import java.util.LinkedHashMap;
import java.util.Map;

/** The volatile state that the clients of one vhost share. No client sees anything of another vhost. */
public final class VhostClients {
    final String vhost;
    public final Map<Long, Client> clients = new LinkedHashMap<>();
    public final Subscribers channels = new Subscribers();
    public final Subscribers patterns = new Subscribers();
    public final Monitors monitors = new Monitors();
    private final Subscribers shardChannels = new Subscribers();

    /** It outlasts the clients. */
    public final VhostStats stats;

    VhostClients(String vhost, VhostStats stats) {
        this.vhost = vhost;
        this.stats = stats;
    }

    /** Returns the statistics, with the traffic of every client up to now. */
    public VhostStats currentStats() {
        clients.values().forEach(client -> client.reportTraffic(stats));
        return stats;
    }

    public Subscribers subscribers(Subscriptions.Kind kind) {
        return switch (kind) {
            case CHANNEL -> channels;
            case PATTERN -> patterns;
            case SHARD_CHANNEL -> shardChannels;
        };
    }
}
