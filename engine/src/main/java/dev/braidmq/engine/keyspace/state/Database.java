package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.JobRole;
import dev.braidmq.engine.keyspace.data.Lost;
import dev.braidmq.engine.keyspace.pages.DatabasePages;
import dev.braidmq.engine.keyspace.pages.Prefix;
import dev.braidmq.engine.keyspace.pages.UnknownNames;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.paged.UnreadablePageException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One numbered set of keys in a vhost. Whatever needs a damaged page throws {@link UnreadablePageException}. A value that it
 * returns is the key's only until two other keys have been looked at.
 */
@Durable
public final class Database {
    final Keyspace keyspace;
    final String vhost;
    final int number;
    final KeyTotals totals = new KeyTotals();

    /** The expiries that the map's index does not have yet. That may have others, of dirty keys, which no longer hold. */
    final NavigableSet<KeyFiler.Head> unfiledExpiries =
            new TreeSet<>(Comparator.comparingLong(KeyFiler.Head::expiresMillis).thenComparing(KeyFiler.Head::name));

    Map<Bytes, CachedKey> cached = new HashMap<>();
    DatabasePages pages = DatabasePages.NONE;
    long lastSerial;
    List<UnknownNames> unknownNames = List.of();

    /** The key that the edit at hand is changing. */
    private @Nullable CachedKey edited;

    /** The key that the last edit removed. If the next makes it anew, it keeps its serial, so that no scan misses it. */
    private @Nullable CachedKey justRemoved;

    Database(Keyspace keyspace, String vhost, int number) {
        this.keyspace = keyspace;
        this.vhost = vhost;
        this.number = number;
    }

    public int number() {
        return number;
    }

    public String vhost() {
        return vhost;
    }

    public KeyTotals totals() {
        return totals;
    }

    /** Returns the ways to go through its keys. */
    public KeyOrder order() {
        return new KeyOrder(this);
    }

    /** Returns what a key holds, even if it has expired. */
    public @Nullable KeyValue get(Bytes key) {
        // The cache would keep the name of a key that cannot exist, and evict all others to make room for it.
        return pages.id() == 0 || key.length() > Keyspace.MAX_KEY_BYTES ? null : keyspace.cache.find(this, key).value;
    }

    /** Does the same for whoever can do without a key that is damaged. The store has reported that. */
    public @Nullable KeyValue getIfReadable(Bytes key) {
        try {
            return get(key);
        } catch (UnreadablePageException damaged) {
            return null;
        }
    }

    public List<UnknownNames> unknownNames() {
        return unknownNames;
    }

    /** Returns what this node has lost of a key that it has a value for, or none, or null if that is the truth. */
    public @Nullable Lost lostOf(Bytes key, @Nullable KeyValue value) {
        if (value != null || unknownNames.isEmpty()) {
            return value == null ? null : value.lost;
        }
        Bytes place = Prefix.placeOf(key);
        return unknownNames.stream()
                .filter(names -> names.covers(place))
                .findFirst()
                .map(UnknownNames::lost)
                .orElse(null);
    }

    /** Marks a key as wholly lost, in place of whatever is known of it. */
    @Applies
    void lose(Bytes key, Lost lost) {
        put(key, KeyValue.inPlaceOf(lost));
        settle();
    }

    /** Returns a value for the edit at hand to change. */
    @Applies
    <V extends KeyValue> V require(Bytes key, Class<V> kind) {
        KeyValue value = edit(key).value;
        if (!kind.isInstance(value)) {
            throw new IllegalArgumentException("there is no key '" + key + "' of the right type");
        }
        return kind.cast(value);
    }

    /** Puts a value under a key, in place of any other. */
    @Applies
    void put(Bytes key, KeyValue value) {
        CachedKey entry = edit(key);
        lastSerial++;
        if (entry.value != null) {
            discard(entry.value);
        } else if (justRemoved != null && justRemoved.name.equals(key)) {
            entry.serial = justRemoved.serial;
        } else {
            entry.serial = lastSerial;
        }
        entry.value = value;
        value.role = JobRole.of(value.type(), key);
        value.charge(CachedKey.costOf(key, value.expiresMillis));
    }

    @Applies
    void remove(Bytes key) {
        CachedKey entry = edit(key);
        if (entry.value != null) {
            discard(entry.value);
            entry.value = null;
            settle();
            justRemoved = entry;
        }
    }

    @Applies
    void setExpiry(Bytes key, long millis) {
        KeyValue value = require(key, KeyValue.class);
        value.charge(CachedKey.costOf(key, millis) - CachedKey.costOf(key, value.expiresMillis));
        value.expiresMillis = millis;
    }

    void prepareToMove(Bytes key, Database target, Bytes toKey) {
        KeyValue value = get(key);
        if (value != null && value.extent != null && !target.equals(this)) {
            keyspace.pages.prepareToMove(value.extent);
        }
        target.get(toKey);
    }

    /** Moves a value with its expiry, in place of any other. */
    @Applies
    void move(Bytes key, Database target, Bytes toKey) {
        KeyValue value = require(key, KeyValue.class);
        value.charge(-CachedKey.costOf(key, value.expiresMillis));
        CachedKey entry = edit(key);
        entry.value = null;
        keyspace.cache.changed(entry);
        edited = null;
        target.put(toKey, value);
        if (value.extent != null && !target.equals(this)) {
            keyspace.pages.move(value.extent, target.pages.id());
        }
        target.settle();
    }

    /** Ends an edit. */
    @Applies
    void settle() {
        CachedKey entry = edited;
        if (entry == null) {
            return;
        }
        edited = null;
        justRemoved = null;
        if (entry.value != null) {
            try {
                entry.value.pageIfAbove(keyspace.cache.maxWholeBytes(), pages.id());
            } catch (UnreadablePageException damaged) {
                // The store has reported it. The value stays whole, and its next edit tries again.
            }
        }
        keyspace.cache.changed(entry);
        keyspace.cache.trim();
    }

    @Applies
    void clear() {
        keyspace.cache.forgetAll(this);
        if (pages.id() != 0) {
            keyspace.pages.dropDatabase(pages.id());
        }
        justRemoved = null;
        unknownNames = List.of();
        restore(0, lastSerial, new KeyTotals());
    }

    @Applies
    void restore(long id, long serial, KeyTotals counted) {
        pages = DatabasePages.of(id);
        lastSerial = serial;
        keyspace.totals.add(totals, -1);
        totals.add(totals, -1);
        totals.add(counted, 1);
        keyspace.totals.add(counted, 1);
    }

    @Applies
    private CachedKey edit(Bytes key) {
        boolean isFirst = pages.id() == 0;
        if (isFirst) {
            pages = DatabasePages.of(keyspace.pages.nextId());
        }
        CachedKey entry = isFirst ? keyspace.cache.first(this, key) : keyspace.cache.find(this, key);
        edited = entry;
        return entry;
    }

    @Applies
    private void discard(KeyValue value) {
        if (value.extent != null) {
            keyspace.pages.drop(value.extent, pages.id());
        }
    }
}
