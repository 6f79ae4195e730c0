package dev.braidmq.redis.connection;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.Watches;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.RequestDecoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands that one client has queued since MULTI, and whether it watches keys. */
public final class Transaction {
    private static final int COMMAND_OVERHEAD_BYTES = 48;
    private static final int MAX_KEYS_TO_READ = 64;

    /** A command that waits for EXEC. */
    public static final class Queued {
        public final Command command;
        public final byte[][] request;

        Queued(Command command, byte[][] request) {
            this.command = command;
            this.request = request;
        }
    }

    private final ClientMemory.Reservation memory;
    private List<Queued> queued = List.of();
    private boolean open;
    private boolean doomed;
    private @Nullable Watches watching;
    private boolean watchesLost;

    Transaction(ClientMemory.Reservation memory) {
        this.memory = memory;
    }

    public static RedisException aborted(RedisException cause) {
        return new RedisException(
                "EXECABORT Transaction discarded because of: " + cause.text().replaceFirst("^ERR ", ""));
    }

    public boolean isOpen() {
        return open;
    }

    public boolean isDoomed() {
        return doomed;
    }

    public List<Queued> queued() {
        return queued;
    }

    /** Returns the first keys that are named by commands that do not just add. */
    List<Bytes> keysToRead() {
        List<Bytes> keys = new ArrayList<>();
        for (Queued each : queued) {
            if (keys.size() < MAX_KEYS_TO_READ && !each.command.is(Flag.ADDS)) {
                each.command.keys.find(each.request).forEach(key -> keys.add(Bytes.of(key)));
            }
        }
        return keys;
    }

    public void watch(Keys keys, Bytes key) {
        watching = keys.watches();
        watching.watch(key);
    }

    public boolean isWatchBroken() {
        return watchesLost || (watching != null && watching.isBroken());
    }

    /** Watches end with their session, after which nothing is known of the keys. */
    void loseWatches() {
        watchesLost |= watching != null;
        watching = null;
    }

    public void unwatch() {
        if (watching != null) {
            watching.unwatch();
        }
        watching = null;
        watchesLost = false;
    }

    public void begin() {
        open = true;
        queued = new ArrayList<>();
    }

    void queue(Command command, byte[][] request) {
        if (doomed) {
            return;
        }
        if (!memory.add(RequestDecoder.sizeOf(request) + COMMAND_OVERHEAD_BYTES)) {
            throw RedisException.error("the transaction is larger than the broker can hold; send it in parts");
        }
        queued.add(new Queued(command, request));
    }

    /** Makes EXEC fail, if a transaction is open. */
    void doom() {
        doomed = open;
        queued = List.of();
        memory.release();
    }

    public void end() {
        open = false;
        doom();
        unwatch();
    }
}
