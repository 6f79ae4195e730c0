package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.state.Database;
import dev.braidmq.engine.keyspace.state.KeyValue;
import java.util.List;

/** What one client can learn of how its vhost's keys are used. */
public final class KeyStatistics {
    private final KeyAccess keys;

    KeyStatistics(KeyAccess keys) {
        this.keys = keys;
    }

    /** Whether the key that the client looked for last was there. */
    public boolean foundLast() {
        return keys.foundLast;
    }

    /** Looks for a key that the client has just read. */
    public boolean finds(Bytes key) {
        return keys.find(key, KeyValue.class) != null;
    }

    /** Returns how many keys have expired since the start, or since {@link #reset}. */
    public long expiredCount() {
        return databases().stream()
                .mapToLong(database -> keys.manager.expiredCounts.getOrDefault(database, 0L))
                .sum();
    }

    public void reset() {
        databases().forEach(keys.manager.expiredCounts::remove);
    }

    private List<Database> databases() {
        return keys.manager.keyspace.databasesOf(keys.database().vhost());
    }
}
