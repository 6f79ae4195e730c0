package dev.braidmq.redis.server;

import static dev.braidmq.redis.connection.Flag.NO_SCRIPT;
import static dev.braidmq.redis.connection.KeyPositions.NONE;

import dev.braidmq.broker.protocol.Replicas;
import dev.braidmq.redis.connection.BlockedCommand;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.Client;
import dev.braidmq.redis.connection.CommandTable;
import java.time.Duration;
import java.util.function.IntSupplier;

/** One WAIT, which counts the other nodes that have all that came before it. Nothing announces their progress, so it polls. */
public final class WaitCommand {
    private static final long MAX_POLL_MILLIS = 250;

    private final Client client;
    private final Replicas replicas;
    private final long wanted;
    private final BlockedCommand blocked;
    private IntSupplier holding = () -> 0;

    private WaitCommand(Call call, Replicas replicas, long wanted, long timeoutMillis) {
        this.client = call.client;
        this.replicas = replicas;
        this.wanted = wanted;
        this.blocked = BlockedCommand.suspend(call, timeoutMillis, reply -> reply.integer(holding.getAsInt()));
    }

    public static void addTo(CommandTable table, Replicas replicas) {
        table.add("wait", 3, NONE, call -> run(call, replicas), NO_SCRIPT);
    }

    /** A transaction has not committed while it runs, so no other node has it. */
    private static void run(Call call, Replicas replicas) {
        long wanted = call.integer(1);
        long timeoutMillis = BlockedCommand.checked(call.integer(2, "timeout is not an integer or out of range"));
        if (call.nested) {
            call.reply.integer(0);
        } else {
            WaitCommand wait = new WaitCommand(call, replicas, wanted, timeoutMillis);
            call.client.connection.afterCommit(wait::begin);
        }
    }

    private void begin() {
        holding = replicas.holdingWhatIsCommitted();
        poll(1);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A poll after the end does nothing.
    private void poll(long nextMillis) {
        if (holding.getAsInt() >= wanted) {
            blocked.interrupt(null);
        } else if (!blocked.isOver()) {
            client.connection.schedule(
                    Duration.ofMillis(nextMillis), () -> poll(Math.min(MAX_POLL_MILLIS, 2 * nextMillis)));
        }
    }
}
