package dev.braidmq.redis.collection;

import static dev.braidmq.redis.connection.Flag.ADDS;
import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.Flag.WRITE;
import static dev.braidmq.redis.connection.KeyPositions.ONE;
import static dev.braidmq.redis.connection.KeyPositions.TWO;

import dev.braidmq.engine.keyspace.SortedSets;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Scored;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.key.IndexRange;
import dev.braidmq.redis.wire.RedisException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reading, counting, storing and removing ranges of sorted sets. */
public final class SortedRangeCommands {
    private SortedRangeCommands() {}

    public static void addTo(CommandTable table) {
        table.add("zrange", -4, ONE, call -> range(call, null, false), READ);
        table.add("zrangestore", -5, TWO, call -> range(call, null, false), WRITE, ADDS);
        table.add("zrevrange", -4, ONE, call -> range(call, RangeType.RANK, true), READ);
        table.add("zrangebyscore", -4, ONE, call -> range(call, RangeType.SCORE, false), READ);
        table.add("zrevrangebyscore", -4, ONE, call -> range(call, RangeType.SCORE, true), READ);
        table.add("zrangebylex", -4, ONE, call -> range(call, RangeType.LEX, false), READ);
        table.add("zrevrangebylex", -4, ONE, call -> range(call, RangeType.LEX, true), READ);
        table.add("zcount", 4, ONE, call -> count(call, RangeType.SCORE), READ);
        table.add("zlexcount", 4, ONE, call -> count(call, RangeType.LEX), READ);
        table.add("zremrangebyrank", 4, ONE, call -> remove(call, RangeType.RANK, KeyEvent.ZREMRANGEBYRANK), WRITE);
        table.add("zremrangebyscore", 4, ONE, call -> remove(call, RangeType.SCORE, KeyEvent.ZREMRANGEBYSCORE), WRITE);
        table.add("zremrangebylex", 4, ONE, call -> remove(call, RangeType.LEX, KeyEvent.ZREMRANGEBYLEX), WRITE);
    }

    /** A command whose name does not fix the ordering takes that and the direction as options. */
    private static void range(Call call, @Nullable RangeType fixed, boolean reversed) {
        boolean stores = call.command.is(WRITE);
        int keyAt = stores ? 2 : 1;
        RangeType rangeType = fixed == null ? RangeType.RANK : fixed;
        boolean highestFirst = reversed;
        boolean withScores = false;
        long offset = 0;
        long count = -1;
        for (int i = keyAt + 3; i < call.count(); i++) {
            if (call.is(i, "withscores") && !stores) {
                withScores = true;
            } else if (call.is(i, "limit") && i + 2 < call.count()) {
                offset = call.integer(++i);
                count = call.integer(++i);
            } else if (call.is(i, "rev") && fixed == null && !highestFirst) {
                highestFirst = true;
            } else if ((call.is(i, "byscore") || call.is(i, "bylex")) && fixed == null && rangeType == RangeType.RANK) {
                rangeType = call.is(i, "byscore") ? RangeType.SCORE : RangeType.LEX;
            } else {
                throw RedisException.syntax();
            }
        }
        if (count != -1 && rangeType == RangeType.RANK) {
            throw RedisException.error(
                    "syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
        }
        if (withScores && rangeType == RangeType.LEX) {
            throw RedisException.error("syntax error, WITHSCORES not supported in combination with BYLEX");
        }
        Bytes key = call.key(keyAt);
        IndexRange ranks = rangeType
                .find(call, key, keyAt + 1, highestFirst)
                .page(rangeType == RangeType.RANK ? 0 : offset, count, highestFirst);
        List<Scored> members = SortedSetCommands.read(call, key, ranks, highestFirst);
        if (stores) {
            SortedSetCommands.store(call, members, KeyEvent.ZRANGESTORE);
        } else {
            SortedSetCommands.write(call.reply, members, withScores);
        }
    }

    private static void count(Call call, RangeType rangeType) {
        call.reply.integer(rangeType.find(call, call.key(1), 2, false).length());
    }

    private static void remove(Call call, RangeType rangeType, KeyEvent event) {
        SortedSets sets = call.keys().sortedSets();
        Bytes key = call.key(1);
        IndexRange ranks = rangeType.find(call, key, 2, false);
        if (ranks.length() == sets.size(key)) {
            call.keys().remove(key);
        } else {
            SortedSetCommands.read(call, key, ranks, false).forEach(scored -> sets.remove(key, scored.member()));
        }
        if (ranks.length() > 0) {
            call.emitRemoval(event, key);
        }
        call.reply.integer(ranks.length());
    }
}
