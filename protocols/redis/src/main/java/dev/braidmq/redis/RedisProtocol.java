package dev.braidmq.redis;

import dev.braidmq.broker.protocol.Replicas;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.keyspace.events.EventClasses;
import dev.braidmq.net.CommitGate;
import dev.braidmq.net.Protocol;
import dev.braidmq.redis.collection.HashCommands;
import dev.braidmq.redis.collection.ListCommands;
import dev.braidmq.redis.collection.RandomCommands;
import dev.braidmq.redis.collection.ScanCommands;
import dev.braidmq.redis.collection.SetCommands;
import dev.braidmq.redis.collection.SetOperationCommands;
import dev.braidmq.redis.collection.SortCommands;
import dev.braidmq.redis.collection.SortedRangeCommands;
import dev.braidmq.redis.collection.SortedSetCommands;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.RedisConnection;
import dev.braidmq.redis.connection.RedisOptions;
import dev.braidmq.redis.connection.RedisServer;
import dev.braidmq.redis.key.BitfieldCommands;
import dev.braidmq.redis.key.BitmapCommands;
import dev.braidmq.redis.key.ExpiryCommands;
import dev.braidmq.redis.key.KeyCommands;
import dev.braidmq.redis.key.StringCommands;
import dev.braidmq.redis.script.ScriptCommands;
import dev.braidmq.redis.sentinel.Sentinel;
import dev.braidmq.redis.server.ClientCommands;
import dev.braidmq.redis.server.CommandInfoCommands;
import dev.braidmq.redis.server.ConfigCommands;
import dev.braidmq.redis.server.ConnectionCommands;
import dev.braidmq.redis.server.KeyspaceNotifications;
import dev.braidmq.redis.server.ObservingCommands;
import dev.braidmq.redis.server.PubSubCommands;
import dev.braidmq.redis.server.ServerCommands;
import dev.braidmq.redis.server.TransactionCommands;
import dev.braidmq.redis.server.WaitCommand;
import dev.braidmq.redis.stream.GroupCommands;
import dev.braidmq.redis.stream.PendingCommands;
import dev.braidmq.redis.stream.StreamCommands;
import dev.braidmq.redis.stream.StreamInfoCommands;
import dev.braidmq.redis.stream.StreamReadCommands;
import io.netty.channel.Channel;

/** Serves Redis's protocol, with every family of commands. */
public final class RedisProtocol implements Protocol, AutoCloseable {
    private final RedisServer server;

    public RedisProtocol(Engine engine, CommitGate gate, RedisOptions options, Sentinel sentinel) {
        this.server = new RedisServer(engine, gate, options);
        CommandTable commands = server.commands;
        ConnectionCommands.addTo(commands);
        ClientCommands.addTo(commands);
        ServerCommands.addTo(commands);
        ConfigCommands.addTo(commands);
        ObservingCommands.addTo(commands);
        sentinel.addTo(commands);
        CommandInfoCommands.addTo(commands);
        PubSubCommands.addTo(commands);
        TransactionCommands.addTo(commands);
        KeyCommands.addTo(commands);
        ExpiryCommands.addTo(commands);
        ScanCommands.addTo(commands);
        SortCommands.addTo(commands);
        StringCommands.addTo(commands);
        BitmapCommands.addTo(commands);
        BitfieldCommands.addTo(commands);
        ListCommands.addTo(commands);
        HashCommands.addTo(commands);
        SetCommands.addTo(commands);
        RandomCommands.addTo(commands);
        SortedSetCommands.addTo(commands);
        SortedRangeCommands.addTo(commands);
        SetOperationCommands.addTo(commands);
        StreamCommands.addTo(commands);
        StreamReadCommands.addTo(commands);
        GroupCommands.addTo(commands);
        PendingCommands.addTo(commands);
        StreamInfoCommands.addTo(commands);
        ScriptCommands.addTo(commands);
    }

    /** Adds WAIT, which asks after the other nodes. */
    void waitFor(Replicas replicas) {
        WaitCommand.addTo(server.commands, replicas);
    }

    /** Starts to publish keyspace notifications: of some classes in every vhost, and of those that a vhost turns on. */
    void publishKeyEvents(EventClasses everywhere) {
        server.engine.keyNotifier().serve(everywhere, new KeyspaceNotifications(server));
    }

    @Override
    public void accept(Channel channel, boolean overLimit) {
        Protocol.serve(new RedisConnection(server, channel, overLimit));
    }

    /** Frees Lua's memory, once the engine thread has ended. */
    @Override
    public void close() {
        server.scripts.close();
    }
}
