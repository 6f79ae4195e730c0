package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.state.Database;
import dev.braidmq.engine.keyspace.state.KeyValue;
import dev.braidmq.shares.FairShares;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The keys that one client watches or waits on, within its share of the memory for that. */
public final class Watches {
    private record Watched(Database database, Bytes key) {}

    private final KeyAccess keys;
    private final KeyListeners listeners;
    private final FairShares.Share memory;
    private final Set<Watched> watched = new HashSet<>();
    private long watchedBytes;
    private boolean broken;

    Watches(KeyAccess keys) {
        this.keys = keys;
        this.listeners = keys.manager.listeners;
        this.memory = listeners.openShare();
    }

    /**
     * Takes a place in line at some keys. A waiter for a stream hears of any change; others only while the type is
     * theirs.
     */
    public Waiter await(List<Bytes> names, KeyType type, Waiter.Client client) {
        names.forEach(key -> keys.require(Right.READ, key));
        return new Waiter(listeners, memory, keys.database(), names, type, client);
    }

    public void watch(Bytes key) {
        keys.toAskAbout(key, KeyValue.class);
        long costBytes = KeyListeners.costOf(key);
        KeyListeners.requireRoom(memory, costBytes);
        if (watched.add(new Watched(keys.database(), key))) {
            listeners.watch(keys.database(), key, this);
            watchedBytes += costBytes;
            memory.add(costBytes);
        }
    }

    /** Whether a watched key has changed or expired, or cannot be read. */
    public boolean isBroken() {
        try {
            watched.forEach(one -> keys.manager.find(one.database, one.key, keys.nowMillis()));
        } catch (KeyspaceException unreadable) {
            broken = true;
        }
        return broken;
    }

    public void unwatch() {
        for (Watched one : watched) {
            listeners.unwatch(one.database, one.key, this);
        }
        watched.clear();
        memory.add(-watchedBytes);
        watchedBytes = 0;
        broken = false;
    }

    void keyChanged() {
        broken = true;
    }
}
