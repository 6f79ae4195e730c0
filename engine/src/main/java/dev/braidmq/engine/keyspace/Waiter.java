package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.state.Database;
import dev.braidmq.shares.FairShares;
import java.util.ArrayList;
import java.util.List;

/** A client that waits for one of some keys to have something for it. Volatile. */
public final class Waiter {
    /** Hears, between commands, that a key may have something. */
    public interface Client {
        /** Runs its command again and cancels the waiter, or does nothing and keeps its place. */
        void serve(Bytes key);
    }

    final KeyType type;
    final Client client;

    private final KeyListeners listeners;
    private final FairShares.Share share;
    private final long serial;
    private final long costBytes;
    private final List<WaiterQueue> queues = new ArrayList<>(1);

    Waiter(
            KeyListeners listeners,
            FairShares.Share share,
            Database database,
            List<Bytes> keys,
            KeyType type,
            Client client) {
        this.listeners = listeners;
        this.share = share;
        this.type = type;
        this.client = client;
        this.serial = listeners.nextSerial();
        this.costBytes = keys.stream().mapToLong(KeyListeners::costOf).sum();
        KeyListeners.requireRoom(share, costBytes);
        share.add(costBytes);
        for (Bytes key : keys) {
            WaiterQueue queue = listeners.openQueue(database, key);
            queue.join(serial, this);
            queues.add(queue);
        }
    }

    /** Offers it what its keys have now, after it has had to let its turn pass. Call it between commands. */
    public void retry() {
        queues.forEach(listeners::wake);
        listeners.serveWaiters();
    }

    public void cancel() {
        if (!queues.isEmpty()) {
            queues.forEach(queue -> queue.leave(serial));
            queues.clear();
            share.add(-costBytes);
        }
    }
}
