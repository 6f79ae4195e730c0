package dev.braidmq.redis.collection;

import static dev.braidmq.redis.connection.Flag.ADDS;
import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.Flag.WRITE;
import static dev.braidmq.redis.connection.KeyPositions.ONE;

import dev.braidmq.engine.keyspace.Hashes;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.wire.Numbers;
import dev.braidmq.redis.wire.RedisException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hashes. */
public final class HashCommands {
    private HashCommands() {}

    public static void addTo(CommandTable table) {
        table.add("hset", -4, ONE, call -> call.reply.integer(setAll(call)), WRITE, ADDS);
        table.add("hmset", -4, ONE, HashCommands::setAndSayOk, WRITE, ADDS);
        table.add("hsetnx", 4, ONE, HashCommands::setIfAbsent, WRITE, ADDS);
        table.add("hincrby", 4, ONE, HashCommands::increment, WRITE, ADDS);
        table.add("hincrbyfloat", 4, ONE, HashCommands::incrementFloat, WRITE, ADDS);
        table.add("hdel", -3, ONE, call -> SetCommands.removeAll(call, hashes(call), KeyEvent.HDEL), WRITE);
        table.add("hget", 3, ONE, call -> call.reply.bulkOrNil(value(call, 2)), READ);
        table.add("hmget", -3, ONE, HashCommands::getMany, READ);
        table.add("hgetall", 2, ONE, HashCommands::getAll, READ);
        table.add("hkeys", 2, ONE, HashCommands::fields, READ);
        table.add("hvals", 2, ONE, call -> call.reply.bulks(hashes(call).values(call.key(1))), READ);
        table.add("hlen", 2, ONE, call -> call.reply.integer(hashes(call).size(call.key(1))), READ);
        table.add("hexists", 3, ONE, call -> call.reply.flag(hashes(call).contains(call.key(1), call.key(2))), READ);
        table.add("hstrlen", 3, ONE, call -> call.reply.integer(hashes(call).length(call.key(1), call.key(2))), READ);
    }

    private static Hashes hashes(Call call) {
        return call.keys().hashes();
    }

    private static byte @Nullable [] value(Call call, int fieldAt) {
        return hashes(call).get(call.key(1), call.key(fieldAt));
    }

    private static int setAll(Call call) {
        if (call.count() % 2 != 0) {
            throw call.wrongArity();
        }
        List<Bytes> fields = call.members(2, 2);
        List<byte[]> values = new ArrayList<>(fields.size());
        for (int i = 3; i < call.count(); i += 2) {
            values.add(call.bytes(i));
        }
        Bytes key = call.key(1);
        int added = hashes(call).setAll(key, fields, values);
        call.emit(KeyEvent.HSET, key);
        return added;
    }

    private static void setAndSayOk(Call call) {
        setAll(call);
        call.reply.ok();
    }

    private static void setIfAbsent(Call call) {
        call.reply.flag(!hashes(call).contains(call.key(1), call.key(2)) && setAll(call) > 0);
    }

    private static void increment(Call call) {
        long step = call.integer(3);
        byte[] old = value(call, 2);
        long sum = Numbers.sum(old == null ? 0 : Numbers.parseLong(old, "hash value is not an integer"), step);
        hashes(call).set(call.key(1), call.key(2), Numbers.format(sum));
        call.emit(KeyEvent.HINCRBY);
        call.reply.integer(sum);
    }

    private static void incrementFloat(Call call) {
        BigDecimal step = Numbers.parseDecimal(call.bytes(3), Numbers.NOT_A_FLOAT);
        if (step == null) {
            throw RedisException.error("value is NaN or Infinity");
        }
        byte[] old = value(call, 2);
        byte[] sum = Numbers.sum(
                old == null ? BigDecimal.ZERO : Numbers.parseDecimal(old, "hash value is not a float"), step);
        call.reply.bulk(sum);
        hashes(call).set(call.key(1), call.key(2), sum);
        call.emit(KeyEvent.HINCRBYFLOAT);
    }

    private static void getMany(Call call) {
        call.reply.array(call.count() - 2);
        for (int i = 2; i < call.count(); i++) {
            call.reply.bulkOrNil(value(call, i));
        }
    }

    private static void getAll(Call call) {
        List<byte[]> values = hashes(call).values(call.key(1));
        List<Bytes> fields = hashes(call).names(call.key(1));
        call.reply.map(fields.size());
        for (int i = 0; i < fields.size(); i++) {
            call.reply.bulk(fields.get(i).array());
            call.reply.bulk(values.get(i));
        }
    }

    private static void fields(Call call) {
        call.reply.bulks(
                hashes(call).names(call.key(1)).stream().map(Bytes::array).toList());
    }
}
