package dev.braidmq.engine.keyspace.pages;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.PendingEntry;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.paged.PagedCursor;
import dev.braidmq.store.paged.Survey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The pending entries of a group, or of one consumer, by id. They are in memory until told to page, and again once none is left. */
@Durable
public final class PendingTable {
    private final KeyPages pages;

    /** Empty while it is paged. */
    private final NavigableMap<StreamId, PendingEntry> resident = new TreeMap<>();

    private @Nullable Prefix prefix;
    private long pagedId;
    private int pagedCount;

    public PendingTable(KeyPages pages) {
        this.pages = pages;
    }

    public int size() {
        return resident.size() + pagedCount;
    }

    public int pagedCount() {
        return pagedCount;
    }

    public @Nullable PendingEntry get(StreamId id) {
        if (prefix == null) {
            return resident.get(id);
        }
        byte[] value = pages.map().get(keyOf(prefix, id));
        return value == null ? null : read(KeyPages.reader(value));
    }

    public @Nullable StreamId lastId() {
        if (prefix == null) {
            return resident.isEmpty() ? null : resident.lastKey();
        }
        PagedCursor cursor = pages.map().descending(prefix.from(), prefix.to());
        return cursor.next() ? read(KeyPages.reader(cursor.value())).id() : null;
    }

    /** Returns the first entry with an id or a higher one. */
    public @Nullable PendingEntry ceiling(StreamId id) {
        if (prefix == null) {
            Map.Entry<StreamId, PendingEntry> found = resident.ceilingEntry(id);
            return found == null ? null : found.getValue();
        }
        PagedCursor cursor = pages.map().ascending(keyOf(prefix, id), prefix.to());
        return cursor.next() ? read(KeyPages.reader(cursor.value())) : null;
    }

    /** The visitor may change any table but this one. */
    public void forEach(Consumer<PendingEntry> visitor) {
        visitFrom(StreamId.MIN, entry -> {
            visitor.accept(entry);
            return true;
        });
    }

    /** Visits the entries from an id on, for as long as the visitor says. */
    public void visitFrom(StreamId first, Predicate<PendingEntry> visitor) {
        if (prefix == null) {
            for (PendingEntry entry : resident.tailMap(first, true).values()) {
                if (!visitor.test(entry)) {
                    return;
                }
            }
            return;
        }
        for (PagedCursor cursor = pages.map().ascending(keyOf(prefix, first), prefix.to()); cursor.next(); ) {
            if (!visitor.test(read(KeyPages.reader(cursor.value())))) {
                return;
            }
        }
    }

    /** Does the same for the entries that are in no damaged page. */
    public void forEachReadable(Consumer<PendingEntry> visitor) {
        resident.values().forEach(visitor);
        if (prefix != null) {
            pages.visitReadable(prefix, cursor -> {
                visitor.accept(read(KeyPages.reader(cursor.value())));
                return true;
            });
        }
    }

    public boolean isDamaged(StreamId id, Survey survey) {
        return prefix != null && survey.isDamaged(keyOf(prefix, id));
    }

    @Applies
    public void put(PendingEntry entry) {
        if (prefix == null) {
            resident.put(entry.id(), entry);
        } else if (putPaged(prefix, entry)) {
            pagedCount++;
        }
    }

    @Applies
    public @Nullable PendingEntry remove(StreamId id) {
        if (prefix == null) {
            return resident.remove(id);
        }
        byte[] value = pages.map().remove(keyOf(prefix, id));
        if (value != null && --pagedCount == 0) {
            prefix = null;
        }
        return value == null ? null : read(KeyPages.reader(value));
    }

    @Applies
    public void clear() {
        if (prefix != null) {
            pages.drop(prefix);
        }
        resident.clear();
        prefix = null;
        pagedCount = 0;
    }

    /** Moves its entries to the paged map. They go in one gap, so a damaged page stops the first or none. */
    @Applies
    public void page(Extent extent) {
        if (!resident.isEmpty()) {
            pagedId = pages.nextId();
            Prefix chosen = extent.prefix().then(pagedId);
            resident.values().forEach(entry -> putPaged(chosen, entry));
            prefix = chosen;
            pagedCount = resident.size();
            resident.clear();
        }
    }

    /** Counts afresh what salvage has left. */
    @Applies
    public void recount() {
        pagedCount = prefix == null ? 0 : (int) pages.count(prefix);
        prefix = pagedCount == 0 ? null : prefix;
    }

    /** A consumer's name is written only with its first entry, as it is in memory only once. */
    public void writeTo(FieldWriter out) {
        out.number(pagedCount).number(prefix != null ? pagedId : resident.size());
        Map<Bytes, Integer> consumers = new HashMap<>();
        for (PendingEntry entry : resident.values()) {
            Integer known = consumers.putIfAbsent(entry.consumer(), consumers.size() + 1);
            entry.id().writeTo(out).number(known == null ? 0 : known);
            if (known == null) {
                out.bytes(entry.consumer().array());
            }
            out.number(entry.deliveredMillis()).number(entry.deliveryCount());
        }
    }

    @Applies
    public void readFrom(FieldReader in, @Nullable Extent extent) {
        pagedCount = in.integer();
        if (pagedCount > 0) {
            pagedId = in.number();
            prefix = Objects.requireNonNull(extent).prefix().then(pagedId);
            return;
        }
        List<Bytes> consumers = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            StreamId id = StreamId.read(in);
            int known = in.integer();
            if (known == 0) {
                consumers.add(Bytes.read(in));
            }
            put(new PendingEntry(
                    id, consumers.get((known == 0 ? consumers.size() : known) - 1), in.number(), in.number()));
        }
    }

    @Applies
    private boolean putPaged(Prefix to, PendingEntry entry) {
        write(entry, pages.writer());
        return pages.map().put(keyOf(to, entry.id()), pages.written()) == null;
    }

    private static byte[] keyOf(Prefix prefix, StreamId id) {
        return prefix.then(id.millis()).key(id.sequence());
    }

    private static void write(PendingEntry entry, FieldWriter out) {
        entry.id().writeTo(out).bytes(entry.consumer().array());
        out.number(entry.deliveredMillis()).number(entry.deliveryCount());
    }

    private static PendingEntry read(FieldReader in) {
        return new PendingEntry(StreamId.read(in), Bytes.read(in), in.number(), in.number());
    }
}
