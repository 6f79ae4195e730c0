package dev.braidmq.engine.keyspace.pages;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.paged.PagedCursor;
import dev.braidmq.store.paged.PagedMap;
import dev.braidmq.store.paged.UnreadablePageException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The keyspace's share of the paged map. What is where is a node's own affair, as it depends on what that node has had in
 * memory. No id is used twice, so what a damaged page still holds of something that is gone belongs to nothing.
 */
@Durable
public final class KeyPages {
    private static final int MAX_KEPT_SCRATCH_BYTES = 256 << 10;

    private final PagedMap map;
    private FieldWriter scratch = new FieldWriter();
    private long lastId;

    public KeyPages(PagedMap map) {
        this.map = map;
    }

    public PagedMap map() {
        return map;
    }

    public long lastId() {
        return lastId;
    }

    @Applies
    public long nextId() {
        return ++lastId;
    }

    @Applies
    public void restoreLastId(long id) {
        lastId = Math.max(lastId, id);
    }

    public static FieldReader reader(byte[] value) {
        return new FieldReader(ByteBuffer.wrap(value));
    }

    /** Returns an empty writer, which is valid until {@link #written}. */
    public FieldWriter writer() {
        return scratch.reset();
    }

    @Applies
    public byte[] written() {
        byte[] bytes = new byte[scratch.sizeBytes()];
        scratch.written().get(bytes);
        if (bytes.length > MAX_KEPT_SCRATCH_BYTES) {
            scratch = new FieldWriter();
        }
        return bytes;
    }

    public PagedCursor ascending(Prefix prefix) {
        return map.ascending(prefix.from(), prefix.to());
    }

    /** Returns a cursor at the entry with a rank among those of a prefix. */
    public PagedCursor fromRank(Prefix prefix, long rank) {
        return map.ascendingFromRank(map.rank(prefix.from()) + rank, prefix.to());
    }

    public long count(Prefix prefix) {
        return map.count(prefix.from(), prefix.to());
    }

    /** Visits the entries of a prefix for as long as the visitor says, and passes over the pages that cannot be read. */
    public void visitReadable(Prefix prefix, Predicate<PagedCursor> visitor) {
        visitReadable(prefix.from(), prefix.to(), visitor);
    }

    /** The store has reported each page that this passes over. */
    public void visitReadable(byte[] from, byte[] to, Predicate<PagedCursor> visitor) {
        for (byte[] start = from; start != null && Arrays.compareUnsigned(start, to) < 0; ) {
            PagedCursor cursor = null;
            do {
                try {
                    cursor = cursor != null ? cursor : map.ascending(start, to);
                    if (!cursor.next()) {
                        return;
                    }
                } catch (UnreadablePageException damaged) {
                    start = damaged.to();
                    break;
                }
                if (!visitor.test(cursor)) {
                    return;
                }
            } while (true);
        }
    }

    /** Reads the page that {@link #move} would change. */
    public void prepareToMove(Extent extent) {
        map.get(movedKey(extent));
    }

    /** Notes that an extent's key has gone to a database. */
    @Applies
    public void move(Extent extent, long databaseId) {
        if (databaseId == extent.homeId()) {
            map.remove(movedKey(extent));
        } else {
            writer().number(databaseId);
            map.put(movedKey(extent), written());
        }
    }

    @Applies
    public void drop(Extent extent, long databaseId) {
        drop(extent.prefix());
        if (databaseId != extent.homeId()) {
            drop(Prefix.MOVED.then(extent.homeId()).then(extent.id()));
        }
    }

    /** Drops a database's keys and their extents, and spares the extents that began there and have moved on. */
    @Applies
    public void dropDatabase(long id) {
        drop(Prefix.DATABASES.then(id));
        Prefix home = Prefix.EXTENTS.then(id);
        try {
            byte[] from = home.from();
            for (PagedCursor moved = ascending(Prefix.MOVED); moved.next(); ) {
                Extent extent = movedIn(moved.key());
                if (reader(moved.value()).number() == id) {
                    drop(extent, id);
                } else if (extent.homeId() == id) {
                    drop(from, extent.prefix().from());
                    from = extent.prefix().to();
                }
            }
            drop(from, home.to());
        } catch (UnreadablePageException damaged) {
            // The store has reported it. Any extent that is left may be another database's, so the page's repair sorts
            // them out.
        }
    }

    @Applies
    public void drop(Prefix prefix) {
        drop(prefix.from(), prefix.to());
    }

    /** Drops every extent but some, and notes afresh which of those have moved, given the id of each one's database. */
    @Applies
    public void keepOnly(Map<Extent, Long> owners) {
        owners.forEach((extent, id) -> {
            if (id != extent.homeId()) {
                move(extent, id);
            }
        });
        List<Extent> kept = new ArrayList<>(owners.keySet());
        kept.sort(Comparator.comparingLong(Extent::homeId).thenComparingLong(Extent::id));
        byte[] from = Prefix.EXTENTS.from();
        for (Extent extent : kept) {
            drop(from, extent.prefix().from());
            from = extent.prefix().to();
        }
        drop(from, Prefix.EXTENTS.to());
        visitReadable(Prefix.MOVED, moved -> {
            Extent extent = movedIn(moved.key());
            if (owners.getOrDefault(extent, extent.homeId()) == extent.homeId()) {
                map.remove(moved.key());
            }
            return true;
        });
    }

    /** Counts the entries that belong to none of some databases and extents. */
    public long countOthers(Collection<Long> databaseIds, Collection<Extent> extents) {
        return count(Prefix.DATABASES)
                + count(Prefix.EXTENTS)
                - databaseIds.stream()
                        .mapToLong(id -> count(Prefix.DATABASES.then(id)))
                        .sum()
                - extents.stream().mapToLong(extent -> count(extent.prefix())).sum();
    }

    /** A damaged page at an edge has others' entries too, so it stays. */
    @Applies
    private void drop(byte[] from, byte[] to) {
        if (Arrays.compareUnsigned(from, to) >= 0) {
            return;
        }
        try {
            map.removeRange(from, to);
        } catch (UnreadablePageException damaged) {
            byte[] before = damaged.from();
            byte[] after = damaged.to();
            if (Arrays.compareUnsigned(before, to) < 0) {
                drop(from, before);
            }
            if (after != null && Arrays.compareUnsigned(after, from) > 0) {
                drop(after, to);
            }
        }
    }

    private static Extent movedIn(byte[] key) {
        long homeId = Prefix.MOVED.numberIn(key);
        return new Extent(homeId, Prefix.MOVED.then(homeId).numberIn(key));
    }

    private static byte[] movedKey(Extent extent) {
        return Prefix.MOVED.then(extent.homeId()).key(extent.id());
    }
}
