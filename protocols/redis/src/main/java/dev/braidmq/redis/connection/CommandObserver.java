package dev.braidmq.redis.connection;

import dev.braidmq.redis.stats.CommandStats;
import dev.braidmq.redis.stats.SlowLog;
import dev.braidmq.redis.stats.VhostStats;
import org.jspecify.annotations.Nullable;

/**
 * Tells a vhost's statistics, slow log and monitors of one client's commands. It reads no clock: a request is timed by its
 * connection's time slice.
 */
final class CommandObserver {
    /** The request that has run and has yet to be timed, and where it counts. It may have logged its client out. */
    private @Nullable Call untimed;

    private @Nullable CommandStats untimedStats;
    private @Nullable SlowLog slowLog;

    /** Notes a command of a transaction or script, which is about to run and cannot be run again. */
    static CommandStats beginNested(Call call) {
        VhostClients vhost = call.client.vhostClients();
        if (!vhost.monitors.isEmpty()) {
            vhost.monitors.show(call, call.keys().selected());
        }
        CommandStats stats = statsOf(vhost.stats, call.command);
        stats.callCount++;
        return stats;
    }

    static void rejected(Client client, Command command) {
        if (client.isLoggedIn()) {
            statsOf(client.vhostClients().stats, command).rejectedCount++;
        }
    }

    /** A script is shown before its commands. Anything else is shown once it has run, since it may have to run again. */
    void begin(Call call, VhostClients vhost) {
        if (!vhost.monitors.isEmpty() && isScript(call.command)) {
            vhost.monitors.show(call, call.keys().selected());
        }
    }

    void ran(Call call, VhostClients vhost, int database, boolean failed) {
        if (!vhost.monitors.isEmpty() && !isScript(call.command)) {
            vhost.monitors.show(call, database);
        }
        CommandStats stats = statsOf(vhost.stats, call.command);
        stats.callCount++;
        stats.failedCount += failed ? 1 : 0;
        untimed = call;
        untimedStats = stats;
        slowLog = vhost.stats.slowLog;
    }

    /** Takes the time of the last request, which may have been refused or queued and then has none. */
    void took(long nanos) {
        Call call = untimed;
        untimed = null;
        if (call != null && untimedStats != null && slowLog != null) {
            untimedStats.time(nanos);
            if (slowLog.isSlow(nanos)) {
                Client client = call.client;
                slowLog.add(
                        client.server.engine.nowMillis(),
                        nanos,
                        Passwords.hide(call),
                        client.connection.peer(),
                        client.name);
            }
        }
    }

    private static boolean isScript(Command command) {
        return command.is(Flag.COMPOUND) && !command.name.equals("exec");
    }

    private static CommandStats statsOf(VhostStats stats, Command command) {
        return stats.of(command.number, command.name);
    }
}
