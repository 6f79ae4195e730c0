package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.keyspace.data.Ranking;
import dev.braidmq.engine.keyspace.data.Scan;
import dev.braidmq.engine.keyspace.data.Scored;
import dev.braidmq.engine.keyspace.pages.Extent;
import dev.braidmq.engine.keyspace.pages.KeyPages;
import dev.braidmq.engine.keyspace.pages.PagedScores;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.Held;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A hash, a set or a sorted set: names, each with a value of some kind. A small one is in memory, and a large one is paged. */
@Durable
public abstract sealed class Members<V> extends KeyValue {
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

    private Members(KeyPages pages) {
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
        count(name, old, -1);
        count(name, value, 1);
        return old;
    }

    @Applies
    @Nullable
    V remove(Bytes name) {
        V old = table.remove(name);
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

    @Durable
    public static final class OfHash extends Members<Payload> {
        OfHash(KeyPages pages) {
            super(pages);
        }

        @Override
        public KeyType type() {
            return KeyType.HASH;
        }

        @Override
        long costOf(Payload value) {
            return value.costBytes();
        }

        @Override
        long loggedBytesOf(Payload value) {
            return value.loggedBytes();
        }

        @Override
        List<Held> heldBy(Payload value) {
            List<Held> held = new ArrayList<>(value.parts().size());
            value.forEachHeld(held::add);
            return held;
        }

        @Override
        void write(Payload value, FieldWriter out) {
            value.writeTo(out);
        }

        @Override
        Payload read(Bytes name, FieldReader in) {
            return Payload.read(in);
        }

        @Override
        Edit adding(List<ScanTable.Slot<Payload>> slots) {
            return new MemberEdits.FieldsSet(slots);
        }
    }

    @Durable
    public static final class OfSet extends Members<Boolean> {
        OfSet(KeyPages pages) {
            super(pages);
        }

        @Override
        public KeyType type() {
            return KeyType.SET;
        }

        @Override
        long costOf(Boolean value) {
            return 0;
        }

        @Override
        void write(Boolean value, FieldWriter out) {}

        @Override
        Boolean read(Bytes name, FieldReader in) {
            return true;
        }

        @Override
        Edit adding(List<ScanTable.Slot<Boolean>> slots) {
            return new MemberEdits.MembersAdded(slots);
        }
    }

    @Durable
    public static final class OfSortedSet extends Members<Scored> {
        private static final int SCORE_BYTES = 32;

        /** Empty once it is paged. */
        private ScoreIndex resident = new ScoreIndex();

        private @Nullable PagedScores paged;

        OfSortedSet(KeyPages pages) {
            super(pages);
        }

        public Ranking byScore() {
            return paged != null ? paged : resident;
        }

        @Override
        public KeyType type() {
            return KeyType.ZSET;
        }

        @Override
        long costOf(Scored value) {
            return SCORE_BYTES;
        }

        /** The bytes are reversed, as the low ones of a whole number are 0. */
        @Override
        void write(Scored value, FieldWriter out) {
            out.number(Long.reverseBytes(Double.doubleToLongBits(value.score())));
        }

        @Override
        Scored read(Bytes name, FieldReader in) {
            return new Scored(name, Double.longBitsToDouble(Long.reverseBytes(in.number())));
        }

        @Override
        Edit adding(List<ScanTable.Slot<Scored>> slots) {
            return new MemberEdits.ScoresSet(slots);
        }

        @Override
        boolean isWhole() {
            return super.isWhole() && (paged == null || paged.size() == table().size());
        }

        @Override
        void checkInvariants(Supplier<String> subject) {
            super.checkInvariants(subject);
            int[] rank = {0};
            byScore()
                    .visit(
                            0,
                            Integer.MAX_VALUE,
                            scored -> Invariants.require(
                                    scored.equals(table().get(scored.member()))
                                            && byScore().countBefore(scored) == rank[0]++,
                                    "the index has the members in the order of their scores",
                                    subject));
            Invariants.require(rank[0] == table().size(), "the index has every member", subject);
        }

        @Override
        @Nullable
        Scored prepare(Bytes name, @Nullable Scored value) {
            Scored old = super.prepare(name, value);
            if (paged != null && old != null) {
                paged.contains(old);
            }
            if (paged != null && value != null) {
                paged.contains(value);
            }
            return old;
        }

        /** A member that is in memory keeps its bytes, so that they are there once. */
        @Applies
        @Override
        @Nullable
        Scored put(Bytes name, Scored value) {
            Scored known = paged == null ? table().get(name) : null;
            Scored scored = known == null ? value : new Scored(known.member(), value.score());
            Scored old = super.put(name, scored);
            unrank(old);
            rank(scored);
            return old;
        }

        @Applies
        @Override
        @Nullable
        Scored remove(Bytes name) {
            Scored old = super.remove(name);
            unrank(old);
            return old;
        }

        @Applies
        @Override
        void paged(Extent in, List<ScanTable.Slot<Scored>> moved) {
            paged = new PagedScores(pages, in);
            resident = new ScoreIndex();
            moved.forEach(slot -> rank(slot.value()));
        }

        @Applies
        @Override
        void mendIndex(Scored value) {
            if (paged != null && !paged.contains(value)) {
                paged.add(value);
            }
        }

        @Applies
        @Override
        void dropStrays() {
            byScore()
                    .visit(
                            0,
                            Integer.MAX_VALUE,
                            scored -> unrank(scored.equals(table().get(scored.member())) ? null : scored));
        }

        @Applies
        private void rank(Scored scored) {
            if (paged != null) {
                paged.add(scored);
            } else {
                resident.add(scored);
            }
        }

        @Applies
        private void unrank(@Nullable Scored scored) {
            if (scored != null && paged != null) {
                paged.remove(scored);
            } else if (scored != null) {
                resident.remove(scored);
            }
        }
    }
}
