package dev.braidmq.redis.collection;

import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.Flag.WRITE;
import static dev.braidmq.redis.connection.KeyPositions.ONE;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Scored;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.DiskRules;
import dev.braidmq.redis.connection.Errors;
import dev.braidmq.redis.key.IndexRange;
import dev.braidmq.redis.wire.Numbers;
import dev.braidmq.redis.wire.RedisException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** SORT, without the options that look into other keys. */
public final class SortCommands {
    private SortCommands() {}

    public static void addTo(CommandTable table) {
        table.add("sort", -2, ONE, call -> sort(call, true), WRITE);
        table.add("sort_ro", -2, ONE, call -> sort(call, false), READ);
    }

    private static void sort(Call call, boolean mayStore) {
        boolean descending = false;
        boolean numeric = true;
        long offset = 0;
        long count = -1;
        Bytes target = null;
        for (int i = 2; i < call.count(); i++) {
            if (call.is(i, "asc") || call.is(i, "desc")) {
                descending = call.is(i, "desc");
            } else if (call.is(i, "alpha")) {
                numeric = false;
            } else if (call.is(i, "limit") && i + 2 < call.count()) {
                offset = Math.max(0, call.integer(++i));
                count = call.integer(++i);
            } else if (call.is(i, "store") && mayStore) {
                target = call.key(++i);
            } else if (call.is(i, "by") || call.is(i, "get")) {
                throw Errors.unforeseen("the BY and GET options of SORT are not supported; use a script");
            } else {
                throw RedisException.syntax();
            }
        }
        List<Scored> items = new ArrayList<>();
        for (Bytes item : itemsOf(call.keys(), call.key(1))) {
            items.add(new Scored(item, numeric ? weigh(item) : 0));
        }
        items.sort(descending ? Collections.reverseOrder(SortedSetCommands::compare) : SortedSetCommands::compare);
        IndexRange page = new IndexRange(0, items.size()).page(offset, count, false);
        List<Bytes> sorted = items.subList((int) page.from(), (int) page.to()).stream()
                .map(Scored::member)
                .toList();
        if (target == null) {
            call.reply.bulks(sorted.stream().map(Bytes::array).toList());
        } else {
            store(call, target, sorted);
        }
    }

    private static List<Bytes> itemsOf(Keys keys, Bytes key) {
        KeyType type = keys.type(key);
        if (type == KeyType.SET || type == KeyType.ZSET) {
            return (type == KeyType.SET ? keys.sets() : keys.sortedSets()).names(key);
        }
        return keys.lists().range(key, 0, Long.MAX_VALUE).stream()
                .map(Bytes::of)
                .toList();
    }

    private static double weigh(Bytes item) {
        double weight = Numbers.parseLooseDouble(item.array());
        if (Double.isNaN(weight)) {
            throw RedisException.error("One or more scores can't be converted into double");
        }
        return weight;
    }

    private static void store(Call call, Bytes target, List<Bytes> items) {
        DiskRules.requireRoom(call.client, DiskRules.sizeOf(call.arguments), true);
        call.keys().events().emitStore(KeyEvent.SORTSTORE, target, () -> {
            call.keys().clearFor(target, items);
            items.forEach(item -> call.keys().lists().push(target, Side.RIGHT, item.array()));
        });
        call.reply.integer(items.size());
    }
}
