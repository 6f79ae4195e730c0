package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.store.Store;
import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The volatile side of the keyspace: it records edits, expires keys, and tells those who wait or watch. */
public final class KeyspaceFeed {
    /** What it needs of the rest of the engine. */
    public interface Host {
        /** Logs a change and applies it. */
        void record(KeyChange change);

        /** Marks a point between commands, and returns the time. */
        long beginCommand();

        /** Logs a part of a body. */
        BlobRef appendPart(ByteBuffer bytes);

        /** Returns the bytes of a body that a blob holds. */
        ByteBuffer bodyOf(Blob blob);

        /** Asks for {@link #expire} to be called at a time. */
        void expireAt(long millis);

        void countDropped(String vhost, DropReason reason, long messages);
    }

    /**
     * How large things may be.
     *
     * @param memoryBytes the cap on the memory of all keys
     * @param partBytes the size of the parts that a large value is logged in
     * @param residentItems how many items may be in memory before chunks are stored early
     */
    public record Limits(long memoryBytes, int partBytes, int residentItems) {}

    /** For all the keys that clients wait on or watch, beyond a few for each. */
    private static final long MAX_INTEREST_BYTES = 32 << 20;

    private static final int SMALL_INTEREST_BYTES = 4 << 10;

    final Keyspace keyspace;
    final Host host;
    final Store store;
    final Limits limits;
    final RandomGenerator random;
    final Reads reads;

    long interestBytes;
    long waitersMade;

    private final ArrayDeque<WaiterLine> ready = new ArrayDeque<>();
    private boolean serving;

    public KeyspaceFeed(Keyspace keyspace, Store store, Limits limits, RandomGenerator random, Host host) {
        this.keyspace = keyspace;
        this.store = store;
        this.limits = limits;
        this.random = random;
        this.host = host;
        this.reads = new Reads(store.fetcher(), host);
    }

    /** Opens a client's way to a vhost's keys. */
    public Keys open(String vhost, Keys.Rights rights) {
        return new Keys(this, vhost, rights);
    }

    /** Whether the keys take more memory than they may, so that commands that add to them are refused. */
    public boolean isFull() {
        return keyspace.memoryBytes > limits.memoryBytes;
    }

    /** Removes up to so many keys that have expired, and returns when there will next be any, or Long.MAX_VALUE. */
    public long expire(long nowMillis, int maxCount) {
        long nextMillis = Long.MAX_VALUE;
        int left = maxCount;
        for (Database database : keyspace.databases()) {
            for (;
                    left > 0
                            && !database.expiries.isEmpty()
                            && database.expiries.first().millis() < nowMillis;
                    left--) {
                removeExpired(database, database.expiries.first().key());
            }
            if (!database.expiries.isEmpty()) {
                nextMillis = Math.min(nextMillis - 1, database.expiries.first().millis()) + 1;
            }
        }
        serveWaiters();
        return nextMillis;
    }

    /** Returns what a key holds. One that has expired is removed first. */
    @Nullable
    Holding find(Database database, Bytes key, long nowMillis) {
        Holding holding = database.keys.get(key);
        if (holding != null && holding.expiresMillis != 0 && holding.expiresMillis < nowMillis) {
            removeExpired(database, key);
            return null;
        }
        return holding;
    }

    private void removeExpired(Database database, Bytes key) {
        if (database.keys.get(key) instanceof Deck messages) {
            host.countDropped(database.vhost, DropReason.EXPIRED, messages.size());
        }
        edit(database, key, new KeyEdits.Removed());
    }

    void edit(Database database, Bytes key, Edit edit) {
        host.record(new KeyChange(database, key, edit));
        if (edit.sparesWatches()) {
            wake(database, key);
        } else if (!edit.isQuiet()) {
            announce(database, key);
        }
    }

    /** Tells those who watch a key that it has changed, and notes that those who wait on it are to look. */
    void announce(Database database, Bytes key) {
        if (!database.watchers.isEmpty()) {
            database.watchers.getOrDefault(key, Set.of()).forEach(Keys::breakWatch);
        }
        wake(database, key);
    }

    private void wake(Database database, Bytes key) {
        WaiterLine line = database.waiters.isEmpty() ? null : database.waiters.get(key);
        if (line != null) {
            wake(line);
        }
    }

    void wake(WaiterLine line) {
        if (!line.ready) {
            line.ready = true;
            ready.add(line);
        }
    }

    /** Serves waiters between commands. Theirs are commands too, and may make others ready. */
    void serveWaiters() {
        if (serving) {
            return;
        }
        serving = true;
        try {
            for (WaiterLine line = ready.poll(); line != null; line = ready.poll()) {
                line.ready = false;
                line.serve();
            }
        } finally {
            serving = false;
        }
    }

    /** Refuses if a client that has an interest in keys of so many bytes in all is one too many. */
    void requireRoomForInterest(long clientBytes) {
        if (clientBytes > SMALL_INTEREST_BYTES && interestBytes + clientBytes > MAX_INTEREST_BYTES) {
            throw KeyspaceException.tooLarge("too many keys are watched or waited on; name fewer");
        }
    }
}
