package dev.braidmq.redis.collection;

import static dev.braidmq.redis.connection.Flag.BLOCKING;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.redis.connection.BlockedCommand;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.wire.RedisException;
import java.util.List;

/**
 * The arguments that LMPOP and ZMPOP share with their blocking forms.
 *
 * @param side the left one is a sorted set's lowest
 */
record MultiPop(List<Bytes> keys, Side side, long count, long timeoutMillis) {
    static MultiPop read(Call call, String leftWord, String rightWord) {
        boolean blocks = call.command.is(BLOCKING);
        int firstKey = blocks ? 3 : 2;
        long keyCount = call.atLeast(firstKey - 1, 1, "numkeys should be greater than 0");
        int sideAt = firstKey + (int) Math.min(keyCount, call.count());
        if (!call.is(sideAt, leftWord) && !call.is(sideAt, rightWord)) {
            throw RedisException.syntax();
        }
        boolean counted = call.is(sideAt + 1, "count");
        long count = counted ? call.atLeast(sideAt + 2, 1, "count should be greater than 0") : 1;
        if (call.count() > sideAt + (counted ? 3 : 1)) {
            throw RedisException.syntax();
        }
        return new MultiPop(
                call.keysFrom(firstKey, sideAt),
                call.is(sideAt, leftWord) ? Side.LEFT : Side.RIGHT,
                count,
                blocks ? BlockedCommand.timeoutMillis(call, 1) : BlockedCommand.NO_WAIT);
    }
}
