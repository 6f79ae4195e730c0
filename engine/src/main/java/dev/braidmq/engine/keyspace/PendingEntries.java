package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.PendingEntry;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.keyspace.pages.PendingTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A view of the pending entries of a group or a consumer, by id. It is valid until an edit, or a look at another key. */
public final class PendingEntries {
    private static final int ENTRY_BYTES = 160;

    private final @Nullable PendingTable table;
    private final CommandRoom room;

    PendingEntries(@Nullable PendingTable table, CommandRoom room) {
        this.table = table;
        this.room = room;
    }

    public int size() {
        return table == null ? 0 : table.size();
    }

    public @Nullable PendingEntry get(StreamId id) {
        PendingTable found = table;
        return found == null ? null : KeyspaceException.reading(() -> found.get(id));
    }

    /** Returns the first entry with an id or a higher one. */
    public @Nullable PendingEntry ceiling(StreamId id) {
        PendingTable found = table;
        return found == null ? null : KeyspaceException.reading(() -> found.ceiling(id));
    }

    /** Returns the first entry above an id. */
    public @Nullable PendingEntry higher(StreamId id) {
        return id.equals(StreamId.MAX) ? null : ceiling(id.next());
    }

    public @Nullable StreamId lastId() {
        return table == null ? null : KeyspaceException.reading(table::lastId);
    }

    /** Returns up to so many entries that pass a test, from one id to another and with both. */
    public List<PendingEntry> range(StreamId first, StreamId last, long maxCount, Predicate<PendingEntry> test) {
        List<PendingEntry> found = new ArrayList<>();
        long costBytes = 0;
        for (PendingEntry entry = ceiling(first);
                entry != null && !entry.id().isAfter(last) && found.size() < maxCount;
                entry = higher(entry.id())) {
            if (test.test(entry)) {
                costBytes += ENTRY_BYTES + entry.consumer().length();
                room.requireToHold(costBytes);
                found.add(entry);
            }
        }
        return found;
    }

    /** Returns up to so many entries from an id on. */
    public List<PendingEntry> from(StreamId first, long maxCount) {
        return range(first, StreamId.MAX, maxCount, entry -> true);
    }
}
