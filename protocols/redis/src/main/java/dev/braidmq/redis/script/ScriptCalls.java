package dev.braidmq.redis.script;

import dev.braidmq.engine.keyspace.DiskAllowance;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.Client;
import dev.braidmq.redis.connection.Command;
import dev.braidmq.redis.connection.DiskRules;
import dev.braidmq.redis.connection.Dispatcher;
import dev.braidmq.redis.connection.Errors;
import dev.braidmq.redis.connection.Flag;
import dev.braidmq.redis.lua.Script;
import dev.braidmq.redis.stream.StreamReadCommands;
import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.Reply;
import dev.braidmq.redis.wire.RequestDecoder;
import dev.braidmq.redis.wire.UnforeseenException;

/** Runs the commands of one run of a script. Closing it undoes a SELECT, which lasts only as long as the script. */
final class ScriptCalls implements AutoCloseable {
    private final Client client;
    private final boolean readOnly;
    private final Script script;
    private final long requestBytes;
    private final int database;
    private boolean metUnforeseen;

    /** What the keys took, if it is being tried without room. */
    private long bytesBeforeTrial = -1;

    ScriptCalls(Call call, Script script, boolean readOnly) {
        this.client = call.client;
        this.readOnly = readOnly;
        this.script = script;
        this.requestBytes = DiskRules.sizeOf(call.arguments);
        this.database = client.keys().selected();
    }

    /** Runs a command that has at least its name. If it throws a RedisException, what it has replied is to be dropped. */
    void run(byte[][] request, Reply reply) {
        try {
            Dispatcher.invoke(new Call(client, admit(request), request, reply, true));
        } catch (UnforeseenException error) {
            metUnforeseen = true;
            throw error;
        }
    }

    /** Gives the script's own failure the kind of its commands' errors, of which only the text passes through Lua. */
    RedisException classify(RedisException failure) {
        return metUnforeseen ? new UnforeseenException(failure.text()) : failure;
    }

    @Override
    public void close() {
        client.keys().select(database);
        if (bytesBeforeTrial >= 0) {
            script.grewWhenTried = client.keys().datasetBytes() > bytesBeforeTrial;
        }
    }

    private Script.Writes writes() {
        return ScriptWrites.of(script, client.server.commands);
    }

    private Command admit(byte[][] request) {
        Command command = client.server.commands.find(request);
        if (command == null) {
            throw RedisException.error("Unknown Redis command called from script");
        }
        if (!command.accepts(request.length)) {
            throw RedisException.error("Wrong number of args calling Redis command from script");
        }
        if (command.is(Flag.NO_SCRIPT)) {
            throw RedisException.error("This Redis command is not allowed from script");
        }
        if (readOnly && command.is(Flag.WRITE)) {
            throw RedisException.error("Write commands are not allowed from read-only scripts.");
        }
        int maxBytes = client.server.options.maxArgumentBytes();
        for (byte[] argument : request) {
            if (argument.length > maxBytes) {
                throw Errors.unforeseen(RequestDecoder.explainTooLarge(argument.length, maxBytes));
            }
        }
        if (command.is(Flag.WRITE)) {
            Errors.requireRoomToFinish(client);
            boolean isForDeleting = !client.keys().hasChanged() && admitFirstWrite(command, request);
            if (command.is(Flag.ADDS) && !isForDeleting) {
                ScriptWrites.note(script, command);
                DiskRules.requireRoom(client, DiskRules.sizeOf(request), writes() == Script.Writes.ENQUEUES);
            }
        }
        if (command.keys.afterStreams() && StreamReadCommands.asksToBlock(request)) {
            throw RedisException.error(Call.raw(request[0]) + " command is not allowed with BLOCK option from scripts");
        }
        return command;
    }

    /**
     * Refuses a script that may add if it might not finish, and returns whether the write serves to delete. A script that begins
     * so is tried all the same, until a run of it leaves the keys larger.
     */
    private boolean admitFirstWrite(Command command, byte[][] request) {
        DiskAllowance disk = client.keys().disk();
        boolean hasRoom = !DiskRules.mightNotFinish(client, requestBytes);
        if (hasRoom) {
            script.grewWhenTried = false;
            if (!disk.isLow()) {
                return false;
            }
        }
        if (Deletions.isNote(command, request) && disk.hasRoomToNote(requestBytes)) {
            return true;
        }
        boolean deletes = Deletions.deletes(command, request);
        if (!hasRoom && writes() != Script.Writes.REMOVES) {
            if (!deletes || script.grewWhenTried || !disk.hasRoomToDelete(requestBytes)) {
                throw DiskRules.reserveReached();
            }
            bytesBeforeTrial = client.keys().datasetBytes();
        }
        return deletes;
    }
}
