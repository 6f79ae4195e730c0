package dev.braidmq.redis.collection;

import static dev.braidmq.redis.connection.Flag.ADDS;
import static dev.braidmq.redis.connection.Flag.BLOCKING;
import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.Flag.WRITE;
import static dev.braidmq.redis.connection.KeyPositions.ALL_BUT_LAST;
import static dev.braidmq.redis.connection.KeyPositions.ONE;

import dev.braidmq.engine.keyspace.SortedSets;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Scored;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.redis.connection.BlockedCommand;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.KeyPositions;
import dev.braidmq.redis.key.IndexRange;
import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.Reply;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** Sorted sets, a member at a time, and their pops. */
public final class SortedSetCommands {
    private SortedSetCommands() {}

    public static void addTo(CommandTable table) {
        table.add("zadd", -4, ONE, call -> new Zadd(call, false).run(), WRITE, ADDS);
        table.add("zincrby", 4, ONE, call -> new Zadd(call, true).run(), WRITE, ADDS);
        table.add("zrem", -3, ONE, call -> SetCommands.removeAll(call, sets(call), KeyEvent.ZREM), WRITE);
        table.add("zcard", 2, ONE, call -> call.reply.integer(sets(call).size(call.key(1))), READ);
        table.add("zscore", 3, ONE, call -> writeScore(call, call.key(2)), READ);
        table.add("zmscore", -3, ONE, SortedSetCommands::scores, READ);
        table.add("zrank", 3, ONE, call -> rank(call, false), READ);
        table.add("zrevrank", 3, ONE, call -> rank(call, true), READ);
        table.add("zpopmin", -2, ONE, call -> pop(call, Side.LEFT), WRITE);
        table.add("zpopmax", -2, ONE, call -> pop(call, Side.RIGHT), WRITE);
        table.add("bzpopmin", -3, ALL_BUT_LAST, call -> popOrWait(call, Side.LEFT), WRITE, BLOCKING);
        table.add("bzpopmax", -3, ALL_BUT_LAST, call -> popOrWait(call, Side.RIGHT), WRITE, BLOCKING);
        table.add("zmpop", -4, KeyPositions.counted(1), SortedSetCommands::popMany, WRITE);
        table.add("bzmpop", -5, KeyPositions.counted(2), SortedSetCommands::popMany, WRITE, BLOCKING);
    }

    /** Orders members as a sorted set does, to which the two zeros are equal. */
    static int compare(Scored left, Scored right) {
        return left.score() == right.score()
                ? left.member().compareTo(right.member())
                : Double.compare(left.score(), right.score());
    }

    /** Returns the score of a member that the command's key is known to have. */
    static double scoreOf(Call call, Bytes member) {
        return Objects.requireNonNull(sets(call).find(call.key(1), member)).score();
    }

    /** Returns the members at some ranks. */
    static List<Scored> read(Call call, Bytes key, IndexRange ranks, boolean highestFirst) {
        List<Scored> members = new ArrayList<>(sets(call).range(key, (int) ranks.from(), (int) ranks.to()));
        if (highestFirst) {
            Collections.reverse(members);
        }
        return members;
    }

    static void write(Reply reply, List<Scored> members, boolean withScores) {
        reply.pairs(members.size(), withScores);
        for (Scored scored : members) {
            reply.pair(withScores);
            reply.bulk(scored.member().array());
            if (withScores) {
                reply.decimal(scored.score());
            }
        }
    }

    /** Puts members in place of whatever the command's first key holds, and replies with their number. */
    static void store(Call call, List<Scored> members, KeyEvent event) {
        SortedSets sets = sets(call);
        Bytes key = call.key(1);
        call.keys().events().emitStore(event, key, () -> {
            call.keys().clearFor(key, members.stream().map(Scored::member).toList());
            members.forEach(scored -> sets.put(key, scored.member(), scored.score()));
        });
        call.reply.integer(members.size());
    }

    private static SortedSets sets(Call call) {
        return call.keys().sortedSets();
    }

    private static void writeScore(Call call, Bytes member) {
        Scored scored = sets(call).find(call.key(1), member);
        if (scored == null) {
            call.reply.nil();
        } else {
            call.reply.decimal(scored.score());
        }
    }

    private static void scores(Call call) {
        call.reply.array(call.count() - 2);
        call.keysFrom(2, call.count()).forEach(member -> writeScore(call, member));
    }

    private static void rank(Call call, boolean fromHighest) {
        int rank = sets(call).rank(call.key(1), call.key(2));
        if (rank < 0) {
            call.reply.nil();
        } else {
            call.reply.integer(fromHighest ? sets(call).size(call.key(1)) - 1L - rank : rank);
        }
    }

    private static void pop(Call call, Side side) {
        if (call.count() > 3) {
            throw RedisException.syntax();
        }
        boolean counted = call.count() == 3;
        boolean took = take(call, call.key(1), side, counted ? call.notNegative(2) : 1, members -> {
            if (counted) {
                write(call.reply, members, true);
            } else {
                call.reply.array(2);
                writeFlat(call.reply, members.get(0));
            }
        });
        if (!took) {
            call.reply.array(0);
        }
    }

    private static void popOrWait(Call call, Side side) {
        long timeoutMillis = BlockedCommand.timeoutMillis(call, call.count() - 1);
        BlockedCommand.takeOrWait(
                call,
                call.keysFrom(1, call.count() - 1),
                KeyType.ZSET,
                timeoutMillis,
                key -> take(call, key, side, 1, members -> {
                    call.reply.array(3);
                    call.reply.bulk(key.array());
                    writeFlat(call.reply, members.get(0));
                }));
    }

    private static void popMany(Call call) {
        MultiPop pop = MultiPop.read(call, "min", "max");
        BlockedCommand.takeOrWait(
                call,
                pop.keys(),
                KeyType.ZSET,
                pop.timeoutMillis(),
                key -> take(call, key, pop.side(), pop.count(), members -> {
                    call.reply.array(2);
                    call.reply.bulk(key.array());
                    call.reply.array(members.size());
                    for (Scored scored : members) {
                        call.reply.array(2);
                        writeFlat(call.reply, scored);
                    }
                }));
    }

    /** Has members written and then removes them. Returns false if there are none. */
    private static boolean take(Call call, Bytes key, Side side, long count, Consumer<List<Scored>> writer) {
        SortedSets sets = sets(call);
        boolean highest = side == Side.RIGHT;
        List<Scored> members = read(call, key, new IndexRange(0, sets.size(key)).page(0, count, highest), highest);
        if (members.isEmpty()) {
            return false;
        }
        writer.accept(members);
        sets.takeAll(key, members.stream().map(Scored::member).toList());
        members.forEach(one -> call.keys().disk().popped(one.member().length()));
        call.emitRemoval(highest ? KeyEvent.ZPOPMAX : KeyEvent.ZPOPMIN, key);
        return true;
    }

    private static void writeFlat(Reply reply, Scored scored) {
        reply.bulk(scored.member().array());
        reply.decimal(scored.score());
    }
}
