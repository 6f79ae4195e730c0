package dev.braidmq.redis.server;

import static dev.braidmq.redis.connection.Flag.NO_SCRIPT;
import static dev.braidmq.redis.connection.Flag.PUBSUB;
import static dev.braidmq.redis.connection.Flag.WHILE_SUBSCRIBED;
import static dev.braidmq.redis.connection.KeyPositions.NONE;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.Flag;
import dev.braidmq.redis.connection.Subscriptions;
import dev.braidmq.redis.connection.Subscriptions.Kind;
import dev.braidmq.redis.wire.Glob;
import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.Reply;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Publish and subscribe. Nothing is stored, but a message waits for the commit of the writes before it. */
public final class PubSubCommands {
    private static final int MAX_NAME_BYTES = 64 << 10;

    private PubSubCommands() {}

    public static void addTo(CommandTable table) {
        Flag[] subscribing = {PUBSUB, NO_SCRIPT, WHILE_SUBSCRIBED};
        table.add("subscribe", -2, NONE, call -> subscribe(call, Kind.CHANNEL), subscribing);
        table.add("psubscribe", -2, NONE, call -> subscribe(call, Kind.PATTERN), subscribing);
        table.add("unsubscribe", -1, NONE, call -> unsubscribe(call, Kind.CHANNEL), subscribing);
        table.add("punsubscribe", -1, NONE, call -> unsubscribe(call, Kind.PATTERN), subscribing);
        table.add("ssubscribe", -2, NONE, call -> subscribe(call, Kind.SHARD_CHANNEL), subscribing);
        table.add("sunsubscribe", -1, NONE, call -> unsubscribe(call, Kind.SHARD_CHANNEL), subscribing);
        table.add("publish", 3, NONE, call -> publish(call, Kind.CHANNEL), PUBSUB);
        table.add("spublish", 3, NONE, call -> publish(call, Kind.SHARD_CHANNEL), PUBSUB);
        table.add("pubsub|channels", -2, NONE, call -> channels(call, Kind.CHANNEL), PUBSUB);
        table.add("pubsub|shardchannels", -2, NONE, call -> channels(call, Kind.SHARD_CHANNEL), PUBSUB);
        table.add("pubsub|numsub", -2, NONE, call -> countSubscribers(call, Kind.CHANNEL), PUBSUB);
        table.add("pubsub|shardnumsub", -2, NONE, call -> countSubscribers(call, Kind.SHARD_CHANNEL), PUBSUB);
        table.add("pubsub|numpat", 2, NONE, PubSubCommands::countPatterns, PUBSUB);
    }

    private static void subscribe(Call call, Kind kind) {
        List<String> names = names(call, 1);
        for (String name : names) {
            // The right to a pattern's messages, and to a notification, is checked as each is sent.
            if (kind == Kind.SHARD_CHANNEL || (kind == Kind.CHANNEL && !KeyspaceNotifications.areSentTo(name))) {
                require(call, Right.READ, Bytes.of(Call.ascii(name)));
            }
        }
        call.client.subscriptions.requireRoom(names);
        liftLimit(call);
        for (String name : names) {
            call.client.subscriptions.add(call.client, name, kind);
            confirm(call, kind, Call.ascii(name));
        }
    }

    private static void unsubscribe(Call call, Kind kind) {
        Subscriptions subscriptions = call.client.subscriptions;
        List<String> names = call.count() > 1 ? names(call, 1) : List.copyOf(subscriptions.names(kind));
        liftLimit(call);
        for (String name : names) {
            subscriptions.remove(call.client, name, kind);
            confirm(call, kind, Call.ascii(name));
        }
        if (names.isEmpty()) {
            confirm(call, kind, null);
        }
    }

    /** Confirmations cannot be taken back, and are hardly larger than the names, which have their own bound. */
    private static void liftLimit(Call call) {
        call.client.server.reply.setLimit(Integer.MAX_VALUE);
    }

    /** A confirmation is a push, so it is sent to a client that wants no replies too. */
    private static void confirm(Call call, Kind kind, byte @Nullable [] name) {
        Subscriptions subscriptions = call.client.subscriptions;
        int shardCount = subscriptions.shardChannels.size();
        Consumer<Reply> confirmation = reply -> {
            reply.push(3);
            reply.bulk(call.command.name);
            reply.bulkOrNil(name);
            reply.integer(kind == Kind.SHARD_CHANNEL ? shardCount : subscriptions.count() - shardCount);
        };
        if (call.client.replyMode.isSilent()) {
            call.client.connection.sendAside(confirmation);
        } else {
            confirmation.accept(call.reply);
        }
    }

    private static void publish(Call call, Kind kind) {
        Bytes channel = call.key(1);
        String name = name(channel.array());
        require(call, Right.WRITE, channel);
        int receivers = new Publication(name, call.bytes(2), channel).sendTo(call.client.vhostClients(), kind);
        if (receivers == 0) {
            call.keys().countDropped(DropReason.UNROUTABLE, 1);
        }
        call.reply.integer(receivers);
    }

    private static void channels(Call call, Kind kind) {
        if (call.count() > 3) {
            throw call.wrongOptions();
        }
        List<byte[]> names = call.client.vhostClients().subscribers(kind).names().stream()
                .map(Call::ascii)
                .filter(name -> call.count() == 2 || Glob.matches(call.bytes(2), name))
                .filter(name -> call.keys().may(Right.READ, Bytes.of(name)))
                .toList();
        call.reply.bulks(names);
    }

    private static void countSubscribers(Call call, Kind kind) {
        call.reply.array(2 * (call.count() - 2));
        for (String name : names(call, 2)) {
            call.reply.bulk(Call.ascii(name));
            call.reply.integer(
                    call.client.vhostClients().subscribers(kind).of(name).size());
        }
    }

    private static void countPatterns(Call call) {
        call.reply.integer(call.client.vhostClients().patterns.names().size());
    }

    private static void require(Call call, Right right, Bytes channel) {
        if (!call.keys().may(right, channel)) {
            throw new RedisException(
                    "NOPERM this user has no permissions to access one of the channels used as arguments");
        }
    }

    private static List<String> names(Call call, int first) {
        return Arrays.stream(call.arguments, first, call.count())
                .map(PubSubCommands::name)
                .toList();
    }

    private static String name(byte[] bytes) {
        if (bytes.length > MAX_NAME_BYTES) {
            throw RedisException.error("a channel's name or pattern may have at most " + MAX_NAME_BYTES + " bytes");
        }
        return Call.raw(bytes);
    }
}
