package dev.braidmq.redis.connection;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.net.CommitGate;
import dev.braidmq.redis.lua.Scripts;
import dev.braidmq.redis.stats.SlowLog;
import dev.braidmq.redis.stats.VhostStats;
import dev.braidmq.redis.wire.RespReply;
import dev.braidmq.shares.FairShares;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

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

    /** Tells one engine's counts from those of the next, as after a restart or a change of leader. */
    public final String runId = String.format("%040x", new BigInteger(160, ThreadLocalRandom.current()));

    public long rejectedConnectionCount;
    long lastClientId;

    private final Map<String, VhostClients> vhosts = new HashMap<>();
    private final SlowLog.Total slowLogs = new SlowLog.Total();

    /** An entry goes with its vhost, so a new one of the same name begins afresh. */
    private final Map<Vhost, VhostStats> stats = new WeakHashMap<>();

    public RedisServer(Engine engine, CommitGate gate, RedisOptions options) {
        this.engine = engine;
        this.gate = gate;
        this.options = options;
        this.clientMemory = ClientMemory.total(engine, options.maxExchangeBytes());
        this.scripts = new Scripts(options.scriptLimits());
    }

    /** Returns null if the vhost has no client. */
    public @Nullable VhostClients clientsOf(String vhost) {
        return vhosts.get(vhost);
    }

    VhostClients join(Vhost vhost, Client client) {
        VhostClients vhostClients = vhosts.computeIfAbsent(
                vhost.name(),
                name -> new VhostClients(name, stats.computeIfAbsent(vhost, absent -> new VhostStats(slowLogs))));
        vhostClients.clients.put(client.id, client);
        return vhostClients;
    }

    void leave(VhostClients vhostClients, Client client) {
        client.reportTraffic(vhostClients.stats);
        vhostClients.monitors.remove(client);
        vhostClients.clients.remove(client.id);
        if (vhostClients.clients.isEmpty()) {
            vhosts.remove(vhostClients.vhost);
        }
    }
}
