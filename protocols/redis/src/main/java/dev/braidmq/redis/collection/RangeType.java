package dev.braidmq.redis.collection;

import dev.braidmq.engine.keyspace.SortedSets;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.key.IndexRange;
import dev.braidmq.redis.wire.Numbers;
import dev.braidmq.redis.wire.RedisException;
import java.util.Arrays;
import java.util.function.IntSupplier;

/** The three ways of naming a range of a sorted set. */
enum RangeType {
    RANK,
    SCORE,
    LEX;

    /** Returns the ranks between two arguments. Those that are ranks themselves may count from the highest. */
    IndexRange find(Call call, Bytes key, int firstAt, boolean highestFirst) {
        SortedSets sets = call.keys().sortedSets();
        if (this == RANK) {
            long start = call.integer(firstAt);
            long stop = call.integer(firstAt + 1);
            int size = sets.size(key);
            IndexRange span = IndexRange.of(start, stop, size);
            return highestFirst ? new IndexRange(size - span.to(), size - span.from()) : span;
        }
        IntSupplier belowMin = upTo(sets, key, call.bytes(highestFirst ? firstAt + 1 : firstAt), false);
        IntSupplier withinMax = upTo(sets, key, call.bytes(highestFirst ? firstAt : firstAt + 1), true);
        int from = belowMin.getAsInt();
        return new IndexRange(from, Math.max(from, withinMax.getAsInt()));
    }

    /** Returns what counts the members that come before a range's start, or before its end. */
    private IntSupplier upTo(SortedSets sets, Bytes key, byte[] bound, boolean isEnd) {
        byte mark = bound.length == 0 ? 0 : bound[0];
        byte[] rest = Arrays.copyOfRange(bound, Math.min(1, bound.length), bound.length);
        boolean takesEqual = isEnd != (mark == '(');
        if (this == SCORE) {
            double score = Numbers.parseLooseDouble(mark == '(' ? rest : bound);
            if (Double.isNaN(score)) {
                throw RedisException.error("min or max is not a float");
            }
            return () -> sets.countBelow(key, score, takesEqual);
        }
        if (bound.length == 1 && (mark == '-' || mark == '+')) {
            return () -> sets.countLeading(key, scored -> mark == '+');
        }
        if (mark != '(' && mark != '[') {
            throw RedisException.error("min or max not valid string range item");
        }
        Bytes member = Bytes.of(rest);
        return () -> sets.countLeading(key, scored -> scored.member().compareTo(member) < (takesEqual ? 1 : 0));
    }
}
