package dev.braidmq.redis.key;

import static dev.braidmq.redis.connection.Flag.ADDS;
import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.Flag.WRITE;
import static dev.braidmq.redis.connection.KeyPositions.ALL;
import static dev.braidmq.redis.connection.KeyPositions.NONE;
import static dev.braidmq.redis.connection.KeyPositions.ONE;
import static dev.braidmq.redis.connection.KeyPositions.TWO;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.Errors;
import dev.braidmq.redis.connection.KeyPositions;
import dev.braidmq.redis.server.ServerCommands;
import dev.braidmq.redis.wire.RedisException;
import java.util.function.Predicate;

/** What can be done to a key of any type. */
public final class KeyCommands {
    private KeyCommands() {}

    public static void addTo(CommandTable table) {
        table.add("del", -2, ALL, KeyCommands::deleteAll, WRITE);
        table.add("unlink", -2, ALL, KeyCommands::deleteAll, WRITE);
        table.add("exists", -2, ALL, KeyCommands::countExisting, READ);
        table.add("touch", -2, ALL, KeyCommands::countExisting, READ);
        table.add("type", 2, ONE, KeyCommands::type, READ);
        table.add("randomkey", 1, NONE, KeyCommands::random, READ);
        table.add("memory|usage", -3, KeyPositions.AFTER_SUBCOMMAND, KeyCommands::memoryUsage, READ);
        table.add("rename", 3, TWO, call -> rename(call, true), WRITE);
        table.add("renamenx", 3, TWO, call -> rename(call, false), WRITE);
        table.add("move", 3, ONE, KeyCommands::move, WRITE);
        table.add("copy", -3, TWO, KeyCommands::copy, WRITE, ADDS);
    }

    /** Returns and replies with the number of the arguments, from one on, for which something holds or was done. */
    public static int count(Call call, int first, Predicate<Bytes> action) {
        int count = 0;
        for (int i = first; i < call.count(); i++) {
            count += action.test(call.key(i)) ? 1 : 0;
        }
        call.reply.integer(count);
        return count;
    }

    /** Returns whether the key was there. */
    static boolean delete(Call call, Bytes key) {
        boolean existed = call.keys().remove(key);
        if (existed) {
            call.emit(KeyEvent.DEL, key);
        }
        return existed;
    }

    private static void deleteAll(Call call) {
        call.keysFrom(1, call.count()).forEach(key -> call.keys().require(Right.WRITE, key));
        count(call, 1, key -> delete(call, key));
    }

    private static void countExisting(Call call) {
        count(call, 1, key -> call.keys().type(key) != null);
    }

    private static void type(Call call) {
        KeyType type = call.keys().type(call.key(1));
        call.reply.status(type == null ? "none" : type.label());
    }

    private static void random(Call call) {
        Bytes key = call.keys().random();
        call.reply.bulkOrNil(key == null ? null : key.array());
    }

    private static void memoryUsage(Call call) {
        if (call.count() != 3 && !(call.count() == 5 && call.is(3, "samples") && call.integer(4) >= 0)) {
            throw RedisException.syntax();
        }
        long bytes = call.keys().memoryBytes(call.key(2));
        if (bytes == 0) {
            call.reply.nil();
        } else {
            call.reply.integer(bytes);
        }
    }

    private static void rename(Call call, boolean replaces) {
        Keys keys = call.keys();
        if (keys.type(call.key(1)) == null) {
            throw Errors.noSuchKey();
        }
        boolean moves = keys.type(call.key(2)) == null || replaces;
        if (moves) {
            keys.move(call.key(1), keys.selected(), call.key(2));
        }
        if (moves && !call.key(1).equals(call.key(2))) {
            call.emit(KeyEvent.NEW, call.key(2));
            call.emit(KeyEvent.RENAME_FROM);
            call.emit(KeyEvent.RENAME_TO, call.key(2));
        }
        if (replaces) {
            call.reply.ok();
        } else {
            call.reply.flag(moves);
        }
    }

    private static void move(Call call) {
        int database = ServerCommands.database(call, 2);
        boolean moves = mayTransfer(call, database, call.key(1), false);
        if (moves) {
            call.keys().move(call.key(1), database, call.key(1));
            call.keys().events().emit(KeyEvent.NEW, database, call.key(1));
            call.emit(KeyEvent.MOVE_FROM);
            call.keys().events().emit(KeyEvent.MOVE_TO, database, call.key(1));
        }
        call.reply.flag(moves);
    }

    private static void copy(Call call) {
        int database = call.keys().selected();
        boolean replaces = false;
        for (int i = 3; i < call.count(); i++) {
            switch (call.word(i)) {
                case "replace" -> replaces = true;
                case "db" -> database = ServerCommands.database(call, ++i);
                default -> throw RedisException.syntax();
            }
        }
        boolean copies = mayTransfer(call, database, call.key(2), replaces);
        if (copies) {
            call.keys().copy(call.key(1), database, call.key(2));
            call.keys().events().emit(KeyEvent.NEW, database, call.key(2));
            call.keys().events().emit(KeyEvent.COPY_TO, database, call.key(2));
        }
        call.reply.flag(copies);
    }

    private static boolean mayTransfer(Call call, int database, Bytes target, boolean replaces) {
        Keys keys = call.keys();
        int selected = keys.selected();
        if (database == selected && target.equals(call.key(1))) {
            throw RedisException.error("source and destination objects are the same");
        }
        if (keys.type(call.key(1)) == null) {
            return false;
        }
        keys.select(database);
        try {
            return keys.type(target) == null || replaces;
        } finally {
            keys.select(selected);
        }
    }
}
