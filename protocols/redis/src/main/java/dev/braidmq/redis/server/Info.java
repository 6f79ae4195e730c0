package dev.braidmq.redis.server;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.Client;
import dev.braidmq.redis.connection.RedisOptions;
import dev.braidmq.redis.connection.RedisServer;
import java.util.Collection;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** The text of INFO: the fields that clients and dashboards read, where Braid has a true value for them. */
final class Info {
    private static final String UNITS = "KMG";

    private final Call call;
    private final StringBuilder text = new StringBuilder();

    private Info(Call call) {
        this.call = call;
    }

    static String of(Call call) {
        return new Info(call).write();
    }

    private String write() {
        RedisServer server = call.client.server;
        Keys keys = call.keys();
        if (section("Server")) {
            long uptimeSeconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - server.startNanos);
            field("redis_version", RedisOptions.VERSION);
            field("server_name", "braid");
            field("redis_mode", "standalone");
            field("arch_bits", 64);
            field("tcp_port", call.client.connection.localPort());
            field("uptime_in_seconds", uptimeSeconds);
            field("uptime_in_days", TimeUnit.SECONDS.toDays(uptimeSeconds));
        }
        if (section("Clients")) {
            Collection<Client> clients = call.client.vhostClients().clients.values();
            field("connected_clients", clients.size());
            field(
                    "blocked_clients",
                    clients.stream().filter(client -> client.blocked != null).count());
        }
        if (section("Memory")) {
            size("used_memory", keys.memoryBytes());
            field("paged_dataset_bytes", keys.datasetBytes());
            size("maxmemory", keys.maxMemoryBytes());
            field("maxmemory_policy", "noeviction");
        }
        if (section("Persistence")) {
            field("loading", 0);
            field("rdb_bgsave_in_progress", 0);
            field("aof_enabled", 1);
            field("aof_rewrite_in_progress", 0);
        }
        if (section("Stats")) {
            field("total_connections_received", server.connectionCount);
            field("total_commands_processed", server.commandCount);
            field("evicted_keys", 0);
            field("pubsub_channels", call.client.vhostClients().channels.names().size());
            field("pubsub_patterns", call.client.vhostClients().patterns.names().size());
        }
        if (section("Replication")) {
            field("role", "master");
            field("connected_slaves", 0);
        }
        if (section("Cluster")) {
            field("cluster_enabled", 0);
        }
        if (section("Keyspace")) {
            ServerCommands.inEachDatabase(keys, () -> {
                if (keys.size() > 0) {
                    field(
                            "db" + keys.selected(),
                            "keys=" + keys.size() + ",expires=" + keys.expiringCount() + ",avg_ttl=0");
                }
            });
        }
        return text.toString();
    }

    /** Begins a section if it was asked for. */
    private boolean section(String title) {
        String name = title.toLowerCase(Locale.ROOT);
        boolean wanted = call.count() == 1;
        for (int i = 1; i < call.count(); i++) {
            wanted |= call.is(i, name) || call.is(i, "all") || call.is(i, "default") || call.is(i, "everything");
        }
        if (wanted) {
            text.append(text.isEmpty() ? "# " : "\r\n# ").append(title).append("\r\n");
        }
        return wanted;
    }

    private void field(String name, Object value) {
        text.append(name).append(':').append(value).append("\r\n");
    }

    private void size(String name, long bytes) {
        String human = bytes + "B";
        for (int unit = 0; unit < UNITS.length() && bytes >= 1024L << (10 * unit); unit++) {
            human = String.format(Locale.ROOT, "%.2f%c", (double) bytes / (1024L << (10 * unit)), UNITS.charAt(unit));
        }
        field(name, bytes);
        field(name + "_human", human);
    }
}
