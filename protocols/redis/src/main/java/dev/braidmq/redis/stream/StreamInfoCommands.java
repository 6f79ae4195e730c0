package dev.braidmq.redis.stream;

import static dev.braidmq.redis.connection.Flag.READ;
import static dev.braidmq.redis.connection.KeyPositions.AFTER_SUBCOMMAND;

import dev.braidmq.engine.keyspace.PendingEntries;
import dev.braidmq.engine.keyspace.StreamGroups;
import dev.braidmq.engine.keyspace.Streams;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.keyspace.data.StreamMetadata;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.Errors;
import dev.braidmq.redis.wire.Reply;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** XINFO. */
public final class StreamInfoCommands {
    private static final int DEFAULT_FULL_COUNT = 10;

    private final Call call;
    private final Reply reply;
    private final Streams streams;
    private final Bytes key;
    private final StreamMetadata metadata;

    private StreamInfoCommands(Call call) {
        this.call = call;
        this.reply = call.reply;
        this.streams = call.keys().streams();
        this.key = call.key(2);
        StreamMetadata found = streams.metadata(key);
        if (found == null) {
            throw Errors.noSuchKey();
        }
        this.metadata = found;
    }

    public static void addTo(CommandTable table) {
        table.add("xinfo|stream", -3, AFTER_SUBCOMMAND, call -> new StreamInfoCommands(call).stream(), READ);
        table.add("xinfo|groups", 3, AFTER_SUBCOMMAND, call -> new StreamInfoCommands(call).groups(), READ);
        table.add("xinfo|consumers", 4, AFTER_SUBCOMMAND, call -> new StreamInfoCommands(call).consumers(), READ);
    }

    private void stream() {
        boolean full = call.count() > 3;
        boolean counted = call.count() == 6 && call.is(4, "count");
        if (full && !(call.is(3, "full") && (counted || call.count() == 4))) {
            throw call.wrongOptions();
        }
        long given = counted ? call.integer(5) : -1;
        reply.map(full ? 9 : 10);
        reply.number("length", streams.size(key));
        // Clients expect these two, which in Redis count the blocks of entries and the index over those.
        reply.number("radix-tree-keys", streams.chunkCount(key));
        reply.number("radix-tree-nodes", streams.chunkCount(key));
        reply.text("last-generated-id", metadata.lastId().toString());
        reply.text("max-deleted-entry-id", metadata.maxDeletedId().toString());
        reply.number("entries-added", metadata.entriesAdded());
        reply.text("recorded-first-entry-id", streams.firstId(key).toString());
        List<StreamGroups.GroupStatus> groups = streams.groups().list(key);
        if (!full) {
            reply.number("groups", groups.size());
            edge("first-entry", Side.LEFT);
            edge("last-entry", Side.RIGHT);
            return;
        }
        long count = given < 0 ? DEFAULT_FULL_COUNT : given == 0 ? Long.MAX_VALUE : given;
        reply.bulk("entries");
        StreamEntries.write(reply, streams.range(key, StreamId.MIN, StreamId.MAX, count, Side.LEFT));
        reply.bulk("groups");
        reply.array(groups.size());
        groups.forEach(group -> fullGroup(group, count));
    }

    private void edge(String name, Side side) {
        List<Streams.Entry> found = streams.range(key, StreamId.MIN, StreamId.MAX, 1, side);
        reply.bulk(name);
        if (found.isEmpty()) {
            reply.nil();
        } else {
            StreamEntries.write(reply, found.get(0));
        }
    }

    private void fullGroup(StreamGroups.GroupStatus group, long count) {
        reply.map(7);
        name(group.name());
        progress(group);
        pending(group.name(), null, count);
        List<StreamGroups.ConsumerStatus> consumers = streams.groups().consumers(key, group.name());
        reply.bulk("consumers");
        reply.array(consumers.size());
        for (StreamGroups.ConsumerStatus consumer : consumers) {
            reply.map(4);
            name(consumer.name());
            reply.number("seen-time", consumer.seenMillis());
            pending(group.name(), consumer.name(), count);
        }
    }

    private void pending(Bytes group, @Nullable Bytes consumer, long count) {
        PendingEntries all = streams.groups().pending(key, group, consumer);
        reply.number("pel-count", all.size());
        reply.bulk("pending");
        reply.array((int) Math.min(count, all.size()));
        all.from(StreamId.MIN, count).forEach(pending -> {
            reply.array(consumer == null ? 4 : 3);
            reply.bulk(pending.id().toString());
            if (consumer == null) {
                reply.bulk(pending.consumer().array());
            }
            reply.integer(pending.deliveredMillis());
            reply.integer(pending.deliveryCount());
        });
    }

    private void groups() {
        List<StreamGroups.GroupStatus> groups = streams.groups().list(key);
        reply.array(groups.size());
        for (StreamGroups.GroupStatus group : groups) {
            reply.map(6);
            name(group.name());
            reply.number("consumers", group.consumers());
            reply.number("pending", group.pending());
            progress(group);
        }
    }

    private void consumers() {
        List<StreamGroups.ConsumerStatus> consumers =
                GroupCommands.requireGroup(call).consumers(key, call.key(3));
        reply.array(consumers.size());
        for (StreamGroups.ConsumerStatus consumer : consumers) {
            reply.map(3);
            name(consumer.name());
            reply.number("pending", consumer.pending());
            reply.number("idle", Math.max(0, call.keys().nowMillis() - consumer.seenMillis()));
        }
    }

    private void name(Bytes name) {
        reply.bulk("name");
        reply.bulk(name.array());
    }

    private void progress(StreamGroups.GroupStatus group) {
        reply.text("last-delivered-id", group.lastId().toString());
        countOrNil("entries-read", group.entriesRead());
        countOrNil("lag", group.lag());
    }

    private void countOrNil(String name, long count) {
        reply.bulk(name);
        if (count == StreamGroups.UNKNOWN) {
            reply.nil();
        } else {
            reply.integer(count);
        }
    }
}
