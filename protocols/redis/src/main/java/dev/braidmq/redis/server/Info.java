package dev.braidmq.redis.server;

import dev.braidmq.broker.protocol.ProcessFigures;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.Client;
import dev.braidmq.redis.connection.RedisOptions;
import dev.braidmq.redis.connection.RedisServer;
import dev.braidmq.redis.stats.CommandStats;
import dev.braidmq.redis.stats.VhostStats;
import java.math.BigDecimal;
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
        VhostStats stats = call.client.vhostClients().stats;
        if (section("Server")) {
            long uptimeSeconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - server.startNanos);
            field("redis_version", RedisOptions.VERSION);
            field("server_name", "braid");
            field("redis_mode", "standalone");
            field("arch_bits", 64);
            field("process_id", ProcessHandle.current().pid());
            field("run_id", server.runId);
            field("tcp_port", call.client.connection.localPort());
            field("server_time_usec", keys.nowMillis() * 1000);
            field("uptime_in_seconds", uptimeSeconds);
            field("uptime_in_days", TimeUnit.SECONDS.toDays(uptimeSeconds));
        }
        if (section("Clients")) {
            Collection<Client> clients = call.client.vhostClients().clients.values();
            field("connected_clients", clients.size());
            field("maxclients", server.options.maxClients());
            field(
                    "blocked_clients",
                    clients.stream().filter(client -> client.blocked != null).count());
        }
        if (section("Memory")) {
            size("used_memory", keys.memoryBytes());
            ProcessFigures.residentBytes().ifPresent(bytes -> size("used_memory_rss", bytes));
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
            totals(call.client.vhostClients().currentStats());
            field("rejected_connections", server.rejectedConnectionCount);
            field("expired_keys", keys.statistics().expiredCount());
            field("evicted_keys", 0);
            field("keyspace_hits", stats.hitCount);
            field("keyspace_misses", stats.missCount);
            field("pubsub_channels", call.client.vhostClients().channels.names().size());
            field("pubsub_patterns", call.client.vhostClients().patterns.names().size());
        }
        if (section("Replication")) {
            field("role", "master");
            field("connected_slaves", 0);
        }
        if (section("CPU")) {
            ProcessFigures.CpuTime time = ProcessFigures.cpuTime();
            field("used_cpu_sys", BigDecimal.valueOf(time.system().toMillis() * 1000, 6));
            field("used_cpu_user", BigDecimal.valueOf(time.user().toMillis() * 1000, 6));
        }
        if (section("Commandstats", false)) {
            stats.commands().forEach(this::command);
        }
        if (section("Errorstats")) {
            stats.errors().forEach((code, count) -> field("errorstat_" + code, "count=" + count));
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

    private void totals(VhostStats stats) {
        field("total_connections_received", stats.connectionCount);
        field(
                "total_commands_processed",
                stats.commands().stream()
                        .mapToLong(command -> command.callCount)
                        .sum());
        field("total_net_input_bytes", stats.inputBytes);
        field("total_net_output_bytes", stats.outputBytes);
        field(
                "total_error_replies",
                stats.errors().values().stream().mapToLong(count -> count).sum());
    }

    private void command(CommandStats stats) {
        field(
                "cmdstat_" + stats.name,
                String.format(
                        Locale.ROOT,
                        "calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d",
                        stats.callCount,
                        stats.totalMicros(),
                        stats.meanMicros(),
                        stats.rejectedCount,
                        stats.failedCount));
    }

    private boolean section(String title) {
        return section(title, true);
    }

    /** Begins a section if it was asked for. */
    private boolean section(String title, boolean isDefault) {
        String name = title.toLowerCase(Locale.ROOT);
        boolean wanted = isDefault && call.count() == 1;
        for (int i = 1; i < call.count(); i++) {
            wanted |= call.is(i, name)
                    || call.is(i, "all")
                    || (isDefault && call.is(i, "default"))
                    || call.is(i, "everything");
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
