package dev.braidmq.redis.server;

import static dev.braidmq.redis.connection.Flag.NO_SCRIPT;
import static dev.braidmq.redis.connection.KeyPositions.NONE;
import static java.util.Map.entry;

import dev.braidmq.engine.keyspace.KeyEvents;
import dev.braidmq.engine.keyspace.events.EventClasses;
import dev.braidmq.engine.keyspace.state.Keyspace;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.wire.Glob;
import dev.braidmq.redis.wire.RedisException;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** CONFIG, which tells clients how Braid behaves in the terms of Redis's settings, and changes little. */
public final class ConfigCommands {
    private static final String NOTIFICATIONS = "notify-keyspace-events";

    /** These choose among Redis's encodings in memory, which Braid does not have. The values are Redis's defaults. */
    private static final Map<String, String> TUNING = Map.ofEntries(
            entry("hash-max-listpack-entries", "128"),
            entry("hash-max-listpack-value", "64"),
            entry("hash-max-ziplist-entries", "128"),
            entry("hash-max-ziplist-value", "64"),
            entry("list-compress-depth", "0"),
            entry("list-max-listpack-size", "-2"),
            entry("list-max-ziplist-size", "-2"),
            entry("set-max-intset-entries", "512"),
            entry("stream-node-max-bytes", "4096"),
            entry("stream-node-max-entries", "100"),
            entry("zset-max-listpack-entries", "128"),
            entry("zset-max-listpack-value", "64"),
            entry("zset-max-ziplist-entries", "128"),
            entry("zset-max-ziplist-value", "64"));

    private ConfigCommands() {}

    public static void addTo(CommandTable table) {
        table.add("config|get", -3, NONE, ConfigCommands::get, NO_SCRIPT);
        table.add("config|set", -4, NONE, ConfigCommands::set, NO_SCRIPT);
    }

    private static void get(Call call) {
        Map<String, String> found = new TreeMap<>();
        Map<String, String> parameters = parameters(call);
        for (int i = 2; i < call.count(); i++) {
            byte[] pattern = Call.ascii(Call.raw(call.bytes(i)).toLowerCase(Locale.ROOT));
            parameters.forEach((name, value) -> {
                if (Glob.matches(pattern, Call.ascii(name))) {
                    found.put(name, value);
                }
            });
        }
        call.reply.map(found.size());
        found.forEach(call.reply::text);
    }

    private static void set(Call call) {
        if (call.count() % 2 != 0) {
            throw RedisException.syntax();
        }
        Map<String, String> parameters = parameters(call);
        KeyEvents events = call.keys().events();
        EventClasses classes = events.classes();
        for (int i = 2; i < call.count(); i += 2) {
            boolean isSoAlready = call.word(i + 1).equals(parameters.get(call.word(i)));
            if (call.is(i, NOTIFICATIONS)) {
                classes = eventClasses(call, i);
            } else if (!isSoAlready && !SlowLogSettings.has(call.word(i)) && !TUNING.containsKey(call.word(i))) {
                throw failed(call, i, "Braid is configured when it starts; see braid serve --help");
            }
        }
        Runnable setSlowLog = SlowLogSettings.prepare(call);
        events.setClasses(classes);
        setSlowLog.run();
        call.reply.ok();
    }

    private static EventClasses eventClasses(Call call, int nameAt) {
        EventClasses classes = EventClasses.parse(Call.raw(call.bytes(nameAt + 1)));
        if (classes == null) {
            throw failed(call, nameAt, "Invalid event class character. Use 'Ag$lshzxeKEtmdn'.");
        }
        EventClasses fixed = call.keys().events().fixedClasses();
        if (!classes.plus(fixed).equals(classes)) {
            throw failed(
                    call, nameAt, "--redis-notify-keyspace-events keeps '" + fixed + "' on; include those letters");
        }
        return classes;
    }

    private static RedisException failed(Call call, int nameAt, String reason) {
        return RedisException.error(
                "CONFIG SET failed (possibly related to argument '" + call.quote(nameAt) + "') - " + reason);
    }

    private static Map<String, String> parameters(Call call) {
        Map<String, String> parameters = new TreeMap<>(TUNING);
        parameters.put("appendfsync", call.client.server.engine.syncsEachCommit() ? "always" : "everysec");
        parameters.put("appendonly", "yes");
        parameters.put("databases", String.valueOf(Keyspace.DATABASES));
        parameters.put("latency-monitor-threshold", "0");
        parameters.put("maxclients", String.valueOf(call.client.server.options.maxClients()));
        parameters.put("maxmemory", String.valueOf(call.keys().maxMemoryBytes()));
        parameters.put("maxmemory-policy", "noeviction");
        parameters.put(NOTIFICATIONS, call.keys().events().classes().toString());
        parameters.put("proto-max-bulk-len", String.valueOf(call.client.server.options.maxArgumentBytes()));
        parameters.put("save", "");
        parameters.put("timeout", "0");
        SlowLogSettings.addTo(parameters, call);
        return parameters;
    }
}
