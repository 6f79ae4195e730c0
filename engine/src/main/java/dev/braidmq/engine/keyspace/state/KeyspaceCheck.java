package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.pages.DatabasePages;
import dev.braidmq.engine.keyspace.pages.Extent;
import dev.braidmq.engine.keyspace.pages.KeyPages;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.store.paged.PagedCursor;
import dev.braidmq.store.paged.UnreadablePageException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Checks the keyspace's invariants. It neither files nor caches any key, so that it hides no fault of those. */
final class KeyspaceCheck {
    private final Keyspace keyspace;
    private final KeyPages pages;
    private final List<Extent> extents = new ArrayList<>();

    private KeyspaceCheck(Keyspace keyspace) {
        this.keyspace = keyspace;
        this.pages = keyspace.pages;
    }

    static void run(Keyspace keyspace) {
        List<Database> databases = keyspace.databases();
        keyspace.cache.checkInvariants(databases);
        keyspace.cache.countJobs();
        Supplier<String> subject = () -> "the keyspace";
        KeyTotals all = new KeyTotals();
        databases.forEach(database -> all.add(database.totals, 1));
        Invariants.require(
                all.figures().equals(keyspace.totals.figures()), "the totals are those of the databases", subject);
        KeyspaceCheck check = new KeyspaceCheck(keyspace);
        try {
            List<Long> ids = new ArrayList<>();
            for (Database database : databases) {
                if (database.pages.id() != 0) {
                    check.check(database);
                    ids.add(database.pages.id());
                }
            }
            Invariants.require(
                    check.pages.countOthers(ids, check.extents) == 0, "the map has nothing of what is gone", subject);
        } catch (UnreadablePageException damaged) {
            // The store has reported it, and nothing can be added up without it.
        }
    }

    private void check(Database database) {
        String name = "database " + database.number + " of vhost '" + database.vhost + "'";
        DatabasePages ranges = database.pages;
        KeyTotals totals = new KeyTotals();
        long indexed = 0;
        for (CachedKey key : database.cached.values()) {
            indexed += checkIndexes(key, name);
            count(key, totals, name);
        }
        for (PagedCursor cursor = pages.ascending(ranges.values()); cursor.next(); ) {
            Bytes keyName = Bytes.read(KeyPages.reader(cursor.value()));
            CachedKey key = database.cached.get(keyName);
            if (key == null) {
                key = keyspace.cache.filer.read(database, keyName);
                indexed += checkIndexes(key, name);
                count(key, totals, name);
            }
            Invariants.require(
                    key.filedSerial == ranges.values().numberIn(cursor.key()),
                    "a value is filed under its key's serial",
                    () -> "key '" + keyName + "' in " + name);
        }
        Invariants.require(
                indexed == pages.count(ranges.names()) + pages.count(ranges.expiries()) + pages.count(ranges.marks()),
                "the indexes name no key that is gone",
                () -> name);
        Invariants.require(
                totals.figures().equals(database.totals.figures()), "the totals are those of the keys", () -> name);
    }

    /** Returns how many entries of the indexes are the key's. */
    private long checkIndexes(CachedKey key, String database) {
        DatabasePages ranges = key.database.pages;
        List<byte[]> entries = new ArrayList<>();
        if (key.isNameFiled) {
            entries.add(ranges.names().key(key.name));
        }
        if (key.filedExpiresMillis != 0) {
            entries.add(ranges.expiryKey(key.filedExpiresMillis, key.filedSerial));
        }
        for (Mark mark : Mark.values()) {
            if ((key.filedMarks & mark.bit) != 0) {
                entries.add(ranges.marks().then(mark.bit).key(key.filedSerial));
            }
        }
        Supplier<String> subject = () -> "key '" + key.name + "' in " + database;
        Invariants.require(
                entries.stream().allMatch(entry -> pages.map().get(entry) != null), "a key is indexed", subject);
        Invariants.require(
                key.expiresMillis() == 0
                        || key.expiresMillis() == key.filedExpiresMillis
                        || key.database.unfiledExpiries.contains(new KeyFiler.Head(key.name, key.expiresMillis())),
                "a key that expires is indexed by its time",
                subject);
        return entries.size();
    }

    private void count(CachedKey key, KeyTotals totals, String database) {
        KeyValue value = key.value;
        if (value != null) {
            value.checkInvariants(() -> "key '" + key.name + "' in " + database);
            totals.add(value);
            if (value.extent != null) {
                extents.add(value.extent);
            }
        }
    }
}
