package dev.braidmq.redis.stream;

import dev.braidmq.engine.keyspace.Streams;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.Reply;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the ids of streams' entries from arguments, and writes entries into replies. */
final class StreamEntries {
    private static final int MAX_ID_BYTES = 127;

    private StreamEntries() {}

    /** Reads an id, whose sequence is 0 if it is left out. */
    static StreamId id(Call call, int index) {
        return require(parse(call.bytes(index), 0));
    }

    static List<StreamId> ids(Call call, int first) {
        return IntStream.range(first, call.count())
                .mapToObj(index -> id(call, index))
                .toList();
    }

    /** Reads the first id of a range: an id, {@code (} before one that is left out, or {@code -} or {@code +}. */
    static StreamId start(Call call, int index) {
        StreamId id = bound(call.bytes(index), 0);
        if (isExclusive(call.bytes(index)) && id.equals(StreamId.MAX)) {
            throw RedisException.error("invalid start ID for the interval");
        }
        return isExclusive(call.bytes(index)) ? id.next() : id;
    }

    static StreamId end(Call call, int index) {
        StreamId id = bound(call.bytes(index), -1);
        if (isExclusive(call.bytes(index)) && id.equals(StreamId.MIN)) {
            throw RedisException.error("invalid end ID for the interval");
        }
        return isExclusive(call.bytes(index)) ? id.previous() : id;
    }

    /** Returns null for what is not an id. */
    static @Nullable StreamId parse(byte[] bytes, long missingSequence) {
        String text = bytes.length > MAX_ID_BYTES ? "" : Call.raw(bytes).stripLeading();
        int dash = text.indexOf('-');
        try {
            return dash < 0
                    ? new StreamId(Long.parseUnsignedLong(text), missingSequence)
                    : new StreamId(
                            Long.parseUnsignedLong(text, 0, dash, 10),
                            Long.parseUnsignedLong(text, dash + 1, text.length(), 10));
        } catch (NumberFormatException e) {
            return null;
        }
    }

    static StreamId require(@Nullable StreamId id) {
        if (id == null) {
            throw RedisException.error("Invalid stream ID specified as stream command argument");
        }
        return id;
    }

    /** Returns the entry that has an id, or null if it has been deleted. */
    static Streams.@Nullable Entry find(Call call, Bytes key, StreamId id) {
        List<Streams.Entry> found = call.keys().streams().range(key, id, id, 1, Side.LEFT);
        return found.isEmpty() ? null : found.get(0);
    }

    static void write(Reply reply, Streams.Entry entry) {
        reply.array(2);
        reply.bulk(entry.id().toString());
        reply.bulks(entry.fields());
    }

    static void write(Reply reply, List<Streams.Entry> entries) {
        reply.array(entries.size());
        entries.forEach(entry -> write(reply, entry));
    }

    private static StreamId bound(byte[] bytes, long missingSequence) {
        if (Call.spells(bytes, "-") || Call.spells(bytes, "+")) {
            return bytes[0] == '-' ? StreamId.MIN : StreamId.MAX;
        }
        return require(parse(isExclusive(bytes) ? Arrays.copyOfRange(bytes, 1, bytes.length) : bytes, missingSequence));
    }

    private static boolean isExclusive(byte[] bound) {
        return bound.length > 1 && bound[0] == '(';
    }
}
