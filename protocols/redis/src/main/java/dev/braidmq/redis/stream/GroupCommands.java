package dev.braidmq.redis.stream;

import static dev.braidmq.redis.connection.Flag.ADDS;
import static dev.braidmq.redis.connection.Flag.WRITE;
import static dev.braidmq.redis.connection.KeyPositions.AFTER_SUBCOMMAND;

import dev.braidmq.engine.keyspace.StreamGroups;
import dev.braidmq.engine.keyspace.Streams;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.keyspace.data.StreamMetadata;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.wire.RedisException;

/** XGROUP, which makes and removes consumer groups and their consumers. */
public final class GroupCommands {
    private GroupCommands() {}

    public static void addTo(CommandTable table) {
        table.add("xgroup|create", -5, AFTER_SUBCOMMAND, GroupCommands::create, WRITE, ADDS);
        table.add("xgroup|setid", -5, AFTER_SUBCOMMAND, GroupCommands::setId, WRITE);
        table.add("xgroup|destroy", 4, AFTER_SUBCOMMAND, GroupCommands::destroy, WRITE);
        table.add("xgroup|createconsumer", 5, AFTER_SUBCOMMAND, GroupCommands::addConsumer, WRITE, ADDS);
        table.add("xgroup|delconsumer", 5, AFTER_SUBCOMMAND, GroupCommands::removeConsumer, WRITE);
    }

    static RedisException missing(Call call, int keyAt, int groupAt, String where) {
        return new RedisException("NOGROUP No such key '" + call.quote(keyAt) + "' or consumer group '"
                + call.quote(groupAt) + "'" + where);
    }

    /** Checks the stream and the group that follow a subcommand. */
    static StreamGroups requireGroup(Call call) {
        requireStream(call);
        StreamGroups groups = call.keys().streams().groups();
        if (!groups.exists(call.key(2), call.key(3))) {
            throw new RedisException(
                    "NOGROUP No such consumer group '" + call.quote(3) + "' for key name '" + call.quote(2) + "'");
        }
        return groups;
    }

    private static void create(Call call) {
        boolean makesStream = false;
        long entriesRead = StreamGroups.UNKNOWN;
        for (int i = 5; i < call.count(); i++) {
            if (call.is(i, "mkstream")) {
                makesStream = true;
            } else {
                entriesRead = entriesRead(call, i++);
            }
        }
        Streams streams = call.keys().streams();
        if (!makesStream) {
            requireStream(call);
        }
        boolean exists = call.exists(call.key(2), KeyType.STREAM);
        StreamId lastId = call.is(4, "$") ? lastId(call) : StreamEntries.id(call, 4);
        if (streams.groups().exists(call.key(2), call.key(3))) {
            throw new RedisException("BUSYGROUP Consumer Group name already exists");
        }
        if (!exists) {
            streams.create(call.key(2));
        }
        streams.groups().set(call.key(2), call.key(3), lastId, entriesRead);
        call.emit(KeyEvent.XGROUP_CREATE, call.key(2));
        call.reply.ok();
    }

    private static void setId(Call call) {
        long entriesRead = StreamGroups.UNKNOWN;
        for (int i = 5; i < call.count(); i += 2) {
            entriesRead = entriesRead(call, i);
        }
        StreamGroups groups = requireGroup(call);
        boolean isEdge = call.is(4, "-") || call.is(4, "+");
        StreamId lastId =
                call.is(4, "$") ? lastId(call) : isEdge ? StreamEntries.start(call, 4) : StreamEntries.id(call, 4);
        groups.set(call.key(2), call.key(3), lastId, entriesRead);
        call.emit(KeyEvent.XGROUP_SETID, call.key(2));
        call.reply.ok();
    }

    private static void destroy(Call call) {
        requireStream(call);
        boolean existed = call.keys().streams().groups().remove(call.key(2), call.key(3));
        if (existed) {
            call.emit(KeyEvent.XGROUP_DESTROY, call.key(2));
        }
        call.reply.flag(existed);
    }

    private static void addConsumer(Call call) {
        call.reply.flag(requireGroup(call).see(call.key(2), call.key(3), call.key(4)));
    }

    private static void removeConsumer(Call call) {
        call.reply.integer(requireGroup(call).removeConsumer(call.key(2), call.key(3), call.key(4)));
    }

    private static StreamId lastId(Call call) {
        StreamMetadata metadata = call.keys().streams().metadata(call.key(2));
        return metadata == null ? StreamId.MIN : metadata.lastId();
    }

    private static long entriesRead(Call call, int optionAt) {
        if (!call.is(optionAt, "entriesread") || optionAt + 1 == call.count()) {
            throw call.wrongOptions();
        }
        long count = call.integer(optionAt + 1);
        if (count < StreamGroups.UNKNOWN) {
            throw RedisException.error("value for ENTRIESREAD must be positive or -1");
        }
        return count;
    }

    private static void requireStream(Call call) {
        if (!call.exists(call.key(2), KeyType.STREAM)) {
            throw RedisException.error("The XGROUP subcommand requires the key to exist. Note that for CREATE you may"
                    + " want to use the MKSTREAM option to create an empty stream automatically.");
        }
    }
}
