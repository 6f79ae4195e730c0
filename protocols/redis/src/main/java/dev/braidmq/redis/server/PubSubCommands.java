package dev.braidmq.redis.server;

import static dev.braidmq.redis.connection.Flag.NO_SCRIPT;
import static dev.braidmq.redis.connection.Flag.PUBSUB;
import static dev.braidmq.redis.connection.Flag.WHILE_SUBSCRIBED;
import static dev.braidmq.redis.connection.KeyPositions.NONE;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.net.Outbox;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.Client;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.Flag;
import dev.braidmq.redis.connection.Subscriptions;
import dev.braidmq.redis.connection.VhostClients;
import dev.braidmq.redis.wire.Glob;
import dev.braidmq.redis.wire.RedisException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Publish and subscribe. Nothing is stored, but a message waits for the commit of the writes before it. */
public final class PubSubCommands {
    private static final int MAX_NAME_BYTES = 64 << 10;

    /** The most that a message takes besides its pattern, channel and payload. */
    private static final int FRAMING_BYTES = 64;

    private PubSubCommands() {}

    public static void addTo(CommandTable table) {
        Flag[] subscribing = {PUBSUB, NO_SCRIPT, WHILE_SUBSCRIBED};
        table.add("subscribe", -2, NONE, call -> subscribe(call, false), subscribing);
        table.add("psubscribe", -2, NONE, call -> subscribe(call, true), subscribing);
        table.add("unsubscribe", -1, NONE, call -> unsubscribe(call, false), subscribing);
        table.add("punsubscribe", -1, NONE, call -> unsubscribe(call, true), subscribing);
        table.add("publish", 3, NONE, PubSubCommands::publish, PUBSUB);
        table.add("pubsub|channels", -2, NONE, PubSubCommands::channels, PUBSUB);
        table.add("pubsub|numsub", -2, NONE, PubSubCommands::countSubscribers, PUBSUB);
        table.add("pubsub|numpat", 2, NONE, PubSubCommands::countPatterns, PUBSUB);
    }

    private static void subscribe(Call call, boolean toPatterns) {
        List<String> names = names(call, 1);
        if (!toPatterns) {
            call.keysFrom(1, call.count()).forEach(channel -> require(call, Right.READ, channel));
        }
        call.client.subscriptions.requireRoom(names);
        liftLimit(call);
        for (String name : names) {
            call.client.subscriptions.add(call.client, name, toPatterns);
            confirm(call, Call.ascii(name));
        }
    }

    private static void unsubscribe(Call call, boolean fromPatterns) {
        Subscriptions subscriptions = call.client.subscriptions;
        List<String> names = call.count() > 1 ? names(call, 1) : List.copyOf(subscriptions.names(fromPatterns));
        liftLimit(call);
        for (String name : names) {
            subscriptions.remove(call.client, name, fromPatterns);
            confirm(call, Call.ascii(name));
        }
        if (names.isEmpty()) {
            confirm(call, null);
        }
    }

    /** Confirmations cannot be taken back, and are hardly larger than the names, which have their own bound. */
    private static void liftLimit(Call call) {
        call.client.server.reply.setLimit(Integer.MAX_VALUE);
    }

    private static void confirm(Call call, byte @Nullable [] name) {
        call.reply.push(3);
        call.reply.bulk(call.command.name);
        call.reply.bulkOrNil(name);
        call.reply.integer(call.client.subscriptions.count());
    }

    private static void publish(Call call) {
        byte[] channel = call.bytes(1);
        String name = name(channel);
        require(call, Right.WRITE, call.key(1));
        VhostClients vhostClients = call.client.vhostClients();
        int receivers = 0;
        for (Client subscriber : vhostClients.channels.of(name)) {
            receivers += deliver(call, subscriber, null) ? 1 : 0;
        }
        List<String> patterns = vhostClients.patterns.names().stream()
                .filter(pattern -> Glob.matches(Call.ascii(pattern), channel))
                .toList();
        for (String pattern : patterns) {
            for (Client subscriber : vhostClients.patterns.of(pattern)) {
                receivers += deliver(call, subscriber, pattern) ? 1 : 0;
            }
        }
        if (receivers == 0) {
            call.keys().countDropped(DropReason.UNROUTABLE, 1);
        }
        call.reply.integer(receivers);
    }

    /** The right to read is checked for each message, which covers patterns and permissions that have changed. */
    private static boolean deliver(Call publish, Client subscriber, @Nullable String pattern) {
        if (subscriber.connection.isGone() || !subscriber.keys().may(Right.READ, publish.key(1))) {
            return false;
        }
        Outbox outbox = subscriber.connection.outbox();
        long backlogBytes =
                Math.min(subscriber.server.options.maxExchangeBytes(), outbox.unsentBytes() + outbox.roomBytes());
        int nameBytes = publish.bytes(1).length + (pattern == null ? 0 : pattern.length());
        if (outbox.unsentBytes() + FRAMING_BYTES + nameBytes + publish.bytes(2).length > backlogBytes) {
            subscriber.connection.drop("the subscriber is more than " + backlogBytes + " bytes behind");
            return false;
        }
        subscriber.connection.sendAside(message -> {
            message.push(pattern == null ? 3 : 4);
            message.bulk(pattern == null ? "message" : "pmessage");
            if (pattern != null) {
                message.bulk(Call.ascii(pattern));
            }
            message.bulk(publish.bytes(1));
            message.bulk(publish.bytes(2));
        });
        return true;
    }

    private static void channels(Call call) {
        if (call.count() > 3) {
            throw call.wrongOptions();
        }
        List<byte[]> names = call.client.vhostClients().channels.names().stream()
                .map(Call::ascii)
                .filter(name -> call.count() == 2 || Glob.matches(call.bytes(2), name))
                .filter(name -> call.keys().may(Right.READ, Bytes.of(name)))
                .toList();
        call.reply.bulks(names);
    }

    private static void countSubscribers(Call call) {
        call.reply.array(2 * (call.count() - 2));
        for (String name : names(call, 2)) {
            call.reply.bulk(Call.ascii(name));
            call.reply.integer(call.client.vhostClients().channels.of(name).size());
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
