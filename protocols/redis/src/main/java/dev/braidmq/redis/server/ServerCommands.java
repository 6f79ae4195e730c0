package dev.braidmq.redis.server;

import static dev.braidmq.redis.connection.Flag.NO_SCRIPT;
import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.Flag.WRITE;
import static dev.braidmq.redis.connection.KeyPositions.NONE;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.state.Keyspace;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.wire.Numbers;
import dev.braidmq.redis.wire.RedisException;
import java.util.List;

/** What is asked of the server, or of a database as a whole. */
public final class ServerCommands {
    private ServerCommands() {}

    public static void addTo(CommandTable table) {
        table.add("info", -1, NONE, call -> call.reply.verbatim(Info.of(call)));
        table.add("role", 1, NONE, ServerCommands::role, NO_SCRIPT);
        table.add("time", 1, NONE, ServerCommands::time);
        table.add("select", 2, NONE, ServerCommands::select);
        table.add("dbsize", 1, NONE, call -> call.reply.integer(call.keys().size()), READ);
        table.add("flushdb", -1, NONE, ServerCommands::flushDatabase, WRITE);
        table.add("flushall", -1, NONE, ServerCommands::flushAll, WRITE);
        // There are never any functions, so a client that clears them has its wish.
        table.add("function|flush", -2, NONE, ServerCommands::flushFunctions, NO_SCRIPT);
    }

    public static int database(Call call, int index) {
        long number = call.integer(index);
        if (number < 0 || number >= Keyspace.DATABASES) {
            throw RedisException.error("DB index is out of range");
        }
        return (int) number;
    }

    /** Does something with each database selected in turn. */
    static void inEachDatabase(Keys keys, Runnable action) {
        int selected = keys.selected();
        try {
            for (int number = 0; number < Keyspace.DATABASES; number++) {
                keys.select(number);
                action.run();
            }
        } finally {
            keys.select(selected);
        }
    }

    /** Every node serves as the leader does, and none is a replica that a client could read from. */
    private static void role(Call call) {
        call.reply.array(3);
        call.reply.bulk("master");
        call.reply.integer(0);
        call.reply.array(0);
    }

    private static void time(Call call) {
        long nowMillis = call.keys().nowMillis();
        call.reply.bulks(List.of(Numbers.format(nowMillis / 1000), Numbers.format(nowMillis % 1000 * 1000)));
    }

    private static void select(Call call) {
        call.keys().select(database(call, 1));
        call.reply.ok();
    }

    private static void flushDatabase(Call call) {
        requireFlushMode(call, 1);
        call.keys().flush();
        call.reply.ok();
    }

    private static void flushAll(Call call) {
        requireFlushMode(call, 1);
        inEachDatabase(call.keys(), call.keys()::flush);
        call.reply.ok();
    }

    private static void flushFunctions(Call call) {
        requireFlushMode(call, 2);
        call.reply.ok();
    }

    private static void requireFlushMode(Call call, int index) {
        if (call.count() > (call.is(index, "sync") || call.is(index, "async") ? index + 1 : index)) {
            throw RedisException.syntax();
        }
    }
}
