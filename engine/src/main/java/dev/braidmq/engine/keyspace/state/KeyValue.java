package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.Invariants;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The value of a key, which knows about how much memory it takes. */
@Durable
public abstract sealed class KeyValue permits StringValue, Members, ChunkedList {
    private final Keyspace keyspace;

    /** When the key expires, or 0. */
    long expiresMillis;

    private long costBytes;

    KeyValue(Keyspace keyspace) {
        this.keyspace = keyspace;
    }

    public long expiresMillis() {
        return expiresMillis;
    }

    @Applies
    static KeyValue of(KeyType type, Keyspace keyspace) {
        return switch (type) {
            case STRING -> new StringValue(keyspace);
            case LIST -> new ListValue(keyspace);
            case HASH -> new Members.OfHash(keyspace);
            case SET -> new Members.OfSet(keyspace);
            case ZSET -> new Members.OfSortedSet(keyspace);
            case STREAM -> new StreamValue(keyspace);
        };
    }

    public abstract KeyType type();

    /** Gives the edits that would make it anew under a key that is free. They share nothing that changes. */
    public void rebuild(Consumer<Edit> edits) {
        edits.accept(new KeyEdits.Made(type()));
    }

    /** Returns how much of the log it keeps alive. */
    public abstract long loggedBytes();

    public final long costBytes() {
        return costBytes;
    }

    @Applies
    final void charge(long bytes) {
        costBytes += bytes;
        keyspace.memoryBytes += bytes;
    }

    /** Notes a change of its {@link #loggedBytes}. */
    @Applies
    final void countLogged(long bytes) {
        keyspace.loggedBytes += bytes;
    }

    /** Gives back all that it has charged, as its key is gone. */
    @Applies
    void discard() {
        countLogged(-loggedBytes());
        charge(-costBytes);
    }

    final Keyspace keyspace() {
        return keyspace;
    }

    void checkInvariants(Supplier<String> subject) {
        Invariants.require(costBytes > 0, "a key is counted against the cap on memory", subject);
    }
}
