package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Lost;
import dev.braidmq.engine.keyspace.data.WaitingJobs;
import dev.braidmq.engine.keyspace.pages.DatabasePages;
import dev.braidmq.engine.keyspace.pages.Extent;
import dev.braidmq.engine.keyspace.pages.KeyLosses;
import dev.braidmq.engine.keyspace.pages.KeyPages;
import dev.braidmq.engine.keyspace.pages.Prefix;
import dev.braidmq.engine.keyspace.pages.UnknownNames;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.store.paged.Survey;
import dev.braidmq.store.paged.UnreadablePageException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Works out what damaged pages held of one database. The indexes follow from the values, and the indexes name the values that are
 * lost. A key that is cached is known whatever the pages held.
 */
final class DatabaseMender {
    /** A key that has an extent. */
    record Owner(Extent extent, Bytes name, long serial, KeyType type) {}

    private record Named(Bytes name, long serial) {}

    final Database database;

    private final DatabasePages ranges;
    private final KeyPages pages;
    private final KeyCache cache;
    private final Survey survey;

    // From the values that can be read: their totals, their extents by serial, and their damaged entries in the
    // indexes.
    private final KeyTotals totals = new KeyTotals();
    private final Map<Long, Owner> filedOwners = new TreeMap<>();
    private final Map<Bytes, Named> missingNames = new TreeMap<>();
    private final Map<Bytes, Named> missingOthers = new TreeMap<>();

    // The entries of the indexes that lead to values which cannot be read.
    private final Map<Long, Bytes> strayNames = new TreeMap<>();
    private final Map<Bytes, Named> strayOthers = new TreeMap<>();

    private final List<CachedKey> toRefile = new ArrayList<>();
    private final Map<Named, Lost> lost = new LinkedHashMap<>();
    private final List<UnknownNames> unknown = new ArrayList<>();

    DatabaseMender(Database database, Survey survey) {
        this.database = database;
        this.ranges = database.pages;
        this.pages = database.keyspace.pages;
        this.cache = database.keyspace.cache;
        this.survey = survey;
        read(ranges.values(), this::visitValue);
        if (losesValues()) {
            read(ranges.names(), this::visitName);
            read(ranges.expiries(), (key, name, sign) -> visitOther(ranges.expiries(), key, name, sign));
            read(ranges.marks(), (key, name, sign) -> visitOther(ranges.marks(), key, name, sign));
        }
    }

    static <K, V> void keep(Map<K, V> kept, K key, V value, int sign) {
        if (sign > 0) {
            kept.put(key, value);
        } else {
            kept.remove(key);
        }
    }

    boolean losesValues() {
        return !pagesIn(ranges.values()).isEmpty();
    }

    Map<Extent, Owner> owners() {
        Map<Extent, Owner> all = new LinkedHashMap<>();
        filedOwners.values().stream()
                .filter(owner -> !database.cached.containsKey(owner.name))
                .forEach(owner -> all.put(owner.extent, owner));
        for (CachedKey key : database.cached.values()) {
            if (key.value != null && key.value.extent != null) {
                all.put(key.value.extent, new Owner(key.value.extent, key.name, key.serial, key.value.type()));
            }
        }
        return all;
    }

    /** Reads a value without the index of names. */
    KeyValue valueOf(Owner owner) {
        CachedKey key = database.cached.get(owner.name);
        return key != null
                ? Objects.requireNonNull(key.value)
                : cache.filer.decode(KeyPages.reader(filed(owner.serial)));
    }

    void plan(KeyLosses losses) {
        Map<Long, Bytes> names = new TreeMap<>();
        strayOthers.values().forEach(stray -> names.put(stray.serial, stray.name));
        for (CachedKey key : database.cached.values()) {
            if (key.isStuck || isInDamage(key)) {
                takeFromCache(key);
                names.remove(key.filedSerial);
            }
        }
        Map<Long, Bytes> digests = new HashMap<>();
        strayNames.forEach((serial, key) -> {
            Bytes name = ranges.names().nameIn(key.array());
            if (name != null) {
                names.put(serial, name);
            } else if (!names.containsKey(serial)) {
                digests.put(serial, ranges.names().placeIn(key.array()));
            }
        });
        names.forEach((serial, name) -> lost.put(new Named(name, serial), lostAt(serial)));
        digests.forEach((serial, place) -> unknown.add(new UnknownNames(
                place, Bytes.of(Arrays.copyOf(place.array(), place.length() + 1)), 1, lostAt(serial))));
        planUnnamed(database.totals.count() - totals.count() - names.size() - digests.size());
        takeOverUnknown();
        lost.forEach((key, how) -> losses.add(key.name, KeyType.STRING, how));
        unknown.forEach(losses::add);
    }

    /** It comes before any removal, which could hand a range that it needs to a damaged page beyond the survey. */
    @Applies
    void putBack() {
        missingNames.forEach((key, named) -> {
            pages.writer().number(named.serial);
            pages.map().put(key.array(), pages.written());
        });
        missingOthers.forEach((key, named) -> pages.map().put(key.array(), named.name.array()));

        lost.forEach((named, how) -> {
            CachedKey key = new CachedKey(database, named.name);
            KeyValue value = KeyValue.inPlaceOf(how);
            value.charge(CachedKey.costOf(named.name, 0));
            key.serial = named.serial;
            key.value = value;
            cache.filer.file(key);
            totals.add(value);
            strayNames.remove(named.serial);
            otherKeys(named.serial, 0, key.filedMarks).forEach(other -> strayOthers.remove(Bytes.of(other)));
        });
    }

    @Applies
    void mend() {
        strayNames.values().forEach(key -> pages.map().remove(key.array()));
        strayOthers.keySet().forEach(key -> pages.map().remove(key.array()));
        database.restore(ranges.id(), database.lastSerial, totals);
        database.unknownNames = unknown.isEmpty() ? database.unknownNames : List.copyOf(unknown);
        toRefile.forEach(this::refile);
    }

    private void read(Prefix prefix, Survey.Visitor visitor) {
        survey.read(prefix.from(), prefix.to(), visitor);
    }

    private List<UnreadablePageException> pagesIn(Prefix prefix) {
        return survey.pagesIn(prefix.from(), prefix.to());
    }

    private byte[] filed(long serial) {
        return Objects.requireNonNull(pages.map().get(ranges.values().key(serial)));
    }

    private void visitValue(byte[] key, byte[] entry, int sign) {
        Named named =
                new Named(Bytes.read(KeyPages.reader(entry)), ranges.values().numberIn(key));
        KeyValue value = cache.filer.decode(KeyPages.reader(entry));
        totals.add(value.costBytes(), value.loggedBytes(), value.expiresMillis != 0, Mark.bitsOf(value), sign);
        WaitingJobs jobs = JobCounts.in(value);
        totals.replace(sign < 0 ? jobs : WaitingJobs.NONE, sign < 0 ? WaitingJobs.NONE : jobs);
        if (value.extent != null) {
            keep(filedOwners, named.serial, new Owner(value.extent, named.name, named.serial, value.type()), sign);
        }
        byte[] nameKey = ranges.names().key(named.name);
        if (survey.isDamaged(nameKey)) {
            keep(missingNames, Bytes.of(nameKey), named, sign);
        }
        for (byte[] other : otherKeys(named.serial, value.expiresMillis, Mark.bitsOf(value))) {
            if (survey.isDamaged(other)) {
                keep(missingOthers, Bytes.of(other), named, sign);
            }
        }
    }

    private void visitName(byte[] key, byte[] entry, int sign) {
        long serial = KeyPages.reader(entry).number();
        if (isValueDamaged(serial)) {
            keep(strayNames, serial, Bytes.of(key), sign);
        }
    }

    private void visitOther(Prefix index, byte[] key, byte[] name, int sign) {
        long serial = index.then(index.numberIn(key)).numberIn(key);
        if (isValueDamaged(serial)) {
            keep(strayOthers, Bytes.of(key), new Named(Bytes.of(name), serial), sign);
        }
    }

    private boolean isValueDamaged(long serial) {
        return survey.isDamaged(ranges.values().key(serial));
    }

    private List<byte[]> otherKeys(long serial, long expiresMillis, int marks) {
        List<byte[]> keys = new ArrayList<>(2);
        if (expiresMillis != 0) {
            keys.add(ranges.expiryKey(expiresMillis, serial));
        }
        for (Mark mark : Mark.values()) {
            if ((marks & mark.bit) != 0) {
                keys.add(ranges.marks().then(mark.bit).key(serial));
            }
        }
        return keys;
    }

    /** The indexes of any other key that is not stuck follow from its value in the map. */
    private boolean isInDamage(CachedKey key) {
        return key.filedSerial != 0 && isValueDamaged(key.filedSerial);
    }

    /** Counts a key as it is in memory, in place of whatever the map has for it. */
    private void takeFromCache(CachedKey key) {
        toRefile.add(key);
        // That fails, and so keeps it in memory and in checkpoints for as long as the page is there.
        cache.tryToFile(key);
        if (isInDamage(key)) {
            strayNames.remove(key.filedSerial);
            otherKeys(key.filedSerial, key.filedExpiresMillis, key.filedMarks)
                    .forEach(other -> strayOthers.remove(Bytes.of(other)));
        } else if (key.filedSerial != 0) {
            visitValue(ranges.values().key(key.filedSerial), filed(key.filedSerial), -1);
        }
        if (key.value != null) {
            totals.add(key.value);
        }
    }

    private void planUnnamed(long count) {
        long left = count;
        for (UnreadablePageException page : count > 0 ? pagesIn(ranges.names()) : List.<UnreadablePageException>of()) {
            Prefix names = ranges.names();
            unknown.add(new UnknownNames(
                    names.placeIn(page.fromWithin(names.from())),
                    names.placeIn(page.toWithin(names.to())),
                    left,
                    lostWith(pagesIn(ranges.values()).get(0))));
            left = 0;
        }
    }

    /** Ranges of unknown names may overlap, and cannot then be given up apart. So earlier ones become part of this loss. */
    private void takeOverUnknown() {
        if (!unknown.isEmpty()) {
            Lost first = unknown.get(0).lost();
            unknown.addAll(database.unknownNames);
            boolean mayExpire = unknown.stream().anyMatch(names -> names.lost().mayExpire());
            Lost all = new Lost(first.pageId(), first.cause(), mayExpire, Map.of());
            unknown.replaceAll(names -> new UnknownNames(names.from(), names.to(), names.count(), all));
        }
    }

    private Lost lostAt(long serial) {
        return lostWith(Objects.requireNonNull(survey.pageOf(ranges.values().key(serial))));
    }

    private Lost lostWith(UnreadablePageException page) {
        return new Lost(page.id(), page.problem(), database.totals.expiringCount() > totals.expiringCount(), Map.of());
    }

    @Applies
    private void refile(CachedKey key) {
        key.isNameFiled &= !survey.isDamaged(ranges.names().key(key.name));
        if (key.filedExpiresMillis != 0
                && survey.isDamaged(ranges.expiryKey(key.filedExpiresMillis, key.filedSerial))) {
            key.filedExpiresMillis = 0;
        }
        for (Mark mark : Mark.values()) {
            if (survey.isDamaged(ranges.marks().then(mark.bit).key(key.filedSerial))) {
                key.filedMarks &= ~mark.bit;
            }
        }
        cache.tryToFile(key);
    }
}
