package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Scan;
import dev.braidmq.engine.keyspace.pages.Extent;
import dev.braidmq.engine.keyspace.pages.KeyPages;
import dev.braidmq.engine.keyspace.pages.Prefix;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.paged.PagedCursor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The members of a large value, in the paged map. */
@Durable
final class PagedTable<V> extends MemberTable<V> {
    private final KeyPages pages;
    private final Members<V> owner;

    /** Name: serial and value. */
    private final Prefix byName;

    /** Serial: name. */
    private final Prefix bySerial;

    private int size;

    PagedTable(KeyPages pages, Members<V> owner, Extent extent, int size, long lastSerial) {
        this.pages = pages;
        this.owner = owner;
        this.byName = extent.byName();
        this.bySerial = extent.bySerial();
        this.size = size;
        this.lastSerial = lastSerial;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public @Nullable V get(Bytes name) {
        ScanTable.Slot<V> slot = find(name);
        return slot == null ? null : slot.value();
    }

    @Override
    public List<ScanTable.Slot<V>> all() {
        return names().stream().map(name -> Objects.requireNonNull(find(name))).toList();
    }

    @Override
    public List<Bytes> names() {
        List<Bytes> names = new ArrayList<>(size);
        for (PagedCursor cursor = pages.ascending(bySerial); cursor.next(); ) {
            names.add(Bytes.of(cursor.value()));
        }
        return names;
    }

    @Override
    public Bytes random(RandomGenerator random) {
        PagedCursor cursor = pages.fromRank(bySerial, random.nextInt(size));
        if (!cursor.next()) {
            throw new IllegalStateException("a value has fewer members than it has counted");
        }
        return Bytes.of(cursor.value());
    }

    @Override
    public Scan scan(long cursor, int count) {
        PagedCursor down = pages.map().descending(bySerial.from(), cursor <= 0 ? bySerial.to() : bySerial.key(cursor));
        List<Bytes> names = new ArrayList<>();
        long serial = 0;
        boolean hasMore = down.next();
        for (long bytes = 0; hasMore && names.size() < count && bytes < MAX_PAGE_BYTES; hasMore = down.next()) {
            names.add(Bytes.of(down.value()));
            bytes += down.value().length;
            serial = bySerial.numberIn(down.key());
        }
        Collections.reverse(names);
        return new Scan(names, hasMore ? serial : 0);
    }

    /** Reads the pages that putting or removing a name would change, and returns its value. */
    @Nullable
    V prepare(Bytes name) {
        ScanTable.Slot<V> slot = find(name);
        pages.map().get(bySerial.key(slot == null ? lastSerial + 1 : slot.serial()));
        return slot == null ? null : slot.value();
    }

    @Applies
    @Override
    @Nullable
    V put(Bytes name, V value) {
        ScanTable.Slot<V> old = find(name);
        if (old == null) {
            add(new ScanTable.Slot<>(name, value, ++lastSerial));
            return null;
        }
        putValue(name, value, old.serial());
        return old.value();
    }

    /** Adds a member that is not there, with the serial that it has. */
    @Applies
    void add(ScanTable.Slot<V> slot) {
        putValue(slot.name(), slot.value(), slot.serial());
        pages.map().put(bySerial.key(slot.serial()), slot.name().array());
        size++;
    }

    @Applies
    @Override
    @Nullable
    V remove(Bytes name) {
        ScanTable.Slot<V> old = slotOf(name, pages.map().remove(byName.key(name)));
        if (old == null) {
            return null;
        }
        pages.map().remove(bySerial.key(old.serial()));
        size--;
        return old.value();
    }

    /** Puts back the entries of a member that it counts already. One whose serial is 0 gets a new one. */
    @Applies
    void restore(ScanTable.Slot<V> slot) {
        long serial = slot.serial() != 0 ? slot.serial() : ++lastSerial;
        putValue(slot.name(), slot.value(), serial);
        pages.map().put(bySerial.key(serial), slot.name().array());
    }

    /** Makes its two halves agree after salvage has dropped pages, and visits the members that are left. */
    @Applies
    void mend(BiConsumer<Bytes, V> visitor) {
        for (PagedCursor cursor = pages.ascending(byName); cursor.next(); ) {
            byte[] serialKey = bySerial.key(KeyPages.reader(cursor.value()).number());
            if (pages.map().get(serialKey) == null) {
                Bytes name = byName.nameIn(cursor.key());
                if (name == null) {
                    pages.map().remove(cursor.key());
                } else {
                    pages.map().put(serialKey, name.array());
                }
            }
        }
        size = 0;
        for (PagedCursor cursor = pages.ascending(bySerial); cursor.next(); ) {
            ScanTable.Slot<V> slot = find(Bytes.of(cursor.value()));
            if (slot == null || slot.serial() != bySerial.numberIn(cursor.key())) {
                pages.map().remove(cursor.key());
            } else {
                size++;
                visitor.accept(slot.name(), slot.value());
            }
        }
    }

    boolean isWhole() {
        return pages.count(byName) == size && pages.count(bySerial) == size;
    }

    @Applies
    private void putValue(Bytes name, V value, long serial) {
        owner.write(value, pages.writer().number(serial));
        pages.map().put(byName.key(name), pages.written(), owner.heldBy(value));
    }

    private ScanTable.@Nullable Slot<V> find(Bytes name) {
        return slotOf(name, pages.map().get(byName.key(name)));
    }

    private ScanTable.@Nullable Slot<V> slotOf(Bytes name, byte @Nullable [] entry) {
        if (entry == null) {
            return null;
        }
        FieldReader in = KeyPages.reader(entry);
        long serial = in.number();
        return new ScanTable.Slot<>(name, owner.read(name, in), serial);
    }
}
