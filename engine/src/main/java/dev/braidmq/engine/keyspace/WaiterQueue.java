package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.state.Database;
import dev.braidmq.engine.keyspace.state.KeyValue;
import java.util.Map;
import java.util.TreeMap;

/** Those who wait on one key, first come first served. */
final class WaiterQueue {
    /** Whether it is noted to be served. */
    boolean ready;

    private final KeyListeners listeners;
    private final Database database;
    private final Bytes key;
    private final TreeMap<Long, Waiter> bySerial = new TreeMap<>();
    private int streamReaders;

    WaiterQueue(KeyListeners listeners, Database database, Bytes key) {
        this.listeners = listeners;
        this.database = database;
        this.key = key;
    }

    int size() {
        return bySerial.size();
    }

    void join(long serial, Waiter waiter) {
        if (bySerial.put(serial, waiter) == null && waiter.type == KeyType.STREAM) {
            streamReaders++;
        }
    }

    void leave(long serial) {
        Waiter waiter = bySerial.remove(serial);
        if (waiter != null && waiter.type == KeyType.STREAM) {
            streamReaders--;
        }
        if (bySerial.isEmpty()) {
            listeners.closeQueue(database, key, this);
        }
    }

    /** The readers of a stream hear of every change, since a group's must be told when it has gone. */
    void serve() {
        long lastSerial = bySerial.isEmpty() ? 0 : bySerial.lastKey();
        for (Map.Entry<Long, Waiter> next = bySerial.firstEntry();
                next != null && next.getKey() <= lastSerial;
                next = bySerial.higherEntry(next.getKey())) {
            KeyValue value = database.getIfReadable(key);
            Waiter waiter = next.getValue();
            if (waiter.type == KeyType.STREAM || (value != null && value.type() == waiter.type)) {
                waiter.client.serve(key);
            } else if (value == null && streamReaders == 0) {
                return;
            }
        }
    }
}
