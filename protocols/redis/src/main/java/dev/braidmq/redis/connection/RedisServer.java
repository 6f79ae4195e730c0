package dev.braidmq.redis.connection;

import dev.braidmq.engine.Engine;
import dev.braidmq.net.CommitGate;
import dev.braidmq.redis.lua.Scripts;
import dev.braidmq.redis.wire.RespReply;
import dev.braidmq.shares.FairShares;
import java.util.HashMap;
import java.util.Map;

/** What all Redis connections share: the command table, the scripts, the memory bound and the counters. */
public final class RedisServer {
    public final Engine engine;
    final CommitGate gate;
    public final RedisOptions options;
    final FairShares clientMemory;
    final FairShares spilledReplies = Replies.spilledTotal();
    public final Scripts scripts;
    public final CommandTable commands = new CommandTable();
    public final long startNanos = System.nanoTime();

    /** Commands never overlap, so one reply serves them all. */
    public final RespReply reply = new RespReply();

    /** For what is sent to other clients while a command's reply is being built. */
    final RespReply message = new RespReply();

    public long connectionCount;
    public long commandCount;

    private final Map<String, VhostClients> vhosts = new HashMap<>();

    public RedisServer(Engine engine, CommitGate gate, RedisOptions options) {
        this.engine = engine;
        this.gate = gate;
        this.options = options;
        this.clientMemory = ClientMemory.total(engine, options.maxExchangeBytes());
        this.scripts = new Scripts(options.scriptLimits());
    }

    VhostClients join(String vhost, Client client) {
        VhostClients vhostClients = vhosts.computeIfAbsent(vhost, VhostClients::new);
        vhostClients.clients.put(client.id, client);
        return vhostClients;
    }

    void leave(VhostClients vhostClients, Client client) {
        vhostClients.clients.remove(client.id);
        if (vhostClients.clients.isEmpty()) {
            vhosts.remove(vhostClients.vhost);
        }
    }
}
