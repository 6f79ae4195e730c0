package dev.braidmq.redis.connection;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.Waiter;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.Reply;
import dev.braidmq.redis.wire.RequestDecoder;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A command that waits for one of its keys to have something for it. */
public final class BlockedCommand implements Waiter.Client {
    /** The timeout of a command that is not to wait at all. A timeout of 0 is for ever. */
    public static final long NO_WAIT = -1;

    /** How much a blocked client may send ahead. It is read all the while, so that its hang-up is seen. */
    private static final int MAX_INPUT_BYTES = 4 << 20;

    private static final long MAX_TIMEOUT_MILLIS = Duration.ofDays(36_500).toMillis();

    private final Client client;
    private final Predicate<Bytes> take;
    private final Consumer<Reply> timeoutReply;
    private final ClientMemory.Reservation memory;
    private final long requestBytes;
    private final Waiter waiter;
    private final @Nullable Future<?> timer;
    private boolean awaitingRoom;
    private boolean over;

    private BlockedCommand(
            Call call,
            List<Bytes> keys,
            KeyType type,
            long timeoutMillis,
            Predicate<Bytes> take,
            Consumer<Reply> timeoutReply) {
        this.client = call.client;
        this.take = take;
        this.timeoutReply = timeoutReply;
        this.memory = client.connection.memory.open();
        this.requestBytes = RequestDecoder.sizeOf(call.arguments);
        this.waiter = call.keys().watches().await(keys, type, this);
        if (!memory.resize(requestBytes)) {
            waiter.cancel();
            throw RedisException.error("the request is too large to be kept waiting");
        }
        this.timer = timeoutMillis == 0 || timeoutMillis > MAX_TIMEOUT_MILLIS
                ? null
                : client.connection.schedule(Duration.ofMillis(timeoutMillis), () -> interrupt(null));
    }

    /** Reads a timeout in seconds, which may have a fraction, and returns it in milliseconds. */
    public static long timeoutMillis(Call call, int index) {
        double millis = Math.ceil(1000 * call.decimal(index, "timeout is not a float or out of range"));
        // In Redis, one that is too large for 64 bits turns negative.
        return checked(millis >= 0x1p63 ? -1 : (long) millis);
    }

    public static long checked(long timeoutMillis) {
        if (timeoutMillis < 0) {
            throw RedisException.error("timeout is negative");
        }
        return timeoutMillis;
    }

    /** Takes from the first key that has something, or else waits. To take is to reply and return true, or do nothing. */
    public static void takeOrWait(
            Call call, List<Bytes> keys, KeyType type, long timeoutMillis, Predicate<Bytes> take) {
        for (Bytes key : keys) {
            if (take.test(key)) {
                return;
            }
        }
        await(call, keys, type, timeoutMillis, take);
    }

    /** Blocks the client, or replies with nil if it cannot wait. */
    public static void await(Call call, List<Bytes> keys, KeyType type, long timeoutMillis, Predicate<Bytes> take) {
        if (call.nested || timeoutMillis == NO_WAIT) {
            call.reply.nilArray();
        } else {
            call.client.blocked = new BlockedCommand(call, keys, type, timeoutMillis, take, Reply::nilArray);
        }
    }

    /** Blocks the client on no key, until the time is up or {@link #interrupt} is called. */
    public static BlockedCommand suspend(Call call, long timeoutMillis, Consumer<Reply> reply) {
        BlockedCommand blocked = new BlockedCommand(call, List.of(), KeyType.LIST, timeoutMillis, key -> false, reply);
        call.client.blocked = blocked;
        return blocked;
    }

    /** What has just been added is in memory. Anything else is read at once, so that nobody behind can get ahead. */
    @Override
    public void serve(Bytes key) {
        RedisConnection connection = client.connection;
        if (connection.isGone() || awaitingRoom || connection.outbox().isOverfull()) {
            return;
        }
        Keys keys = client.keys();
        keys.begin(false);
        try {
            switch (connection.dispatcher.attempt(() -> take.test(key), true)) {
                case DONE -> end();
                case NO_ROOM -> awaitRoom();
                case NOTHING_TO_TAKE -> {}
            }
        } finally {
            keys.end();
        }
    }

    /** Looks at its keys again, after it has had to let its turn pass. */
    void retry() {
        waiter.retry();
    }

    /** Whether so much input may wait behind it. */
    boolean mayHold(int inputBytes) {
        return inputBytes <= MAX_INPUT_BYTES && memory.resize(requestBytes + inputBytes);
    }

    /** Ends the wait with an error, or with the reply of a timeout. */
    public void interrupt(@Nullable String error) {
        if (over) {
            return;
        }
        if (!client.replyMode.isSilent()) {
            client.connection.sendAside(error == null ? timeoutReply : reply -> reply.error(error));
        }
        end();
    }

    public boolean isOver() {
        return over;
    }

    void end() {
        over = true;
        waiter.cancel();
        memory.release();
        if (timer != null) {
            timer.cancel(false);
        }
        client.blocked = null;
        client.connection.unblocked();
    }

    private void awaitRoom() {
        awaitingRoom = true;
        client.connection.whenRoom(() -> !over, () -> {
            awaitingRoom = false;
            retry();
        });
    }
}
