package dev.braidmq.redis.stream;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.Streams;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.keyspace.data.StreamMetadata;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.wire.RedisException;
import org.jspecify.annotations.Nullable;

/** The options of XADD and XTRIM that say which of a stream's oldest entries go. */
final class TrimOptions {
    // An approximate trim ends where a whole number of steps have ever gone, so that most added entries log no trim. A
    // step
    // is as many entries as one of Redis's nodes holds.
    private static final int STEP_ENTRIES = 100;
    private static final int STEP_BYTES = 4096;

    private static final int DEFAULT_LIMIT = 100 * STEP_ENTRIES;

    private long maxLength = -1;
    private @Nullable StreamId minId;
    private boolean approximate;
    private long limit = -1;

    /** Reads the option at an index, and returns the index after it, or the same if there is none there. */
    int read(Call call, int index) {
        boolean byLength = call.is(index, "maxlen");
        if (index + 1 >= call.count() || !(byLength || call.is(index, "minid") || call.is(index, "limit"))) {
            return index;
        }
        if (call.is(index, "limit")) {
            limit = notNegative(call, index + 1, "LIMIT");
            return index + 2;
        }
        if (isGiven()) {
            throw RedisException.error("syntax error, MAXLEN and MINID options at the same time are not compatible");
        }
        boolean marked = index + 2 < call.count() && (call.is(index + 1, "~") || call.is(index + 1, "="));
        approximate = marked && call.is(index + 1, "~");
        int valueAt = marked ? index + 2 : index + 1;
        if (byLength) {
            maxLength = notNegative(call, valueAt, "MAXLEN");
        } else {
            minId = StreamEntries.id(call, valueAt);
        }
        return valueAt + 1;
    }

    /** Checks that the options go together. */
    void check(boolean required) {
        if (limit > 0 && !isGiven()) {
            throw RedisException.error("syntax error, LIMIT cannot be used without specifying a trimming strategy");
        }
        if (required && !isGiven()) {
            throw RedisException.error("syntax error, XTRIM must be called with a trimming strategy");
        }
        if (limit >= 0 && !approximate) {
            throw RedisException.error("syntax error, LIMIT cannot be used without the special ~ option");
        }
    }

    /** Returns how many entries went. */
    long apply(Keys keys, Bytes key) {
        if (!isGiven()) {
            return 0;
        }
        Streams streams = keys.streams();
        long size = streams.size(key);
        long count = minId != null ? streams.countBefore(key, minId) : Math.max(0, size - maxLength);
        if (approximate && count > 0) {
            long most = limit == 0 ? Long.MAX_VALUE : limit < 0 ? DEFAULT_LIMIT : limit;
            StreamMetadata metadata = streams.metadata(key);
            long goneBefore = metadata == null ? 0 : metadata.entriesAdded() - size;
            long entryBytes = Math.max(1, streams.entryBytesNear(key, count - 1));
            long step = Math.max(1, Math.min(STEP_ENTRIES, STEP_BYTES / entryBytes));
            long wholeSteps = Math.max(0, count - Math.floorMod(goneBefore + count, step));
            count = count == size && size <= most ? size : Math.min(most, wholeSteps);
        }
        long trimmed = streams.trim(key, 0, count);
        if (trimmed > 0) {
            keys.events().emit(KeyEvent.XTRIM, key);
        }
        return trimmed;
    }

    private boolean isGiven() {
        return maxLength >= 0 || minId != null;
    }

    private static long notNegative(Call call, int index, String option) {
        long value = call.integer(index);
        if (value < 0) {
            throw RedisException.error("The " + option + " argument must be >= 0.");
        }
        return value;
    }
}
