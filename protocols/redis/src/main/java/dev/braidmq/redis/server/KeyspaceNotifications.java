package dev.braidmq.redis.server;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.events.EventClasses;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.engine.keyspace.events.KeyNotifier;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.RedisServer;
import dev.braidmq.redis.connection.Subscriptions.Kind;
import dev.braidmq.redis.connection.VhostClients;

/** Publishes the events of keys to the subscribers in their vhost who may read those keys. */
public final class KeyspaceNotifications implements KeyNotifier.Listener {
    private static final String KEYSPACE = "__keyspace@";
    private static final String KEYEVENT = "__keyevent@";

    private final RedisServer server;

    public KeyspaceNotifications(RedisServer server) {
        this.server = server;
    }

    static boolean areSentTo(String channel) {
        return channel.startsWith(KEYSPACE) || channel.startsWith(KEYEVENT);
    }

    @Override
    public void happened(String vhost, int database, Bytes key, KeyEvent event, EventClasses classes) {
        VhostClients clients = server.clientsOf(vhost);
        if (clients == null
                || (clients.channels.names().isEmpty()
                        && clients.patterns.names().isEmpty())) {
            return;
        }
        if (classes.goToKeyspace()) {
            new Publication(KEYSPACE + database + "__:" + Call.raw(key.array()), Call.ascii(event.label()), key)
                    .sendTo(clients, Kind.CHANNEL);
        }
        if (classes.goToKeyevent()) {
            new Publication(KEYEVENT + database + "__:" + event.label(), key.array(), key)
                    .sendTo(clients, Kind.CHANNEL);
        }
    }
}
