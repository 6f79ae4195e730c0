package dev.braidmq.redis.collection;

import static dev.braidmq.redis.connection.Flag.ADDS;
import static dev.braidmq.redis.connection.Flag.BLOCKING;
import static dev.braidmq.redis.connection.Flag.ENQUEUES;
import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.Flag.WRITE;
import static dev.braidmq.redis.connection.KeyPositions.ALL_BUT_LAST;
import static dev.braidmq.redis.connection.KeyPositions.ONE;
import static dev.braidmq.redis.connection.KeyPositions.TWO;

import dev.braidmq.engine.keyspace.Lists;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.redis.connection.BlockedCommand;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.Errors;
import dev.braidmq.redis.connection.KeyPositions;
import dev.braidmq.redis.key.IndexRange;
import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.Reply;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Lists. A move adds nothing, so it goes on with a full disk as a pop does. */
public final class ListCommands {
    private ListCommands() {}

    public static void addTo(CommandTable table) {
        table.add("lpush", -3, ONE, call -> push(call, Side.LEFT), WRITE, ADDS, ENQUEUES);
        table.add("rpush", -3, ONE, call -> push(call, Side.RIGHT), WRITE, ADDS, ENQUEUES);
        table.add("lpushx", -3, ONE, call -> pushIfThere(call, Side.LEFT), WRITE, ADDS, ENQUEUES);
        table.add("rpushx", -3, ONE, call -> pushIfThere(call, Side.RIGHT), WRITE, ADDS, ENQUEUES);
        table.add("lpop", -2, ONE, call -> pop(call, Side.LEFT), WRITE);
        table.add("rpop", -2, ONE, call -> pop(call, Side.RIGHT), WRITE);
        table.add("blpop", -3, ALL_BUT_LAST, call -> popOrWait(call, Side.LEFT), WRITE, BLOCKING);
        table.add("brpop", -3, ALL_BUT_LAST, call -> popOrWait(call, Side.RIGHT), WRITE, BLOCKING);
        table.add("lmpop", -4, KeyPositions.counted(1), ListCommands::popMany, WRITE);
        table.add("blmpop", -5, KeyPositions.counted(2), ListCommands::popMany, WRITE, BLOCKING);
        table.add("rpoplpush", 3, TWO, call -> move(call, Side.RIGHT, Side.LEFT), WRITE);
        table.add("brpoplpush", 4, TWO, call -> move(call, Side.RIGHT, Side.LEFT), WRITE, BLOCKING);
        table.add("lmove", 5, TWO, call -> move(call, side(call, 3), side(call, 4)), WRITE);
        table.add("blmove", 6, TWO, call -> move(call, side(call, 3), side(call, 4)), WRITE, BLOCKING);
        table.add("llen", 2, ONE, call -> call.reply.integer(size(call)), READ);
        table.add("lrange", 4, ONE, ListCommands::range, READ);
        table.add("lindex", 3, ONE, ListCommands::get, READ);
        table.add("lpos", -3, ONE, ListCommands::find, READ);
        table.add("lset", 4, ONE, ListCommands::set, WRITE, ADDS);
        table.add("linsert", 5, ONE, ListCommands::insert, WRITE, ADDS, ENQUEUES);
        table.add("lrem", 4, ONE, ListCommands::remove, WRITE);
        table.add("ltrim", 4, ONE, ListCommands::trim, WRITE);
    }

    private static void push(Call call, Side side) {
        Lists lists = call.keys().lists();
        Bytes key = call.key(1);
        long size = 0;
        for (int i = 2; i < call.count(); i++) {
            size = lists.push(key, side, call.bytes(i));
        }
        call.emit(KeyEvent.pushAt(side), key);
        call.client.session().traffic().count(Traffic.Event.PUBLISHED, call.count() - 2);
        call.reply.integer(size);
    }

    private static void pushIfThere(Call call, Side side) {
        if (size(call) > 0) {
            push(call, side);
        } else {
            call.reply.integer(0);
        }
    }

    private static void pop(Call call, Side side) {
        Reply reply = call.reply;
        if (call.count() == 2) {
            if (!take(call, call.key(1), side, 1, items -> reply.bulk(items.get(0)))) {
                reply.nil();
            }
        } else if (call.count() > 3) {
            throw call.wrongArity();
        } else if (!take(call, call.key(1), side, call.notNegative(2), reply::bulks)) {
            reply.nilArray();
        }
    }

    private static void popOrWait(Call call, Side side) {
        long timeoutMillis = BlockedCommand.timeoutMillis(call, call.count() - 1);
        BlockedCommand.takeOrWait(
                call,
                call.keysFrom(1, call.count() - 1),
                KeyType.LIST,
                timeoutMillis,
                key -> take(call, key, side, 1, items -> call.reply.bulks(List.of(key.array(), items.get(0)))));
    }

    private static void popMany(Call call) {
        MultiPop pop = MultiPop.read(call, "left", "right");
        BlockedCommand.takeOrWait(
                call,
                pop.keys(),
                KeyType.LIST,
                pop.timeoutMillis(),
                key -> take(call, key, pop.side(), pop.count(), items -> {
                    call.reply.array(2);
                    call.reply.bulk(key.array());
                    call.reply.bulks(items);
                }));
    }

    /** Has items written and then removes them. Returns false if there is no list. */
    private static boolean take(Call call, Bytes key, Side side, long count, Consumer<List<byte[]>> writer) {
        boolean exists = call.keys().lists().pop(key, side, count, items -> {
            writer.accept(items);
            call.client.session().traffic().count(Traffic.Event.DELIVERED, items.size());
            call.client.session().traffic().count(Traffic.Event.ACKNOWLEDGED, items.size());
        });
        if (exists && count > 0) {
            call.emitRemoval(KeyEvent.popAt(side), key);
        }
        return exists;
    }

    private static void move(Call call, Side from, Side to) {
        boolean blocks = call.command.is(BLOCKING);
        long timeoutMillis = blocks ? BlockedCommand.timeoutMillis(call, call.count() - 1) : BlockedCommand.NO_WAIT;
        Predicate<Bytes> take = key -> moveOne(call, key, from, to);
        if (take.test(call.key(1))) {
            return;
        }
        if (blocks && !call.nested) {
            BlockedCommand.await(call, List.of(call.key(1)), KeyType.LIST, timeoutMillis, take);
        } else {
            call.reply.nil();
        }
    }

    /** Returns false if there is no list. */
    private static boolean moveOne(Call call, Bytes key, Side from, Side to) {
        Bytes target = call.key(2);
        boolean moved = call.keys().lists().move(key, from, target, to, item -> {
            call.reply.bulk(item);
            call.client.session().traffic().count(Traffic.Event.DELIVERED, 1);
        });
        if (moved) {
            call.emit(KeyEvent.pushAt(to), target);
            call.emitRemoval(KeyEvent.popAt(from), key);
        }
        return moved;
    }

    private static void range(Call call) {
        IndexRange span = IndexRange.of(call.integer(2), call.integer(3), size(call));
        call.reply.bulks(call.keys().lists().range(call.key(1), span.from(), span.to()));
    }

    private static void get(Call call) {
        long size = size(call);
        long index = size == 0 ? -1 : index(call, size);
        call.reply.bulkOrNil(
                index < 0 || index >= size
                        ? null
                        : call.keys()
                                .lists()
                                .range(call.key(1), index, index + 1)
                                .get(0));
    }

    private static void find(Call call) {
        long rank = 1;
        long count = -1;
        long maxLooks = 0;
        for (int i = 3; i < call.count(); i += 2) {
            switch (call.word(i)) {
                case "rank" -> rank = call.between(i + 1, -Long.MAX_VALUE, Long.MAX_VALUE);
                case "count" -> count = call.atLeast(i + 1, 0, "COUNT can't be negative");
                case "maxlen" -> maxLooks = call.atLeast(i + 1, 0, "MAXLEN can't be negative");
                default -> throw RedisException.syntax();
            }
            if (rank == 0) {
                throw RedisException.error("RANK can't be zero: use 1 to start from the first match, 2 from the second"
                        + " ... or use negative to start from the end of the list");
            }
        }
        List<Long> found = call.keys()
                .lists()
                .search(
                        call.key(1),
                        call.bytes(2),
                        rank > 0 ? Side.LEFT : Side.RIGHT,
                        Math.abs(rank) - 1,
                        count < 0 ? 1 : allIfZero(count),
                        allIfZero(maxLooks));
        if (count >= 0) {
            call.reply.array(found.size());
        } else if (found.isEmpty()) {
            call.reply.nil();
        }
        found.forEach(call.reply::integer);
    }

    private static void set(Call call) {
        long size = size(call);
        if (size == 0) {
            throw Errors.noSuchKey();
        }
        if (!call.keys().lists().set(call.key(1), index(call, size), call.bytes(3))) {
            throw RedisException.error("index out of range");
        }
        call.emit(KeyEvent.LSET);
        call.reply.ok();
    }

    private static void insert(Call call) {
        if (!call.is(2, "before") && !call.is(2, "after")) {
            throw RedisException.syntax();
        }
        Lists lists = call.keys().lists();
        List<Long> pivot = lists.search(call.key(1), call.bytes(3), Side.LEFT, 0, 1, Long.MAX_VALUE);
        if (pivot.isEmpty()) {
            call.reply.integer(size(call) == 0 ? 0 : -1);
        } else {
            call.reply.integer(lists.insert(call.key(1), pivot.get(0) + (call.is(2, "after") ? 1 : 0), call.bytes(4)));
            call.emit(KeyEvent.LINSERT);
        }
    }

    private static void remove(Call call) {
        long count = Math.max(call.integer(2), -Long.MAX_VALUE);
        Side side = count < 0 ? Side.RIGHT : Side.LEFT;
        Bytes key = call.key(1);
        long removed = call.keys().lists().remove(key, call.bytes(3), side, allIfZero(Math.abs(count)));
        if (removed > 0) {
            call.emitRemoval(KeyEvent.LREM, key);
        }
        call.reply.integer(removed);
    }

    private static void trim(Call call) {
        long first = call.integer(2);
        long last = call.integer(3);
        long size = size(call);
        IndexRange kept = IndexRange.of(first, last, size);
        call.keys().lists().trim(call.key(1), kept.from(), kept.to());
        call.keys().countDropped(DropReason.LENGTH_LIMIT, size - size(call));
        if (size > 0) {
            call.emitRemoval(KeyEvent.LTRIM, call.key(1));
        }
        call.reply.ok();
    }

    private static long size(Call call) {
        return call.keys().lists().size(call.key(1));
    }

    private static long index(Call call, long size) {
        long index = call.integer(2);
        return index < 0 ? size + index : index;
    }

    private static long allIfZero(long count) {
        return count == 0 ? Long.MAX_VALUE : count;
    }

    private static Side side(Call call, int index) {
        if (!call.is(index, "left") && !call.is(index, "right")) {
            throw RedisException.syntax();
        }
        return call.is(index, "left") ? Side.LEFT : Side.RIGHT;
    }
}
