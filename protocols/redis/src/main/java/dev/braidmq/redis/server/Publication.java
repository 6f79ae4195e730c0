package dev.braidmq.redis.server;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.net.Outbox;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.Client;
import dev.braidmq.redis.connection.Subscriptions.Kind;
import dev.braidmq.redis.connection.VhostClients;
import dev.braidmq.redis.wire.Glob;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message on its way to a channel's subscribers. Like all output, it leaves once what came before it is committed. */
final class Publication {
    /** The most that a message takes besides its pattern, channel and payload. */
    private static final int FRAMING_BYTES = 64;

    private final String name;
    private final byte[] channel;
    private final byte[] payload;
    private final Bytes subject;

    /** @param subject what a subscriber must be allowed to read: the channel, or the key of a notification */
    Publication(String name, byte[] payload, Bytes subject) {
        this.name = name;
        this.channel = Call.ascii(name);
        this.payload = payload;
        this.subject = subject;
    }

    /** Returns how many subscriptions got it. */
    int sendTo(VhostClients clients, Kind kind) {
        boolean isSharded = kind == Kind.SHARD_CHANNEL;
        int receivers = 0;
        for (Client subscriber : clients.subscribers(kind).of(name)) {
            receivers += deliver(subscriber, isSharded ? "smessage" : "message", null) ? 1 : 0;
        }
        if (isSharded) {
            return receivers;
        }
        List<String> patterns = clients.patterns.names().stream()
                .filter(pattern -> Glob.matches(Call.ascii(pattern), channel))
                .toList();
        for (String pattern : patterns) {
            for (Client subscriber : clients.patterns.of(pattern)) {
                receivers += deliver(subscriber, "pmessage", pattern) ? 1 : 0;
            }
        }
        return receivers;
    }

    /** The right to read is checked for each message, which covers patterns and permissions that have changed. */
    private boolean deliver(Client subscriber, String type, @Nullable String pattern) {
        if (subscriber.connection.isGone() || !subscriber.keys().may(Right.READ, subject)) {
            return false;
        }
        Outbox outbox = subscriber.connection.outbox();
        long backlogBytes =
                Math.min(subscriber.server.options.maxExchangeBytes(), outbox.unsentBytes() + outbox.roomBytes());
        int nameBytes = channel.length + (pattern == null ? 0 : pattern.length());
        if (outbox.unsentBytes() + FRAMING_BYTES + nameBytes + payload.length > backlogBytes) {
            subscriber.connection.drop("the subscriber is more than " + backlogBytes + " bytes behind");
            return false;
        }
        subscriber.connection.sendAside(message -> {
            message.push(pattern == null ? 3 : 4);
            message.bulk(type);
            if (pattern != null) {
                message.bulk(Call.ascii(pattern));
            }
            message.bulk(channel);
            message.bulk(payload);
        });
        return true;
    }
}
