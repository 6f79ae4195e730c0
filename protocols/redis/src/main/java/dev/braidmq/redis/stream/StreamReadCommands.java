package dev.braidmq.redis.stream;

import static dev.braidmq.redis.connection.Flag.BLOCKING;
import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.Flag.WRITE;
import static dev.braidmq.redis.connection.KeyPositions.STREAMS;

import dev.braidmq.engine.keyspace.StreamGroups;
import dev.braidmq.engine.keyspace.Streams;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.PendingEntry;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.keyspace.data.StreamMetadata;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.redis.connection.BlockedCommand;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.Errors;
import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.Reply;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One XREAD or XREADGROUP. Every stream's entries are written before any is noted as delivered, so a reply that is too
 * large takes nothing from a group.
 */
public final class StreamReadCommands {
    /** How many entries a reader that was woken gets, if it gave no count. */
    private static final int WOKEN_COUNT = 1000;

    /**
     * What one stream has for the reader.
     *
     * @param history its pending entries, if it asked for those rather than for new ones
     */
    private record Found(
            Bytes key,
            List<Streams.Entry> entries,
            @Nullable List<PendingEntry> history) {}

    private final Call call;
    private final Streams streams;
    private final StreamGroups groups;
    private final boolean inGroup;

    /** For each stream the id to read after, which for a group's new entries is the highest there is. */
    private final Map<Bytes, StreamId> positions = new LinkedHashMap<>();

    private int groupAt;
    private long count = Long.MAX_VALUE;
    private long timeoutMillis = BlockedCommand.NO_WAIT;
    private boolean awaitsAck = true;

    private StreamReadCommands(Call call) {
        this.call = call;
        this.streams = call.keys().streams();
        this.groups = streams.groups();
        this.inGroup = call.command.is(WRITE);
    }

    public static void addTo(CommandTable table) {
        table.add("xread", -4, STREAMS, call -> new StreamReadCommands(call).run(), READ, BLOCKING);
        table.add("xreadgroup", -7, STREAMS, call -> new StreamReadCommands(call).run(), WRITE, BLOCKING);
    }

    public static boolean asksToBlock(byte[][] request) {
        int at = 1;
        while (at < request.length && !Call.spells(request[at], "streams") && !Call.spells(request[at], "block")) {
            at += Call.spells(request[at], "group") ? 3 : 1;
        }
        return at < request.length && Call.spells(request[at], "block");
    }

    private void run() {
        readPositions(readOptions());
        List<Found> found = new ArrayList<>();
        long sizeBytes = 0;
        for (Map.Entry<Bytes, StreamId> position : positions.entrySet()) {
            Found one = find(position.getKey(), position.getValue(), count);
            if (one != null) {
                found.add(one);
                sizeBytes += one.entries.stream()
                        .flatMap(entry -> entry.fields().stream())
                        .mapToLong(field -> field.length + 1L)
                        .sum();
            }
            if (sizeBytes > call.client.server.options.maxExchangeBytes()) {
                throw Errors.unforeseen("the streams have more than one reply can hold; ask for less at a time");
            }
        }
        if (!found.isEmpty()) {
            deliver(found);
            return;
        }
        BlockedCommand.await(call, List.copyOf(positions.keySet()), KeyType.STREAM, timeoutMillis, this::wake);
    }

    private boolean wake(Bytes key) {
        boolean exists = call.keys().type(key) == KeyType.STREAM;
        if (inGroup && !exists) {
            throw new RedisException("UNBLOCKED the stream key no longer exists");
        }
        if (inGroup && !groups.exists(key, group())) {
            throw new RedisException("NOGROUP the consumer group this client was blocked on no longer exists");
        }
        StreamId position = Objects.requireNonNull(positions.get(key));
        Found found = exists ? find(key, position, count == Long.MAX_VALUE ? WOKEN_COUNT : count) : null;
        if (found != null) {
            deliver(List.of(found));
        }
        return found != null;
    }

    private @Nullable Found find(Bytes key, StreamId after, long maxCount) {
        if (inGroup && !after.equals(StreamId.MAX)) {
            return new Found(
                    key, List.of(), groups.pending(key, group(), consumer()).from(after.next(), maxCount));
        }
        List<Streams.Entry> entries =
                inGroup ? groups.upcoming(key, group(), maxCount) : streams.after(key, after, maxCount);
        return entries.isEmpty() ? null : new Found(key, entries, null);
    }

    private void deliver(List<Found> found) {
        Reply reply = call.reply;
        if (reply.version() == 2) {
            reply.array(found.size());
        } else {
            reply.map(found.size());
        }
        for (Found one : found) {
            if (reply.version() == 2) {
                reply.array(2);
            }
            reply.bulk(one.key.array());
            if (one.history == null) {
                StreamEntries.write(reply, one.entries);
            } else {
                writeHistory(one.key, one.history);
            }
        }
        if (inGroup) {
            found.forEach(this::noteDelivered);
        }
        found.forEach(one -> call.client.session().traffic().count(Traffic.Event.DELIVERED, one.entries.size()));
    }

    private void writeHistory(Bytes key, List<PendingEntry> history) {
        call.reply.array(history.size());
        for (PendingEntry pending : history) {
            Streams.Entry entry = StreamEntries.find(call, key, pending.id());
            if (entry != null) {
                StreamEntries.write(call.reply, entry);
            } else {
                call.reply.array(2);
                call.reply.bulk(pending.id().toString());
                call.reply.nilArray();
            }
        }
    }

    private void noteDelivered(Found found) {
        if (found.history == null) {
            groups.deliver(found.key, group(), consumer(), found.entries, awaitsAck);
            return;
        }
        groups.see(found.key, group(), consumer());
        long nowMillis = call.keys().nowMillis();
        for (PendingEntry old : found.history) {
            if (streams.contains(found.key, old.id())) {
                groups.setPending(
                        found.key, group(), new PendingEntry(old.id(), consumer(), nowMillis, old.deliveryCount() + 1));
            }
        }
    }

    /** Returns the index of the first key. */
    private int readOptions() {
        for (int i = 1; i < call.count(); i++) {
            int left = call.count() - i - 1;
            if (call.is(i, "block") && left > 0) {
                timeoutMillis = BlockedCommand.checked(call.integer(++i, "timeout is not an integer or out of range"));
            } else if (call.is(i, "count") && left > 0) {
                long given = call.integer(++i);
                count = given > 0 ? given : Long.MAX_VALUE;
            } else if (call.is(i, "group") && left > 1) {
                requireGroup("GROUP");
                groupAt = i + 1;
                i += 2;
            } else if (call.is(i, "noack")) {
                requireGroup("NOACK");
                awaitsAck = false;
            } else if (!call.is(i, "streams") || left == 0) {
                break;
            } else if (left % 2 != 0) {
                throw RedisException.error(
                        "Unbalanced XREAD list of streams: for each stream key an ID or '$' must be specified.");
            } else if (inGroup && groupAt == 0) {
                throw RedisException.error("Missing GROUP option for XREADGROUP");
            } else {
                return i + 1;
            }
        }
        throw RedisException.syntax();
    }

    private void readPositions(int firstKey) {
        int streamCount = (call.count() - firstKey) / 2;
        for (int keyAt = firstKey; keyAt < firstKey + streamCount; keyAt++) {
            StreamMetadata metadata = streams.metadata(call.key(keyAt));
            if (inGroup && !groups.exists(call.key(keyAt), group())) {
                throw GroupCommands.missing(call, keyAt, groupAt, " in XREADGROUP with GROUP option");
            }
            positions.putIfAbsent(call.key(keyAt), position(keyAt + streamCount, metadata));
        }
    }

    private StreamId position(int index, @Nullable StreamMetadata metadata) {
        if (call.is(index, "$") && inGroup) {
            throw RedisException.error("The $ ID is meaningless in the context of XREADGROUP: you want to read the"
                    + " history of this consumer by specifying a proper ID, or use the > ID to get new messages. The $"
                    + " ID would just return an empty result set.");
        }
        if (call.is(index, ">") && !inGroup) {
            throw RedisException.error("The > ID can be specified only when calling XREADGROUP using the GROUP <group>"
                    + " <consumer> option.");
        }
        if (call.is(index, "$")) {
            return metadata == null ? StreamId.MIN : metadata.lastId();
        }
        return call.is(index, ">") ? StreamId.MAX : StreamEntries.id(call, index);
    }

    private void requireGroup(String option) {
        if (!inGroup) {
            throw RedisException.error(
                    "The " + option + " option is only supported by XREADGROUP. You called XREAD instead.");
        }
    }

    private Bytes group() {
        return call.key(groupAt);
    }

    private Bytes consumer() {
        return call.key(groupAt + 1);
    }
}
