package dev.braidmq.redis.collection;

import static dev.braidmq.redis.connection.Flag.ADDS;
import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.Flag.WRITE;
import static dev.braidmq.redis.connection.KeyPositions.ALL;
import static dev.braidmq.redis.connection.KeyPositions.ONE_THEN_COUNTED;

import dev.braidmq.engine.keyspace.Sets;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Scored;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.KeyPositions;
import dev.braidmq.redis.wire.RedisException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.DoubleBinaryOperator;

/** The commands that combine several sets or sorted sets. */
public final class SetOperationCommands {
    private static final KeyPositions COUNTED = KeyPositions.counted(1);

    private SetOperationCommands() {}

    public static void addTo(CommandTable table) {
        add(table, "union", SetOperation.UNION, KeyEvent.SUNIONSTORE, KeyEvent.ZUNIONSTORE);
        add(table, "inter", SetOperation.INTERSECTION, KeyEvent.SINTERSTORE, KeyEvent.ZINTERSTORE);
        add(table, "diff", SetOperation.DIFFERENCE, KeyEvent.SDIFFSTORE, KeyEvent.ZDIFFSTORE);
        table.add("sintercard", -3, COUNTED, SetOperationCommands::countPlain, READ);
        table.add("zintercard", -3, COUNTED, SetOperationCommands::countScored, READ);
    }

    private static void add(
            CommandTable table, String name, SetOperation how, KeyEvent plainStored, KeyEvent scoredStored) {
        table.add("s" + name, -2, ALL, call -> SetCommands.write(call.reply, plain(call, how, 1, call.count())), READ);
        table.add("s" + name + "store", -3, ALL, call -> storePlain(call, how, plainStored), WRITE, ADDS);
        table.add("z" + name, -3, COUNTED, call -> scored(call, how, 1, scoredStored), READ);
        table.add("z" + name + "store", -4, ONE_THEN_COUNTED, call -> scored(call, how, 2, scoredStored), WRITE, ADDS);
    }

    private static Set<Bytes> plain(Call call, SetOperation how, int first, int end) {
        List<SetOperation.Source> sources = new ArrayList<>();
        for (Bytes key : call.keysFrom(first, end)) {
            call.exists(key, KeyType.SET);
            sources.add(new SetOperation.Source(call.keys(), key, true, 1));
        }
        return how.of(sources, SetOperation::sum).keySet();
    }

    private static void storePlain(Call call, SetOperation how, KeyEvent stored) {
        Set<Bytes> members = plain(call, how, 2, call.count());
        Sets sets = call.keys().sets();
        Bytes key = call.key(1);
        call.keys().events().emitStore(stored, key, () -> {
            call.keys().clearFor(key, members);
            members.forEach(member -> sets.add(key, member));
        });
        call.reply.integer(members.size());
    }

    private static void countPlain(Call call) {
        long count = call.atLeast(1, 1, "numkeys should be greater than 0");
        if (count > call.count() - 2) {
            throw RedisException.error("Number of keys can't be greater than number of args");
        }
        long limit = limit(call, 2 + (int) count);
        call.reply.integer(Math.min(
                limit,
                plain(call, SetOperation.INTERSECTION, 2, 2 + (int) count).size()));
    }

    private static void countScored(Call call) {
        List<SetOperation.Source> sources = sources(call, 1);
        long limit = limit(call, 2 + sources.size());
        call.reply.integer(Math.min(
                limit, SetOperation.INTERSECTION.of(sources, SetOperation::sum).size()));
    }

    private static long limit(Call call, int first) {
        long limit = 0;
        for (int i = first; i < call.count(); i += 2) {
            if (!call.is(i, "limit")) {
                throw RedisException.syntax();
            }
            limit = call.atLeast(i + 1, 0, "LIMIT can't be negative");
        }
        return limit == 0 ? Long.MAX_VALUE : limit;
    }

    private static void scored(Call call, SetOperation how, int countAt, KeyEvent stored) {
        List<SetOperation.Source> sources = sources(call, countAt);
        boolean stores = call.command.is(WRITE);
        boolean merges = how != SetOperation.DIFFERENCE;
        DoubleBinaryOperator merge = SetOperation::sum;
        boolean withScores = false;
        for (int i = countAt + 1 + sources.size(); i < call.count(); i++) {
            if (merges && call.is(i, "weights") && i + sources.size() < call.count()) {
                for (int at = 0; at < sources.size(); at++) {
                    SetOperation.Source source = sources.get(at);
                    double weight = call.decimal(++i, "weight value is not a float");
                    sources.set(at, new SetOperation.Source(source.keys(), source.key(), source.isPlain(), weight));
                }
            } else if (merges && call.is(i, "aggregate")) {
                merge = aggregate(call.word(++i));
            } else if (!stores && call.is(i, "withscores")) {
                withScores = true;
            } else {
                throw RedisException.syntax();
            }
        }
        List<Scored> members = how.of(sources, merge).entrySet().stream()
                .map(entry -> new Scored(entry.getKey(), entry.getValue()))
                .sorted(SortedSetCommands::compare)
                .toList();
        if (stores) {
            SortedSetCommands.store(call, members, stored);
        } else {
            SortedSetCommands.write(call.reply, members, withScores);
        }
    }

    private static DoubleBinaryOperator aggregate(String name) {
        return switch (name) {
            case "sum" -> SetOperation::sum;
            case "min" -> (left, right) -> right < left ? right : left;
            case "max" -> (left, right) -> right > left ? right : left;
            default -> throw RedisException.syntax();
        };
    }

    private static List<SetOperation.Source> sources(Call call, int countAt) {
        long count = call.integer(countAt);
        if (count < 1) {
            throw RedisException.error("at least 1 input key is needed for '" + call.command.name + "' command");
        }
        if (count >= call.count() - countAt) {
            throw RedisException.syntax();
        }
        List<SetOperation.Source> sources = new ArrayList<>();
        for (Bytes key : call.keysFrom(countAt + 1, countAt + 1 + (int) count)) {
            boolean isPlain = call.keys().type(key) == KeyType.SET;
            call.exists(key, isPlain ? KeyType.SET : KeyType.ZSET);
            sources.add(new SetOperation.Source(call.keys(), key, isPlain, 1));
        }
        return sources;
    }
}
