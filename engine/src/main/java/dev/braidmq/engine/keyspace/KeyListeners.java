package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.state.Database;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.shares.FairShares;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The clients that are blocked on keys or watch them. It tells them of changes, and bounds the memory that they take. */
final class KeyListeners {
    /** For all the keys that clients wait on or watch, beyond a few for each. */
    private static final long MAX_BYTES = 32 << 20;

    private static final int SMALL_CLIENT_BYTES = 4 << 10;

    /** About what it takes to listen to a key, besides the key. */
    private static final int KEY_BYTES = 256;

    // A database is in these only while it has a listener.
    private final Map<Database, Map<Bytes, WaiterQueue>> waiters = new HashMap<>();
    private final Map<Database, Map<Bytes, Set<Watches>>> watchers = new HashMap<>();

    private final ArrayDeque<WaiterQueue> ready = new ArrayDeque<>();
    private final FairShares memory;
    private long lastSerial;
    private boolean serving;

    KeyListeners(MemoryBudget budget) {
        this.memory = budget.openPool(MAX_BYTES).share(Long.MAX_VALUE, SMALL_CLIENT_BYTES);
    }

    static long costOf(Bytes key) {
        return KEY_BYTES + (long) key.length();
    }

    FairShares.Share openShare() {
        return memory.open();
    }

    /** Refuses unless a client has room to listen to more keys. */
    static void requireRoom(FairShares.Share share, long moreBytes) {
        if (moreBytes > share.room()) {
            throw KeyspaceException.tooLarge("too many keys are watched or waited on; name fewer");
        }
    }

    /** Numbers waiters in the order that they came. */
    long nextSerial() {
        return ++lastSerial;
    }

    WaiterQueue openQueue(Database database, Bytes key) {
        return waiters.computeIfAbsent(database, absent -> new HashMap<>())
                .computeIfAbsent(key, absent -> new WaiterQueue(this, database, key));
    }

    void closeQueue(Database database, Bytes key, WaiterQueue queue) {
        waiters.computeIfPresent(database, (same, byKey) -> byKey.remove(key, queue) && byKey.isEmpty() ? null : byKey);
    }

    int waiterCount(Database database, Bytes key) {
        WaiterQueue queue = waiters.getOrDefault(database, Map.of()).get(key);
        return queue == null ? 0 : queue.size();
    }

    void watch(Database database, Bytes key, Watches client) {
        watchers.computeIfAbsent(database, absent -> new HashMap<>())
                .computeIfAbsent(key, absent -> new HashSet<>(2))
                .add(client);
    }

    void unwatch(Database database, Bytes key, Watches client) {
        watchers.computeIfPresent(database, (same, byKey) -> {
            byKey.computeIfPresent(key, (sameKey, all) -> all.remove(client) && all.isEmpty() ? null : all);
            return byKey.isEmpty() ? null : byKey;
        });
    }

    /** Announces every key of a database that exists and has a listener. */
    void announceAll(Database database) {
        Stream.concat(
                        watchers.getOrDefault(database, Map.of()).keySet().stream(),
                        waiters.getOrDefault(database, Map.of()).keySet().stream())
                .filter(key -> database.getIfReadable(key) != null)
                .forEach(key -> announce(database, key));
    }

    /** Tells those who watch a key that it has changed, and notes that those who wait on it are to look. */
    void announce(Database database, Bytes key) {
        if (!watchers.isEmpty()) {
            watchers.getOrDefault(database, Map.of())
                    .getOrDefault(key, Set.of())
                    .forEach(Watches::keyChanged);
        }
        wake(database, key);
    }

    void wake(Database database, Bytes key) {
        WaiterQueue queue = waiters.isEmpty()
                ? null
                : waiters.getOrDefault(database, Map.of()).get(key);
        if (queue != null) {
            wake(queue);
        }
    }

    void wake(WaiterQueue queue) {
        if (!queue.ready) {
            queue.ready = true;
            ready.add(queue);
        }
    }

    /** Serves waiters between commands. Theirs are commands too, and may make others ready. */
    void serveWaiters() {
        if (serving) {
            return;
        }
        serving = true;
        try {
            for (WaiterQueue queue = ready.poll(); queue != null; queue = ready.poll()) {
                queue.ready = false;
                queue.serve();
            }
        } finally {
            serving = false;
        }
    }
}
