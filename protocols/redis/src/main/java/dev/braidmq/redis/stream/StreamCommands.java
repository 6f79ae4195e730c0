package dev.braidmq.redis.stream;

import static dev.braidmq.redis.connection.Flag.ADDS;
import static dev.braidmq.redis.connection.Flag.ENQUEUES;
import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.Flag.WRITE;
import static dev.braidmq.redis.connection.KeyPositions.ONE;

import dev.braidmq.engine.keyspace.Streams;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.keyspace.data.StreamMetadata;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.Errors;
import dev.braidmq.redis.wire.RedisException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Adding to streams, reading ranges of them, and removing from them. */
public final class StreamCommands {
    private StreamCommands() {}

    public static void addTo(CommandTable table) {
        table.add("xadd", -5, ONE, StreamCommands::add, WRITE, ADDS, ENQUEUES);
        table.add(
                "xlen", 2, ONE, call -> call.reply.integer(call.keys().streams().size(call.key(1))), READ);
        table.add("xrange", -4, ONE, call -> range(call, Side.LEFT), READ);
        table.add("xrevrange", -4, ONE, call -> range(call, Side.RIGHT), READ);
        table.add("xdel", -3, ONE, StreamCommands::delete, WRITE);
        table.add("xtrim", -4, ONE, StreamCommands::trim, WRITE);
        table.add("xsetid", -3, ONE, StreamCommands::setId, WRITE, ADDS);
    }

    private static void add(Call call) {
        TrimOptions trim = new TrimOptions();
        boolean makesStream = true;
        int idAt = 2;
        for (int before = 0; before != idAt; ) {
            before = idAt;
            makesStream &= !call.is(idAt, "nomkstream");
            idAt = call.is(idAt, "nomkstream") ? idAt + 1 : trim.read(call, idAt);
        }
        String text = idAt < call.count() ? call.quote(idAt) : "*";
        boolean numbered = text.endsWith("*");
        StreamId given = text.equals("*")
                ? null
                : StreamEntries.require(
                        StreamEntries.parse(Call.ascii(text.endsWith("-*") ? text.replace("-*", "-0") : text), 0));
        trim.check(false);
        if (call.count() - idAt < 3 || (call.count() - idAt) % 2 == 0) {
            throw call.wrongArity();
        }
        if (StreamId.MIN.equals(given) && !numbered) {
            throw RedisException.error("The ID specified in XADD must be greater than 0-0");
        }
        Streams streams = call.keys().streams();
        Bytes key = call.key(1);
        StreamMetadata metadata = streams.metadata(key);
        if (metadata == null && !makesStream) {
            call.reply.nil();
            return;
        }
        StreamId id = nextId(
                metadata == null ? StreamId.MIN : metadata.lastId(),
                given,
                numbered,
                call.keys().nowMillis());
        streams.add(key, id, Arrays.asList(call.arguments).subList(idAt + 1, call.count()));
        call.emit(KeyEvent.XADD, key);
        trim.apply(call.keys(), key);
        call.client.session().traffic().count(Traffic.Event.PUBLISHED, 1);
        call.reply.bulk(id.toString());
    }

    /** An id that is left to the server to number goes on from the last, if that has the same time. */
    private static StreamId nextId(StreamId last, @Nullable StreamId given, boolean numbered, long nowMillis) {
        if (last.equals(StreamId.MAX)) {
            throw RedisException.error("The stream has exhausted the last possible ID, unable to add more items");
        }
        if (given == null) {
            StreamId now = new StreamId(nowMillis, 0);
            return now.isAfter(last) ? now : last.next();
        }
        StreamId id =
                numbered && given.millis() == last.millis() ? new StreamId(last.millis(), last.sequence() + 1) : given;
        if (!id.isAfter(last)) {
            throw RedisException.error("The ID specified in XADD is equal or smaller than the target stream top item");
        }
        return id;
    }

    private static void range(Call call, Side side) {
        StreamId first = StreamEntries.start(call, side == Side.LEFT ? 2 : 3);
        StreamId last = StreamEntries.end(call, side == Side.LEFT ? 3 : 2);
        long count = Long.MAX_VALUE;
        for (int i = 4; i < call.count(); i += 2) {
            if (!call.is(i, "count")) {
                throw RedisException.syntax();
            }
            count = Math.max(0, call.integer(i + 1));
        }
        if (count == 0 && call.exists(call.key(1), KeyType.STREAM)) {
            call.reply.nilArray();
        } else {
            StreamEntries.write(call.reply, call.keys().streams().range(call.key(1), first, last, count, side));
        }
    }

    private static void delete(Call call) {
        int deleted = 0;
        if (call.exists(call.key(1), KeyType.STREAM)) {
            for (StreamId id : StreamEntries.ids(call, 2)) {
                deleted += call.keys().streams().delete(call.key(1), id) ? 1 : 0;
            }
        }
        if (deleted > 0) {
            call.emit(KeyEvent.XDEL);
        }
        call.reply.integer(deleted);
    }

    private static void trim(Call call) {
        TrimOptions trim = new TrimOptions();
        for (int at = 2; at < call.count(); ) {
            int next = trim.read(call, at);
            if (next == at) {
                throw RedisException.syntax();
            }
            at = next;
        }
        trim.check(true);
        call.reply.integer(trim.apply(call.keys(), call.key(1)));
    }

    private static void setId(Call call) {
        StreamId lastId = StreamEntries.id(call, 2);
        StreamId maxDeletedId = StreamId.MIN;
        long added = -1;
        for (int i = 3; i < call.count(); i += 2) {
            if (call.is(i, "entriesadded")) {
                added = call.integer(i + 1);
                require(added >= 0, "entries_added must be positive");
            } else if (call.is(i, "maxdeletedid")) {
                maxDeletedId = StreamEntries.id(call, i + 1);
                require(
                        !maxDeletedId.isAfter(lastId),
                        "The ID specified in XSETID is smaller than the provided max_deleted_entry_id");
            } else {
                throw RedisException.syntax();
            }
        }
        Streams streams = call.keys().streams();
        Bytes key = call.key(1);
        StreamMetadata metadata = streams.metadata(key);
        if (metadata == null) {
            throw Errors.noSuchKey();
        }
        require(
                lastId.equals(StreamId.MAX) || streams.countBefore(key, lastId.next()) == streams.size(key),
                "The ID specified in XSETID is smaller than the target stream top item");
        require(
                added < 0 || added >= streams.size(key),
                "The entries_added specified in XSETID is smaller than the target stream length");
        streams.setMetadata(
                key,
                new StreamMetadata(
                        lastId,
                        maxDeletedId.equals(StreamId.MIN) ? metadata.maxDeletedId() : maxDeletedId,
                        added < 0 ? metadata.entriesAdded() : added));
        call.emit(KeyEvent.XSETID, key);
        call.reply.ok();
    }

    private static void require(boolean condition, String complaint) {
        if (!condition) {
            throw RedisException.error(complaint);
        }
    }
}
