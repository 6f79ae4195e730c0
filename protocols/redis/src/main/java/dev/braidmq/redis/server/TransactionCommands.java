package dev.braidmq.redis.server;

import static dev.braidmq.redis.connection.Flag.COMPOUND;
import static dev.braidmq.redis.connection.Flag.NO_SCRIPT;
import static dev.braidmq.redis.connection.Flag.UNQUEUED;
import static dev.braidmq.redis.connection.KeyPositions.NONE;

import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.Client;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.DiskRules;
import dev.braidmq.redis.connection.Dispatcher;
import dev.braidmq.redis.connection.Errors;
import dev.braidmq.redis.connection.Flag;
import dev.braidmq.redis.connection.KeyPositions;
import dev.braidmq.redis.connection.Transaction;
import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.RespReply;
import dev.braidmq.redis.wire.UnforeseenException;
import java.util.List;

/** MULTI, EXEC and WATCH. */
public final class TransactionCommands {
    /** What each command may still reply after those before it have used up the limit. */
    private static final int SPARE_REPLY_BYTES = 128;

    private TransactionCommands() {}

    public static void addTo(CommandTable table) {
        table.add("multi", 1, NONE, TransactionCommands::multi, NO_SCRIPT, UNQUEUED);
        table.add("exec", 1, NONE, TransactionCommands::exec, NO_SCRIPT, UNQUEUED, COMPOUND);
        table.add("discard", 1, NONE, TransactionCommands::discard, NO_SCRIPT, UNQUEUED);
        table.add("watch", -2, KeyPositions.ALL, TransactionCommands::watch, NO_SCRIPT, UNQUEUED);
        table.add("unwatch", 1, NONE, TransactionCommands::unwatch, NO_SCRIPT);
    }

    private static void watch(Call call) {
        if (call.client.transaction.isOpen()) {
            throw RedisException.error("WATCH inside MULTI is not allowed");
        }
        call.keysFrom(1, call.count()).forEach(key -> call.client.transaction.watch(call.keys(), key));
        call.reply.ok();
    }

    private static void unwatch(Call call) {
        call.client.transaction.unwatch();
        call.reply.ok();
    }

    private static void multi(Call call) {
        if (call.client.transaction.isOpen()) {
            throw RedisException.error("MULTI calls can not be nested");
        }
        call.client.transaction.begin();
        call.reply.ok();
    }

    private static void discard(Call call) {
        if (!call.client.transaction.isOpen()) {
            throw RedisException.error("DISCARD without MULTI");
        }
        call.client.transaction.end();
        call.reply.ok();
    }

    private static void exec(Call call) {
        Transaction transaction = call.client.transaction;
        if (!transaction.isOpen()) {
            throw RedisException.error("EXEC without MULTI");
        }
        List<Transaction.Queued> queued = transaction.queued();
        boolean doomed = transaction.isDoomed();
        boolean overtaken = transaction.isWatchBroken();
        transaction.end();
        if (doomed) {
            throw new RedisException("EXECABORT Transaction discarded because of previous errors.");
        }
        try {
            if (any(queued, COMPOUND) && any(queued, Flag.WRITE)) {
                Errors.requireRoomToFinish(call.client);
            }
            requireDiskSpace(call.client, queued);
        } catch (RedisException full) {
            throw Transaction.aborted(full);
        }
        if (overtaken) {
            call.reply.nilArray();
        } else {
            runAll(call.client, queued);
        }
    }

    /** A script might be refused after an earlier command has taken something, so the transaction is refused instead. */
    private static void requireDiskSpace(Client client, List<Transaction.Queued> queued) {
        long sizeBytes = 0;
        int writers = 0;
        boolean enqueues = false;
        for (Transaction.Queued each : queued) {
            if (each.command.is(Flag.WRITE) || each.command.is(COMPOUND)) {
                sizeBytes += DiskRules.sizeOf(each.request);
                writers++;
                enqueues |= DiskRules.enqueuesInTransaction(each.command);
            }
        }
        if (writers > 1
                && (client.keys().disk().beganOvergrown()
                        || (DiskRules.mightNotFinish(client, sizeBytes) && any(queued, COMPOUND)))) {
            throw DiskRules.reserveReached();
        }
        if (any(queued, Flag.ADDS)) {
            DiskRules.requireRoom(client, sizeBytes, enqueues);
        }
    }

    private static boolean any(List<Transaction.Queued> queued, Flag flag) {
        return queued.stream().anyMatch(each -> each.command.is(flag));
    }

    private static void runAll(Client client, List<Transaction.Queued> queued) {
        RespReply reply = client.server.reply;
        int limitBytes = reply.limitBytes();
        reply.array(queued.size());
        boolean mayWrite = true;
        for (Transaction.Queued each : queued) {
            if (!mayWrite && (each.command.is(Flag.WRITE) || each.command.is(COMPOUND))) {
                reply.error("ERR not run, because an earlier command of the transaction was refused");
                continue;
            }
            int mark = reply.size();
            reply.setLimit(Math.max(limitBytes, mark + SPARE_REPLY_BYTES));
            try {
                Dispatcher.invoke(new Call(client, each.command, each.request, reply, true));
            } catch (RedisException error) {
                reply.truncate(mark);
                reply.error(error.text());
                client.vhostClients().stats.countError(error.text());
                mayWrite &= !(error instanceof UnforeseenException);
            }
        }
    }
}
