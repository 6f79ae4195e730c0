package dev.braidmq.redis.connection;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.KeyspaceException;
import dev.braidmq.engine.keyspace.NotLoaded;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.redis.stats.CommandStats;
import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.RespReply;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Decides whether one client's request is refused, queued, put off or run, and sends its reply. */
public final class Dispatcher {
    /** How a step of a command went. */
    enum Outcome {
        /** It has been answered, if only with an error, or has blocked. */
        DONE,
        NOTHING_TO_TAKE,
        /** It has changed nothing, and its reply must wait until others' output has drained. */
        NO_ROOM
    }

    final CommandObserver observer = new CommandObserver();

    private final Client client;
    private final RedisConnection connection;
    private final RedisServer server;
    private final Engine engine;
    private final RespReply reply;

    /** Whether the keys of the request that is waiting have been loaded. */
    private boolean warmed;

    /** Nobody knows how large a reply is that did not fit, so it waits for twice the room. */
    private int awaitedRoomBytes;

    /** Whether the last attempt was answered with an error. */
    private boolean failed;

    Dispatcher(Client client) {
        this.client = client;
        this.connection = client.connection;
        this.server = client.server;
        this.engine = server.engine;
        this.reply = server.reply;
    }

    /** Runs a handler, and throws whatever the engine refuses as the error that Redis would give. */
    public static void invoke(Call call) {
        CommandStats nested = call.nested ? CommandObserver.beginNested(call) : null;
        try {
            call.command.handler.run(call);
            call.noteReads();
        } catch (RedisException | Refusal | KeyspaceException failure) {
            if (nested != null) {
                nested.failedCount++;
            }
            throw failure instanceof RedisException error ? error : Errors.of(failure);
        }
    }

    /** Returns false if the request must wait. The connection is then paused, and is to offer it again. */
    boolean dispatch(byte[][] request) {
        Command command = server.commands.find(request);
        client.lastCommand = command == null ? "NULL" : command.name;
        if (command == null) {
            refuseUnknown(request);
            return true;
        }
        try {
            admit(command, request);
            if (client.transaction.isOpen() && !command.is(Flag.UNQUEUED)) {
                client.transaction.queue(command, request);
                beginReply().status("QUEUED");
                connection.send(reply);
                return true;
            }
        } catch (RedisException refusal) {
            CommandObserver.rejected(client, command);
            refuse(command, refusal);
            return true;
        }
        Call call = new Call(client, command, request, reply, false);
        if (!client.isLoggedIn()) {
            answer(() -> invoke(call));
            return true;
        }
        client.enterInLog(command);
        return mayStart(call) && run(call);
    }

    /** Runs a step that touches no key and writes a small reply, or fails, and sends the outcome. */
    void answer(Runnable step) {
        beginReply();
        try {
            step.run();
        } catch (RedisException error) {
            beginReply().error(error.text());
        }
        connection.send(reply);
    }

    /** Runs a step between the beginning and the end of a command, and sends its reply if it has one. */
    Outcome attempt(BooleanSupplier step, boolean repeatable) {
        int maxBytes = server.options.maxExchangeBytes();
        int limitBytes = repeatable
                ? (int) Math.min(
                        maxBytes,
                        Math.max(Replies.CROWDED_BYTES, connection.outbox().roomBytes()))
                : maxBytes;
        beginReply().setLimit(limitBytes);
        try {
            if (!step.getAsBoolean()) {
                return Outcome.NOTHING_TO_TAKE;
            }
        } catch (RedisException error) {
            if (limitBytes < maxBytes && error instanceof RespReply.TooLarge) {
                awaitedRoomBytes = Math.min(maxBytes, 2 * limitBytes);
                return Outcome.NO_ROOM;
            }
            beginReply().error(error.text());
        } catch (Refusal | KeyspaceException refusal) {
            beginReply().error(Errors.of(refusal).text());
        } catch (Error e) {
            // It cannot be left to the connection: ending the command serves waiters, which may close the batch.
            engine.abandon(e);
            throw e;
        }
        failed = reply.isError();
        connection.send(reply);
        return Outcome.DONE;
    }

    /** Whether what has had to wait for room is worth another try. */
    boolean hasMoreRoom() {
        return !connection.outbox().isExhausted() && connection.outbox().roomBytes() >= awaitedRoomBytes;
    }

    /** Answers a request that cannot run at all, which also dooms a transaction. */
    void refuse(@Nullable Command command, RedisException error) {
        if (command != null && command.name.equals("exec")) {
            client.transaction.end();
            beginReply().error(Transaction.aborted(error).text());
        } else {
            client.transaction.doom();
            beginReply().error(error.text());
        }
        connection.send(reply);
    }

    private boolean mayStart(Call call) {
        boolean compound = call.command.is(Flag.COMPOUND);
        if ((compound || call.command.is(Flag.ADDS))
                && engine.admit(Admission.Work.PUBLISH).waits()) {
            connection.awaitDisk();
            return false;
        }
        if (compound && connection.outbox().isExhausted()) {
            awaitedRoomBytes = 0;
            connection.awaitRoom();
            return false;
        }
        if (compound && !warmed && !client.keys().warm(keysToWarm(call), connection::loaded)) {
            warmed = true;
            connection.awaitLoad();
            return false;
        }
        warmed = false;
        return true;
    }

    private List<Bytes> keysToWarm(Call call) {
        return client.transaction.isOpen()
                ? client.transaction.keysToRead()
                : call.command.keys.find(call.arguments).stream().map(Bytes::of).toList();
    }

    /** The reply is sent before the end, where the clients that this command has woken build theirs. */
    private boolean run(Call call) {
        if (call.command.is(Flag.BLOCKING) && connection.isOutputLost()) {
            return true;
        }
        Keys keys = client.keys();
        VhostClients vhost = client.vhostClients();
        boolean repeatable = !call.command.is(Flag.COMPOUND);
        keys.begin(repeatable);
        client.lastCommandMillis = keys.uptimeMillis();
        try {
            BooleanSupplier step = () -> {
                invoke(call);
                return true;
            };
            observer.begin(call, vhost);
            if (attempt(step, repeatable) == Outcome.DONE) {
                observer.ran(call, vhost, keys.selected(), failed);
                return true;
            }
            connection.awaitRoom();
        } catch (NotLoaded cold) {
            connection.awaitLoad();
            cold.load(connection::loaded);
        } finally {
            keys.end();
        }
        return false;
    }

    /** A web page can make a browser on the broker's host post lines that would pass for inline commands. */
    private void refuseUnknown(byte[][] request) {
        if (Call.spells(request[0], "post") || Call.spells(request[0], "host:")) {
            connection.drop("it sent HTTP to the Redis port");
        } else {
            refuse(null, server.commands.unknown(request));
        }
    }

    private void admit(Command command, byte[][] request) {
        if (!command.accepts(request.length)) {
            throw RedisException.arity(command.name);
        }
        if (!client.isLoggedIn() && !command.is(Flag.NO_AUTH)) {
            throw client.notLoggedIn("NOAUTH Authentication required.");
        }
        if (client.transaction.isOpen() && command.is(Flag.NO_MULTI)) {
            throw RedisException.error("Command not allowed inside a transaction");
        }
        if (command.is(Flag.ADDS)) {
            if (client.transaction.isOpen()) {
                DiskRules.requireRoomToQueue(
                        client, DiskRules.sizeOf(request), DiskRules.enqueuesInTransaction(command));
            } else {
                DiskRules.requireRoom(client, DiskRules.sizeOf(request), command.is(Flag.ENQUEUES));
            }
        }
        if (client.version == 2 && client.subscriptions.count() > 0 && !command.is(Flag.WHILE_SUBSCRIBED)) {
            throw RedisException.error("Can't execute '" + command.name + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE"
                    + " / PING / QUIT / RESET are allowed in this context");
        }
    }

    private RespReply beginReply() {
        return reply.begin(client.version, server.options.maxExchangeBytes());
    }
}
