package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Scan;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Names and their values, in the order that they were added. Each has a serial number, and a scan goes down through
 * those, so it ends however the table changes meanwhile and meets whatever was there throughout exactly once.
 */
@Durable
public abstract sealed class MemberTable<V> permits ScanTable, PagedTable {
    /** A page of a scan ends once its names have so many bytes. */
    static final int MAX_PAGE_BYTES = 8 << 20;

    long lastSerial;

    public abstract int size();

    public abstract @Nullable V get(Bytes name);

    /** Returns every member, so the caller must know that they fit in memory. */
    public abstract List<ScanTable.Slot<V>> all();

    /** Returns every name, so the caller must know that they fit in memory. */
    public List<Bytes> names() {
        List<Bytes> names = new ArrayList<>(size());
        all().forEach(slot -> names.add(slot.name()));
        return names;
    }

    /** Returns one of the names, of which there must be some. */
    public abstract Bytes random(RandomGenerator random);

    /** Returns up to so many of the names below a cursor. A cursor of 0 starts the scan. */
    public abstract Scan scan(long cursor, int count);

    /** Returns the value that it replaces. */
    @Applies
    abstract @Nullable V put(Bytes name, V value);

    @Applies
    abstract @Nullable V remove(Bytes name);
}
