package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Scan;
import dev.braidmq.engine.keyspace.pages.Extent;
import dev.braidmq.engine.keyspace.pages.KeyPages;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.Held;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A hash, a set or a sorted set: names, each with a value of some kind. A small one is in memory, and a large one is paged. */
@Durable
public abstract sealed class Members<V> extends KeyValue permits HashValue, SetValue, SortedSetValue {
    /** What a member costs besides its name and its value. */
    public static final int MEMBER_BYTES = 120;

    private static final int OVERHEAD_BYTES = 96;

    /** For the prefixes of a paged one. */
    private static final int PAGED_OVERHEAD_BYTES = 256;

    /** About how large a record of many members may be. */
    private static final int SLICE_BYTES = 256 << 10;

    final KeyPages pages;

    private MemberTable<V> table = new ScanTable<>();
    private long memberBytes;
    private long loggedBytes;

    Members(KeyPages pages) {
        this.pages = pages;
        charge(OVERHEAD_BYTES);
    }

    public MemberTable<V> table() {
        return table;
    }

    @Override
    public final long loggedBytes() {
        return loggedBytes;
    }

    @Override
    public final long residentBytes() {
        return extent == null ? costBytes() : costBytes() - memberBytes + PAGED_OVERHEAD_BYTES;
    }

    abstract long costOf(V value);

    long loggedBytesOf(V value) {
        return 0;
    }

    List<Held> heldBy(V value) {
        return List.of();
    }

    abstract void write(V value, FieldWriter out);

    abstract V read(Bytes name, FieldReader in);

    /** Returns the edit that adds some members. */
    abstract Edit adding(List<ScanTable.Slot<V>> slots);

    /** Reads the pages that giving a member a value, or removing it, would change. Returns its value if it is paged. */
    @Nullable
    V prepare(Bytes name, @Nullable V value) {
        return table instanceof PagedTable<V> paged ? paged.prepare(name) : null;
    }

    @Applies
    @Nullable
    V put(Bytes name, V value) {
        V old = table.put(name, value);
        replaced(name);
        count(name, old, -1);
        count(name, value, 1);
        return old;
    }

    @Applies
    @Nullable
    V remove(Bytes name) {
        V old = table.remove(name);
        replaced(name);
        count(name, old, -1);
        return old;
    }

    /** Its entries go in one gap of the map, so a damaged page stops the first or none. */
    @Applies
    @Override
    final void pageIfAbove(long maxBytes, long databaseId) {
        if (extent == null && memberBytes > maxBytes) {
            Extent chosen = new Extent(databaseId, pages.nextId());
            PagedTable<V> paged = new PagedTable<>(pages, this, chosen, 0, table.lastSerial);
            List<ScanTable.Slot<V>> all = table.all();
            all.forEach(paged::add);
            table = paged;
            extent = chosen;
            paged(chosen, all);
        }
    }

    /** Hears that its table is in an extent, to which some members have just moved. */
    @Applies
    void paged(Extent in, List<ScanTable.Slot<V>> moved) {}

    @Override
    final void writeTo(FieldWriter out) {
        out.number(table.lastSerial).number(table.size());
        if (extent != null) {
            out.number(memberBytes).number(loggedBytes);
            return;
        }
        for (ScanTable.Slot<V> slot : table.all()) {
            write(slot.value(), out.number(slot.serial()).bytes(slot.name().array()));
        }
    }

    @Applies
    @Override
    final void readFrom(FieldReader in) {
        long lastSerial = in.number();
        int size = in.integer();
        if (extent != null) {
            table = new PagedTable<>(pages, this, extent, size, lastSerial);
            memberBytes = in.number();
            loggedBytes = in.number();
            charge(memberBytes);
            paged(extent, List.of());
            return;
        }
        for (int i = 0; i < size; i++) {
            table.lastSerial = in.number() - 1;
            Bytes name = Bytes.read(in);
            put(name, read(name, in));
        }
        table.lastSerial = lastSerial;
    }

    @Override
    final void forEachHeld(Consumer<Held> visitor) {
        if (extent == null && loggedBytes > 0) {
            table.all().forEach(slot -> heldBy(slot.value()).forEach(visitor));
        }
    }

    @Applies
    @Override
    final long mend() {
        if (!(table instanceof PagedTable<V> paged) || isWhole()) {
            return 0;
        }
        int size = table.size();
        charge(-memberBytes);
        memberBytes = 0;
        loggedBytes = 0;
        paged.mend((name, value) -> {
            count(name, value, 1);
            mendIndex(value);
        });
        dropStrays();
        return Math.max(0, size - table.size());
    }

    /** Puts back the members that damaged pages had entries of, and takes the sizes of all its members. */
    @Applies
    final void restore(List<ScanTable.Slot<V>> slots, long nameAndValueBytes, long logged) {
        for (ScanTable.Slot<V> slot : slots) {
            ((PagedTable<V>) table).restore(slot);
            mendIndex(slot.value());
        }
        charge(-memberBytes);
        memberBytes = (long) MEMBER_BYTES * table.size() + nameAndValueBytes;
        charge(memberBytes);
        loggedBytes = logged;
    }

    /** Makes sure that any index besides its table has a member. */
    @Applies
    void mendIndex(V value) {}

    /** Removes from that index what its table lacks. */
    @Applies
    void dropStrays() {}

    boolean isWhole() {
        return !(table instanceof PagedTable<V> paged) || paged.isWhole();
    }

    @Override
    public final void rebuild(Consumer<Edit> edits) {
        super.rebuild(edits);
        List<ScanTable.Slot<V>> all = table.all();
        for (int from = 0, to = 0; from < all.size(); from = to) {
            for (long bytes = 0; to < all.size() && bytes < SLICE_BYTES; to++) {
                bytes += costOf(all.get(to).name(), all.get(to).value());
            }
            edits.accept(adding(all.subList(from, to)));
        }
    }

    @Override
    void checkInvariants(Supplier<String> subject) {
        super.checkInvariants(subject);
        Invariants.require(table.size() > 0, "a key goes with its last member", subject);
        Invariants.require(isWhole(), "each index has an entry for each member", subject);
        long bytes = 0;
        long cursor = 0;
        do {
            Scan page = table.scan(cursor, 1024);
            for (Bytes name : page.names()) {
                bytes += costOf(name, Objects.requireNonNull(table.get(name)));
            }
            cursor = page.cursor();
        } while (cursor != 0);
        Invariants.require(bytes == memberBytes, "the cost counted is that of the members", subject);
    }

    @Applies
    private void count(Bytes name, @Nullable V value, int sign) {
        if (value != null) {
            long bytes = sign * costOf(name, value);
            charge(bytes);
            memberBytes += bytes;
            loggedBytes += sign * loggedBytesOf(value);
        }
    }

    private long costOf(Bytes name, V value) {
        return MEMBER_BYTES + name.length() + costOf(value);
    }
}
