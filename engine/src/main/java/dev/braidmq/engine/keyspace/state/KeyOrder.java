package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Scan;
import dev.braidmq.engine.keyspace.pages.KeyPages;
import dev.braidmq.engine.keyspace.pages.Prefix;
import dev.braidmq.store.paged.PagedCursor;
import dev.braidmq.store.paged.UnreadablePageException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The ways to go through a database's keys: by serial, by chance, by expiry and by mark. */
public final class KeyOrder {
    /** A key that a scan has met, and when it expires, or 0. */
    public interface Visitor {
        void visit(Bytes key, long expiresMillis);
    }

    /** A page of a scan ends once it has read so much. */
    private static final int MAX_PAGE_BYTES = 16 << 20;

    private final Database database;
    private final KeyPages pages;
    private final KeyCache cache;

    KeyOrder(Database database) {
        this.database = database;
        this.pages = database.keyspace.pages;
        this.cache = database.keyspace.cache;
    }

    /**
     * Visits up to so many of the keys below a cursor, the newest first, and returns the next cursor. It is 0 at the start and
     * at the end. The visitor must not look at any key.
     */
    public long scan(long cursor, int count, Visitor visitor) {
        index();
        Prefix values = database.pages.values();
        PagedCursor down = pages.map().descending(values.from(), cursor <= 0 ? values.to() : values.key(cursor));
        long serial = 0;
        long bytes = 0;
        boolean hasMore = down.next();
        for (int left = count; hasMore && left > 0 && bytes < MAX_PAGE_BYTES; left--, hasMore = down.next()) {
            KeyFiler.Head head = KeyFiler.Head.read(KeyPages.reader(down.value()));
            visitor.visit(head.name(), head.expiresMillis());
            bytes += down.value().length;
            serial = values.numberIn(down.key());
        }
        return hasMore ? serial : 0;
    }

    /**
     * Returns up to so many of the keys above a cursor that can be read, the oldest first, and none whose serial is above
     * another.
     */
    public Scan readable(long cursor, long lastSerial, int count) {
        List<Bytes> names = new ArrayList<>();
        cache.index(database).stream().filter(key -> cursor == 0).forEach(key -> names.add(key.name));
        Prefix values = database.pages.values();
        long[] serial = {0};
        int wanted = names.size() + count;
        pages.visitReadable(values.key(cursor + 1), values.key(lastSerial + 1), entry -> {
            names.add(Bytes.read(KeyPages.reader(entry.value())));
            serial[0] = values.numberIn(entry.key());
            return names.size() < wanted;
        });
        return new Scan(names, names.size() < wanted ? 0 : serial[0]);
    }

    /** Returns up to so many of the keys whose names have their {@link Prefix#placeOf places} in a range, by those. */
    public NavigableMap<Bytes, Bytes> between(Bytes from, Bytes to, int count) {
        NavigableMap<Bytes, Bytes> found = new TreeMap<>();
        if (database.pages.id() == 0) {
            return found;
        }
        index();
        Prefix names = database.pages.names();
        for (PagedCursor cursor = pages.map().ascending(names.keyAt(from), names.keyAt(to));
                found.size() < count && cursor.next(); ) {
            Bytes name = names.nameIn(cursor.key());
            byte[] entry = name != null
                    ? null
                    : pages.map()
                            .get(database.pages
                                    .values()
                                    .key(KeyPages.reader(cursor.value()).number()));
            name = entry != null ? Bytes.read(KeyPages.reader(entry)) : name;
            if (name != null) {
                found.put(names.placeIn(cursor.key()), name);
            }
        }
        return found;
    }

    /** Returns a serial that no key is above. */
    public long lastSerial() {
        return database.lastSerial;
    }

    public @Nullable Bytes random(RandomGenerator random) {
        index();
        long count = database.totals.count();
        PagedCursor cursor = count == 0 ? null : pages.fromRank(database.pages.values(), random.nextLong(count));
        return cursor != null && cursor.next() ? Bytes.read(KeyPages.reader(cursor.value())) : null;
    }

    /** Visits the keys with a mark that can be read, the oldest first, for as long as the visitor says. */
    public void marked(Mark mark, Predicate<Bytes> visitor) {
        if (database.totals.count() == 0) {
            return;
        }
        for (CachedKey stuck : cache.index(database)) {
            if ((stuck.countedMarks & ~stuck.filedMarks & mark.bit) != 0 && !visitor.test(stuck.name)) {
                return;
            }
        }
        pages.visitReadable(database.pages.marks().then(mark.bit), entry -> visitor.test(Bytes.of(entry.value())));
    }

    /**
     * Has the keys removed that expired before a time and can be read, while there is time for another step. Returns a time
     * before which no other expires, or Long.MAX_VALUE.
     */
    public long expire(long nowMillis, BooleanSupplier mayStep, Consumer<Bytes> remover) {
        if (database.totals.expiringCount() == 0) {
            return Long.MAX_VALUE;
        }
        Prefix expiries = database.pages.expiries();
        NavigableSet<KeyFiler.Head> unfiled = database.unfiledExpiries;
        while (!unfiled.isEmpty() && unfiled.first().expiresMillis() < nowMillis && mayStep.getAsBoolean()) {
            remover.accept(unfiled.first().name());
        }
        long[] nextMillis = {
            unfiled.isEmpty() ? Long.MAX_VALUE : unfiled.first().expiresMillis()
        };
        pages.visitReadable(expiries, entry -> {
            long millis = expiries.numberIn(entry.key());
            Bytes name = Bytes.of(entry.value());
            if (millis < nowMillis && !canBeSettled(name)) {
                return true;
            }
            if (millis >= nowMillis || !mayStep.getAsBoolean()) {
                nextMillis[0] = Math.min(nextMillis[0], millis);
                return false;
            }
            KeyValue value = database.get(name);
            if (value != null && value.expiresMillis == millis) {
                remover.accept(name);
            }
            cache.tryToFile(cache.find(database, name));
            return true;
        });
        return nextMillis[0];
    }

    /** Whether looking at a key whose time has come would get anywhere, which damage can prevent. */
    private boolean canBeSettled(Bytes name) {
        try {
            CachedKey key = cache.find(database, name);
            return !key.isStuck || key.filedExpiresMillis == key.expiresMillis();
        } catch (UnreadablePageException damaged) {
            return false;
        }
    }

    /** Throws if damage keeps a key out of the indexes. */
    private void index() {
        cache.index(database).stream().filter(key -> !key.isIndexed()).forEach(cache.filer::file);
    }
}
