package dev.braidmq.redis.collection;

import dev.braidmq.engine.keyspace.SortedSets;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Scored;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.wire.Numbers;
import dev.braidmq.redis.wire.RedisException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One ZADD or ZINCRBY, with its options. */
final class Zadd {
    private final Call call;
    private final SortedSets sets;
    private final Bytes key;
    private int first = 2;
    private boolean onlyNew;
    private boolean onlyOld;
    private boolean onlyHigher;
    private boolean onlyLower;
    private boolean countsChanges;
    private boolean increments;

    Zadd(Call call, boolean increments) {
        this.call = call;
        this.sets = call.keys().sortedSets();
        this.key = call.key(1);
        this.increments = increments;
    }

    void run() {
        while (readOption()) {
            first++;
        }
        double[] scores = new double[checkedPairCount()];
        for (int i = 0; i < scores.length; i++) {
            scores[i] = call.decimal(first + 2 * i, Numbers.NOT_A_FLOAT);
        }
        List<Bytes> members = call.members(first + 1, 2);
        if (increments) {
            increment(members.get(0), scores[0]);
            return;
        }
        boolean conditional = onlyNew || onlyOld || onlyHigher || onlyLower;
        int count = 0;
        boolean changed = false;
        for (int i = 0; i < scores.length; i++) {
            // A plain ZADD does not look first, so it needs no right to read.
            if (!conditional || allows(sets.find(key, members.get(i)), scores[i])) {
                Scored old = sets.put(key, members.get(i), scores[i]);
                count += old == null || (countsChanges && old.score() != scores[i]) ? 1 : 0;
                changed |= old == null || old.score() != scores[i];
            }
        }
        if (changed) {
            call.emit(KeyEvent.ZADD, key);
        }
        call.reply.integer(count);
    }

    private void increment(Bytes member, double step) {
        Scored old = sets.find(key, member);
        double score = old == null ? step : old.score() + step;
        if (Double.isNaN(score) && !onlyNew) {
            throw RedisException.error("resulting score is not a number (NaN)");
        }
        if (allows(old, score)) {
            sets.put(key, member, score);
            if (old == null || old.score() != score) {
                call.emit(KeyEvent.ZINCR, key);
            }
            call.reply.decimal(score);
        } else {
            call.reply.nil();
        }
    }

    private boolean allows(@Nullable Scored old, double score) {
        if (old == null) {
            return !onlyOld;
        }
        return !onlyNew && !(onlyHigher && score <= old.score()) && !(onlyLower && score >= old.score());
    }

    private boolean readOption() {
        if (first == call.count() || call.bytes(first).length == 0 || call.bytes(first)[0] <= '9') {
            return false;
        }
        switch (call.word(first)) {
            case "nx" -> onlyNew = true;
            case "xx" -> onlyOld = true;
            case "gt" -> onlyHigher = true;
            case "lt" -> onlyLower = true;
            case "ch" -> countsChanges = true;
            case "incr" -> increments = true;
            default -> {
                return false;
            }
        }
        return true;
    }

    private int checkedPairCount() {
        int left = call.count() - first;
        if (left == 0 || left % 2 != 0) {
            throw RedisException.syntax();
        }
        if (onlyNew && onlyOld) {
            throw RedisException.error("XX and NX options at the same time are not compatible");
        }
        if ((onlyHigher && onlyLower) || (onlyNew && (onlyHigher || onlyLower))) {
            throw RedisException.error("GT, LT, and/or NX options at the same time are not compatible");
        }
        if (increments && left > 2) {
            throw RedisException.error("INCR option supports a single increment-element pair");
        }
        return left / 2;
    }
}
