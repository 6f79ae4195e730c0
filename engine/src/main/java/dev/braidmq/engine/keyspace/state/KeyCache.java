package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.WaitingJobs;
import dev.braidmq.engine.keyspace.pages.KeyPages;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.store.paged.UnreadablePageException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The keys that were used last, as objects, in front of the paged map. A key that has changed is dirty until it is filed there,
 * which happens when it is evicted, when too many others are dirty, and for a checkpoint. So a key that lives only briefly never
 * reaches the map. Nothing that the cache does changes what any key holds, and so it needs no records.
 */
@Durable
final class KeyCache {
    /** An operation works on the objects of at most so many keys at once, and those are never evicted. */
    private static final int KEPT_COUNT = 2;

    /** This bounds the work of a checkpoint on the engine thread. */
    private static final long MAX_DIRTY_BYTES = 4 << 20;

    /** A long list weighs no more, or it would be filed after each push. */
    private static final long MAX_DIRTY_WEIGHT = 16 << 10;

    /** A hash, set or sorted set with more is paged member by member. */
    private static final long MAX_WHOLE_BYTES = 64 << 10;

    /** A list or stream that takes so much is slow to read and to file, since that is done whole. */
    private static final long LONG_BYTES = 256 << 10;

    final KeyFiler filer;

    /** Those that have been dirty the longest come first. */
    private final Set<CachedKey> dirty = new LinkedHashSet<>();

    /** They are dirty too, but in neither that set nor the order of use. */
    private final Set<CachedKey> stuck = new LinkedHashSet<>();

    private @Nullable CachedKey oldest;
    private @Nullable CachedKey newest;
    private int linkedCount;
    private long limitBytes = 16 << 20;
    private long residentBytes;
    private long residentItems;
    private long dirtyWeight;
    private long evictedInsteadBytes;

    KeyCache(KeyPages pages) {
        this.filer = new KeyFiler(pages);
    }

    long residentBytes() {
        return residentBytes;
    }

    long residentItems() {
        return residentItems;
    }

    long maxWholeBytes() {
        return Math.min(MAX_WHOLE_BYTES, limitBytes / 4);
    }

    /** Whether damage keeps more keys in memory than it has room for. */
    boolean isClogged() {
        return !stuck.isEmpty() && linkedCount <= KEPT_COUNT + 1 && residentBytes > limitBytes;
    }

    void limit(long bytes) {
        if (bytes < Math.min(limitBytes, residentBytes)) {
            evictedInsteadBytes = Long.MAX_VALUE;
        }
        limitBytes = bytes;
        trim();
    }

    /** Finds a name, and reads it from the map if need be. */
    CachedKey find(Database database, Bytes name) {
        CachedKey key = newest;
        if (key != null && key.database.equals(database) && key.name.equals(name)) {
            return key;
        }
        key = database.cached.get(name);
        if (key == null) {
            key = filer.read(database, name);
            admit(key);
            trim();
        } else if (!key.isStuck) {
            unlink(key);
            link(key);
        }
        return key;
    }

    /** Takes in the first name of a database that has just got its id. A damaged page may cover its range, but has nothing of it. */
    CachedKey first(Database database, Bytes name) {
        CachedKey key = new CachedKey(database, name);
        admit(key);
        return key;
    }

    /** Hears that a key has changed. */
    void changed(CachedKey key) {
        count(key, -1);
        measure(key);
        count(key, 1);
        markDirty(key);
    }

    void trim() {
        while (residentBytes > limitBytes && linkedCount > KEPT_COUNT) {
            CachedKey key = chooseToEvict();
            if (key == null) {
                break;
            }
            if (key.dirtyWeight == 0 || tryToFile(key)) {
                forget(key);
                key.database.cached.remove(key.name);
                if (key.database.cached.isEmpty()) {
                    key.database.cached = new HashMap<>();
                }
            }
        }
        while (dirtyWeight > Math.min(MAX_DIRTY_BYTES, limitBytes / 4) && dirty.size() > KEPT_COUNT) {
            tryToFile(dirty.iterator().next());
        }
    }

    /** Files every dirty key, and gives what a checkpoint must hold of those that cannot be. */
    void fileAll(Consumer<KeyChange> unfiled) {
        List.copyOf(stuck).forEach(this::tryToFile);
        List.copyOf(dirty).forEach(this::tryToFile);
        stuck.forEach(key -> unfiled.accept(new KeyChange(key.database, key.name, filer.imageOf(key))));
    }

    /** Brings the totals of jobs up to date. Edits leave that to this and to filing, so that it costs them nothing. */
    void countJobs() {
        dirty.forEach(KeyCache::countJobs);
        stuck.forEach(KeyCache::countJobs);
    }

    private static void countJobs(CachedKey key) {
        WaitingJobs jobs = JobCounts.in(key.value);
        if (!jobs.equals(key.countedJobs)) {
            key.database.totals.replace(key.countedJobs, jobs);
            key.database.keyspace.totals.replace(key.countedJobs, jobs);
            key.countedJobs = jobs;
        }
    }

    /** Makes the map's indexes true of a database, and returns the keys for which damage prevents that. */
    List<CachedKey> index(Database database) {
        dirty.stream()
                .filter(key -> key.database.equals(database) && !key.isIndexed())
                .toList()
                .forEach(this::tryToFile);
        return stuck.stream().filter(key -> key.database.equals(database)).toList();
    }

    /** Files a key, or sets it aside if a page that it needs is damaged. The store has reported that. */
    boolean tryToFile(CachedKey key) {
        countJobs(key);
        try {
            filer.file(key);
        } catch (UnreadablePageException damaged) {
            if (!key.isStuck) {
                unlink(key);
                markClean(key);
                key.isStuck = true;
                stuck.add(key);
            }
            return false;
        } finally {
            queueExpiry(key);
        }
        markClean(key);
        if (key.isStuck) {
            stuck.remove(key);
            key.isStuck = false;
            link(key);
        }
        return true;
    }

    /** Takes back from a checkpoint a key that could not be filed. The totals have it already. */
    void restore(Database database, Bytes name, byte[] image) {
        CachedKey key = filer.fromImage(database, name, image);
        admit(key);
        markDirty(key);
    }

    /** Lets go of a database's keys without filing them. */
    void forgetAll(Database database) {
        database.cached.values().forEach(this::forget);
        database.cached = new HashMap<>();
        database.unfiledExpiries.clear();
    }

    void checkInvariants(List<Database> databases) {
        List<CachedKey> all = databases.stream()
                .flatMap(database -> database.cached.values().stream())
                .toList();
        Supplier<String> subject = () -> "the cache of keys";
        Invariants.require(all.size() == linkedCount + stuck.size(), "each key can be evicted", subject);
        Invariants.require(
                residentBytes
                        == all.stream().mapToLong(KeyCache::residentBytesOf).sum(),
                "the memory counted is what the keys take",
                subject);
        Invariants.require(
                dirtyWeight == dirty.stream().mapToLong(key -> key.dirtyWeight).sum()
                        && all.stream().allMatch(key -> key.isIndexed() || key.isStuck || dirty.contains(key)),
                "a key is dirty until it is filed",
                subject);
        int keptCount = KEPT_COUNT + (oldest != null && isLong(oldest) ? 1 : 0);
        Invariants.require(residentBytes <= limitBytes || linkedCount <= keptCount, "it keeps to its limit", subject);
    }

    /**
     * Returns the key that was used least recently, or null if none may go. One long key stays until others of four times its
     * size have gone instead, so that reading it back costs little beside reading them.
     */
    private @Nullable CachedKey chooseToEvict() {
        CachedKey key = Objects.requireNonNull(oldest);
        CachedKey next = Objects.requireNonNull(key.newer);
        if (!isLong(key) || isLong(next) || evictedInsteadBytes / 4 > key.residentBytes) {
            evictedInsteadBytes = 0;
            return key;
        } else if (linkedCount == KEPT_COUNT + 1) {
            return null;
        }
        evictedInsteadBytes += next.residentBytes;
        return next;
    }

    private static boolean isLong(CachedKey key) {
        return key.residentBytes >= LONG_BYTES && key.value instanceof ChunkedList;
    }

    private void admit(CachedKey key) {
        key.database.cached.put(key.name, key);
        link(key);
        measure(key);
        key.countedJobs = JobCounts.in(key.value);
    }

    private void forget(CachedKey key) {
        if (key.isStuck) {
            stuck.remove(key);
        } else {
            unlink(key);
        }
        markClean(key);
        residentBytes -= key.residentBytes;
        residentItems -= key.residentItems;
    }

    private void measure(CachedKey key) {
        KeyValue value = key.value;
        key.countedCostBytes = value == null ? 0 : value.costBytes();
        key.countedLoggedBytes = value == null ? 0 : value.loggedBytes();
        key.countedExpires = key.expiresMillis() != 0;
        key.countedMarks = Mark.bitsOf(value);
        long bytes = residentBytesOf(key);
        long items = value == null ? 0 : value.residentItems();
        residentBytes += bytes - key.residentBytes;
        residentItems += items - key.residentItems;
        key.residentBytes = bytes;
        key.residentItems = items;
        queueExpiry(key);
    }

    private static long residentBytesOf(CachedKey key) {
        return key.value == null ? CachedKey.costOf(key.name, 0) : key.value.residentBytes();
    }

    private static void count(CachedKey key, int sign) {
        if (key.countedCostBytes > 0) {
            Database database = key.database;
            database.totals.add(
                    key.countedCostBytes, key.countedLoggedBytes, key.countedExpires, key.countedMarks, sign);
            database.keyspace.totals.add(
                    key.countedCostBytes, key.countedLoggedBytes, key.countedExpires, key.countedMarks, sign);
        }
    }

    private static void queueExpiry(CachedKey key) {
        long millis = key.expiresMillis();
        long unfiledMillis = key.filedSerial == key.serial && key.filedExpiresMillis == millis ? 0 : millis;
        if (unfiledMillis != key.unfiledExpiresMillis) {
            if (key.unfiledExpiresMillis != 0) {
                key.database.unfiledExpiries.remove(new KeyFiler.Head(key.name, key.unfiledExpiresMillis));
            }
            if (unfiledMillis != 0) {
                key.database.unfiledExpiries.add(new KeyFiler.Head(key.name, unfiledMillis));
            }
            key.unfiledExpiresMillis = unfiledMillis;
        }
    }

    private void markDirty(CachedKey key) {
        if (!key.isStuck) {
            if (key.dirtyWeight == 0) {
                dirty.add(key);
            }
            long weight = Math.min(MAX_DIRTY_WEIGHT, key.residentBytes);
            dirtyWeight += weight - key.dirtyWeight;
            key.dirtyWeight = weight;
        }
    }

    private void markClean(CachedKey key) {
        if (key.dirtyWeight > 0) {
            dirty.remove(key);
            dirtyWeight -= key.dirtyWeight;
            key.dirtyWeight = 0;
        }
    }

    private void link(CachedKey key) {
        key.older = newest;
        if (newest == null) {
            oldest = key;
        } else {
            newest.newer = key;
        }
        newest = key;
        linkedCount++;
    }

    private void unlink(CachedKey key) {
        if (key.older == null) {
            oldest = key.newer;
        } else {
            key.older.newer = key.newer;
        }
        if (key.newer == null) {
            newest = key.older;
        } else {
            key.newer.older = key.older;
        }
        key.older = null;
        key.newer = null;
        linkedCount--;
    }
}
