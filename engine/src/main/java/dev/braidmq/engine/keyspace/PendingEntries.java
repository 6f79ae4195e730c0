package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.PendingEntry;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.keyspace.pages.PendingTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A view of the pending entries of a group or a consumer, by id. It is valid until an edit, or a look at another key. */
public final class PendingEntries {
    /** What the entries may {@link #costOf cost} that the removal of a consumer goes through: about 100,000 of them. */
    static final long MAX_CHANGED_BYTES = 16 << 20;

    /** The same for those that a search passes over. */
    private static final long MAX_PASSED_BYTES = 64 << 20;

    private static final int ENTRY_BYTES = 160;

    private final @Nullable PendingTable table;
    private final CommandRoom room;

    PendingEntries(@Nullable PendingTable table, CommandRoom room) {
        this.table = table;
        this.room = room;
    }

    /** Returns about what one pending entry of a consumer takes in memory. */
    public static long costOf(Bytes consumer) {
        return (long) ENTRY_BYTES + consumer.length();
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
        PendingTable all = table;
        if (all == null || maxCount <= 0) {
            return found;
        }
        long[] heldBytes = {0};
        long[] passedBytes = {0};
        Predicate<PendingEntry> visitor = entry -> {
            if (entry.id().isAfter(last)) {
                return false;
            } else if (test.test(entry)) {
                heldBytes[0] += costOf(entry.consumer());
                room.requireToHold(heldBytes[0]);
                found.add(entry);
            } else {
                passedBytes[0] += costOf(entry.consumer());
            }
            if (passedBytes[0] > MAX_PASSED_BYTES) {
                throw KeyspaceException.tooLarge("too many pending entries would be passed over; ask for those before "
                        + entry.id() + ", and then for the rest");
            }
            return found.size() < maxCount;
        };
        return KeyspaceException.reading(() -> {
            all.visitFrom(first, visitor);
            return found;
        });
    }

    /** Returns up to so many entries from an id on. */
    public List<PendingEntry> from(StreamId first, long maxCount) {
        return range(first, StreamId.MAX, maxCount, entry -> true);
    }
}
