package dev.braidmq.redis.server;

import static dev.braidmq.redis.connection.Flag.NO_MULTI;
import static dev.braidmq.redis.connection.Flag.NO_SCRIPT;
import static dev.braidmq.redis.connection.KeyPositions.NONE;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.Errors;
import dev.braidmq.redis.stats.CommandStats;
import dev.braidmq.redis.stats.SlowLog;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** MONITOR, SLOWLOG, LATENCY and CONFIG RESETSTAT, each for the client's own vhost. */
public final class ObservingCommands {
    private static final int DEFAULT_ENTRIES = 10;

    private ObservingCommands() {}

    public static void addTo(CommandTable table) {
        table.add("monitor", 1, NONE, ObservingCommands::monitor, NO_SCRIPT, NO_MULTI);
        table.add("slowlog|get", -2, NONE, ObservingCommands::getSlow);
        table.add(
                "slowlog|len", 2, NONE, call -> call.reply.integer(slowLog(call).length()));
        table.add("slowlog|reset", 2, NONE, ObservingCommands::resetSlow);
        table.add("latency|histogram", -2, NONE, ObservingCommands::histograms, NO_SCRIPT);
        // Redis keeps no events either while latency-monitor-threshold is 0.
        table.add("latency|latest", 2, NONE, call -> call.reply.array(0), NO_SCRIPT);
        table.add("config|resetstat", 2, NONE, ObservingCommands::resetStats, NO_SCRIPT);
    }

    static SlowLog slowLog(Call call) {
        return call.client.vhostClients().stats.slowLog;
    }

    private static void monitor(Call call) {
        call.client.vhostClients().monitors.add(call.client);
        call.reply.ok();
    }

    private static void getSlow(Call call) {
        if (call.count() > 3) {
            throw call.wrongOptions();
        }
        long count = call.count() == 2
                ? DEFAULT_ENTRIES
                : call.atLeast(2, -1, "count should be greater than or equal to -1");
        Errors.requireOnAll(call.client, Right.READ);
        List<SlowLog.Entry> entries = slowLog(call).newest(count < 0 ? Long.MAX_VALUE : count);
        call.reply.array(entries.size());
        for (SlowLog.Entry entry : entries) {
            call.reply.array(6);
            call.reply.integer(entry.id);
            call.reply.integer(entry.atMillis / 1000);
            call.reply.integer(entry.micros);
            call.reply.bulks(entry.arguments);
            call.reply.bulk(entry.address);
            call.reply.bulk(entry.clientName);
        }
    }

    private static void resetSlow(Call call) {
        Errors.requireOnAll(call.client, Right.CONFIGURE);
        slowLog(call).clear();
        call.reply.ok();
    }

    private static void resetStats(Call call) {
        Errors.requireOnAll(call.client, Right.CONFIGURE);
        call.client.vhostClients().currentStats().reset();
        call.keys().statistics().reset();
        call.reply.ok();
    }

    private static void histograms(Call call) {
        Set<String> asked = new HashSet<>();
        for (int i = 2; i < call.count(); i++) {
            asked.add(call.word(i));
        }
        List<CommandStats> found = call.client.vhostClients().stats.commands().stream()
                .filter(stats -> stats.timedCount() > 0)
                .filter(stats -> asked.isEmpty()
                        || asked.contains(stats.name)
                        || asked.contains(stats.name.replaceFirst("\\|.*", "")))
                .toList();
        call.reply.map(found.size());
        for (CommandStats stats : found) {
            int[] used = IntStream.range(0, CommandStats.BUCKETS)
                    .filter(bucket -> stats.countIn(bucket) > 0)
                    .toArray();
            call.reply.bulk(stats.name);
            call.reply.map(2);
            call.reply.number("calls", stats.timedCount());
            call.reply.bulk("histogram_usec");
            call.reply.map(used.length);
            long count = 0;
            for (int bucket : used) {
                count += stats.countIn(bucket);
                call.reply.integer(1L << bucket);
                call.reply.integer(count);
            }
        }
    }
}
