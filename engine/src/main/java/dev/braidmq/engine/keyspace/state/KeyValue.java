package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.JobRole;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Lost;
import dev.braidmq.engine.keyspace.pages.Extent;
import dev.braidmq.engine.keyspace.pages.KeyPages;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.Held;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The value of a key, which knows about how much it takes. One that has left the cache is read anew as another object. */
@Durable
public abstract sealed class KeyValue permits StringValue, Members, ChunkedList {
    /** When the key expires, or 0. */
    long expiresMillis;

    /** Where it has entries of its own in the paged map, once it has been too large for memory. */
    @Nullable
    Extent extent;

    /** What its type and its key's name make of its items. */
    JobRole role = JobRole.NONE;

    /** What this node does not know of it. */
    @Nullable
    Lost lost;

    private long costBytes;

    public long expiresMillis() {
        return expiresMillis;
    }

    @Applies
    static KeyValue of(KeyType type, KeyPages pages) {
        return switch (type) {
            case STRING -> new StringValue();
            case LIST -> new ListValue();
            case HASH -> new HashValue(pages);
            case SET -> new SetValue(pages);
            case ZSET -> new SortedSetValue(pages);
            case STREAM -> new StreamValue(pages);
        };
    }

    /** Returns what stands for a value that is wholly lost. */
    @Applies
    static KeyValue inPlaceOf(Lost lost) {
        KeyValue value = new StringValue();
        value.lost = lost;
        return value;
    }

    /** Hears that a member or a group has been replaced or removed, so that it is not lost any more. */
    @Applies
    final void replaced(Bytes part) {
        if (lost != null && lost.replaced(part)) {
            lost = null;
        }
    }

    public abstract KeyType type();

    /** Gives the edits that would make it anew under a key that is free. They share nothing that changes. */
    public void rebuild(Consumer<Edit> edits) {
        edits.accept(new KeyEdits.Made(type()));
    }

    /** Returns how much of the log it keeps alive. */
    public abstract long loggedBytes();

    /** Returns about how much memory it would take with its key, if none of it were paged. */
    public final long costBytes() {
        return costBytes;
    }

    /** Returns how much of its cost is in memory while it is cached. */
    public long residentBytes() {
        return costBytes;
    }

    /** Returns how many items of a list or a stream are in memory. */
    long residentItems() {
        return 0;
    }

    @Applies
    final void charge(long bytes) {
        costBytes += bytes;
    }

    /** Moves what it can to its extent, if that takes more than so much memory. */
    @Applies
    void pageIfAbove(long maxBytes, long databaseId) {}

    /** Writes all that is not in its extent. */
    abstract void writeTo(FieldWriter out);

    /** Fills an empty value, whose extent has been set. */
    @Applies
    abstract void readFrom(FieldReader in);

    /** Visits the blobs that {@link #writeTo} refers to. */
    abstract void forEachHeld(Consumer<Held> visitor);

    /** Makes it agree with what salvage has left of its extent, and returns how many members or pending entries are lost. */
    @Applies
    long mend() {
        return 0;
    }

    void checkInvariants(Supplier<String> subject) {
        Invariants.require(residentBytes() > 0, "a key is counted against the cache", subject);
    }
}
