package dev.braidmq.redis.key;

import static dev.braidmq.redis.connection.Flag.ADDS;
import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.Flag.WRITE;
import static dev.braidmq.redis.connection.KeyPositions.ALL;
import static dev.braidmq.redis.connection.KeyPositions.ONE;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.StringDraft;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.DiskRules;
import dev.braidmq.redis.connection.KeyPositions;
import dev.braidmq.redis.wire.Numbers;
import dev.braidmq.redis.wire.RedisException;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Strings and counters. */
public final class StringCommands {
    /** A change of up to this size counts, on a full disk, as no larger than its request. */
    private static final int SMALL_CHANGE_BYTES = 4 << 10;

    private StringCommands() {}

    public static void addTo(CommandTable table) {
        table.add("get", 2, ONE, call -> call.reply.bulkOrNil(value(call)), READ);
        table.add("mget", -2, ALL, StringCommands::getMany, READ);
        table.add(
                "strlen",
                2,
                ONE,
                call -> call.reply.integer(call.keys().strings().length(call.key(1))),
                READ);
        table.add("getrange", 4, ONE, StringCommands::getRange, READ);
        table.add("substr", 4, ONE, StringCommands::getRange, READ);
        table.add("getdel", 2, ONE, StringCommands::getAndDelete, WRITE);
        table.add("getex", -2, ONE, StringCommands::getAndExpire, WRITE);
        table.add("getset", 3, ONE, StringCommands::getAndSet, WRITE, ADDS);
        table.add("set", -3, ONE, StringCommands::set, WRITE, ADDS);
        table.add("setex", 4, ONE, call -> setExpiring(call, Expiry.EX), WRITE, ADDS);
        table.add("psetex", 4, ONE, call -> setExpiring(call, Expiry.PX), WRITE, ADDS);
        table.add("setnx", 3, ONE, call -> setMany(call, false), WRITE, ADDS);
        table.add("mset", -3, KeyPositions.range(1, -1, 2), call -> setMany(call, true), WRITE, ADDS);
        table.add("msetnx", -3, KeyPositions.range(1, -1, 2), call -> setMany(call, false), WRITE, ADDS);
        table.add("append", 3, ONE, StringCommands::append, WRITE, ADDS);
        table.add("setrange", 4, ONE, StringCommands::setRange, WRITE, ADDS);
        table.add("incr", 2, ONE, call -> increment(call, 1), WRITE, ADDS);
        table.add("decr", 2, ONE, call -> increment(call, -1), WRITE, ADDS);
        table.add("incrby", 3, ONE, call -> increment(call, call.integer(2)), WRITE, ADDS);
        table.add("decrby", 3, ONE, StringCommands::decrement, WRITE, ADDS);
        table.add("incrbyfloat", 3, ONE, StringCommands::incrementFloat, WRITE, ADDS);
    }

    /** Saves what a command has changed in its first key, which may be far more than its request holds. */
    static void save(Call call, StringDraft string) {
        requireDiskRoom(call, string.changedBytes());
        string.save();
    }

    static void requireDiskRoom(Call call, long sizeBytes) {
        if (sizeBytes > DiskRules.sizeOf(call.arguments) + SMALL_CHANGE_BYTES) {
            DiskRules.requireRoom(call.client, sizeBytes, false);
        }
    }

    private static byte @Nullable [] value(Call call) {
        return call.keys().strings().get(call.key(1));
    }

    private static void getMany(Call call) {
        Keys keys = call.keys();
        call.reply.array(call.count() - 1);
        for (Bytes key : call.keysFrom(1, call.count())) {
            call.reply.bulkOrNil(
                    keys.type(key) == KeyType.STRING ? keys.strings().get(key) : null);
        }
    }

    /** Unlike in a list, an end that lies before the beginning stands for the first byte. */
    private static void getRange(Call call) {
        long start = call.integer(2);
        long stop = call.integer(3);
        StringDraft string = call.keys().strings().draft(call.key(1));
        IndexRange span = start < 0 && stop < start
                ? IndexRange.EMPTY
                : IndexRange.of(start, Math.max(stop, -string.length()), string.length());
        call.reply.bulk(string.readSaved((int) span.from(), (int) span.to()));
    }

    private static void getAndDelete(Call call) {
        call.reply.bulkOrNil(value(call));
        KeyCommands.delete(call, call.key(1));
    }

    private static void getAndExpire(Call call) {
        Options options = new Options(call, 2, "persist");
        byte[] value = value(call);
        call.reply.bulkOrNil(value);
        if (value != null && options.expiry != null) {
            ExpiryCommands.expireAt(call, options.expiry.readPositive(call, options.expiryAt));
        } else if (value != null && options.noNewExpiry) {
            ExpiryCommands.persist(call);
        }
    }

    private static void getAndSet(Call call) {
        call.reply.bulkOrNil(value(call));
        call.keys().strings().set(call.key(1), call.bytes(2), false);
        call.emit(KeyEvent.SET);
    }

    private static void set(Call call) {
        Options options = new Options(call, 3, "keepttl");
        long expiresMillis = options.expiry == null ? 0 : options.expiry.readPositive(call, options.expiryAt);
        Keys keys = call.keys();
        Bytes key = call.key(1);
        boolean applies = !(options.ifAbsent || options.ifPresent) || options.ifAbsent == (keys.type(key) == null);
        if (options.returnsOld) {
            call.reply.bulkOrNil(value(call));
        } else if (applies) {
            call.reply.ok();
        } else {
            call.reply.nil();
        }
        if (applies) {
            keys.strings().set(key, call.bytes(2), options.noNewExpiry);
            call.emit(KeyEvent.SET);
            if (expiresMillis != 0) {
                expireWhatWasSet(call, expiresMillis);
            }
        }
    }

    private static void setExpiring(Call call, Expiry form) {
        long expiresMillis = form.readPositive(call, 2);
        call.keys().strings().set(call.key(1), call.bytes(3), true);
        call.emit(KeyEvent.SET);
        expireWhatWasSet(call, expiresMillis);
        call.reply.ok();
    }

    private static void expireWhatWasSet(Call call, long millis) {
        call.keys().expireAt(call.key(1), millis);
        call.emit(KeyEvent.EXPIRE);
        if (millis <= call.keys().nowMillis()) {
            call.emit(KeyEvent.EXPIRED);
        }
    }

    private static void setMany(Call call, boolean replaces) {
        if (call.count() % 2 == 0) {
            throw call.wrongArity();
        }
        Keys keys = call.keys();
        boolean applies = true;
        for (int i = 1; i < call.count(); i += 2) {
            keys.requireMayMake(call.key(i));
            applies &= replaces || keys.type(call.key(i)) == null;
        }
        for (int i = 1; applies && i < call.count(); i += 2) {
            Bytes key = call.key(i);
            keys.strings().set(key, call.bytes(i + 1), false);
            call.emit(KeyEvent.SET, key);
        }
        if (replaces) {
            call.reply.ok();
        } else {
            call.reply.flag(applies);
        }
    }

    private static void append(Call call) {
        overwrite(call, call.keys().strings().length(call.key(1)), call.bytes(2));
        call.emit(KeyEvent.APPEND);
    }

    private static void setRange(Call call) {
        long offset = call.integer(2);
        if (offset < 0) {
            throw RedisException.error("offset is out of range");
        }
        int length = call.keys().strings().length(call.key(1));
        if (call.bytes(3).length == 0) {
            call.reply.integer(length);
        } else {
            overwrite(call, offset, call.bytes(3));
            call.emit(KeyEvent.SETRANGE);
        }
    }

    private static void overwrite(Call call, long offset, byte[] part) {
        if (offset > call.client.server.options.maxArgumentBytes() - part.length) {
            throw RedisException.error("string exceeds maximum allowed size (proto-max-bulk-len)");
        }
        StringDraft string = call.keys().strings().draft(call.key(1));
        string.write((int) offset, part);
        save(call, string);
        call.reply.integer(string.length());
    }

    private static void decrement(Call call) {
        if (call.integer(2) == Long.MIN_VALUE) {
            throw RedisException.error("decrement would overflow");
        }
        increment(call, -call.integer(2));
    }

    private static void increment(Call call, long step) {
        byte[] old = value(call);
        long sum = Numbers.sum(old == null ? 0 : Numbers.parseLong(old, Numbers.NOT_AN_INTEGER), step);
        call.keys().strings().set(call.key(1), Numbers.format(sum), true);
        call.emit(KeyEvent.INCRBY);
        call.reply.integer(sum);
    }

    private static void incrementFloat(Call call) {
        byte[] old = value(call);
        byte[] sum = Numbers.sum(
                old == null ? BigDecimal.ZERO : Numbers.parseDecimal(old, Numbers.NOT_A_FLOAT),
                Numbers.parseDecimal(call.bytes(2), Numbers.NOT_A_FLOAT));
        call.reply.bulk(sum);
        call.keys().strings().set(call.key(1), sum, true);
        call.emit(KeyEvent.INCRBYFLOAT);
    }

    /** The options of SET and GETEX. */
    private static final class Options {
        boolean ifAbsent;
        boolean ifPresent;
        boolean returnsOld;

        /** SET's KEEPTTL, or GETEX's PERSIST. */
        boolean noNewExpiry;

        @Nullable
        Expiry expiry;

        int expiryAt;

        Options(Call call, int first, String noNewExpiryWord) {
            boolean sets = call.command.is(ADDS);
            for (int i = first; i < call.count(); i++) {
                if (sets && call.is(i, "nx") && !ifPresent) {
                    ifAbsent = true;
                } else if (sets && call.is(i, "xx") && !ifAbsent) {
                    ifPresent = true;
                } else if (sets && call.is(i, "get")) {
                    returnsOld = true;
                } else if (call.is(i, noNewExpiryWord) && expiry == null) {
                    noNewExpiry = true;
                } else {
                    Expiry named = Expiry.named(call, i);
                    if (named == null || noNewExpiry || (expiry != null && expiry != named) || ++i == call.count()) {
                        throw RedisException.syntax();
                    }
                    expiry = named;
                    expiryAt = i;
                }
            }
        }
    }
}
