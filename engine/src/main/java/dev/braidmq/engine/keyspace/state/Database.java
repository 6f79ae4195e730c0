package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.Invariants;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/** One numbered set of keys in a vhost. */
@Durable
public final class Database {
    private static final int KEY_BYTES = 160;
    private static final int EXPIRY_BYTES = 64;

    public record Expiry(long millis, Bytes key) {}

    final Keyspace keyspace;
    final String vhost;
    final int number;
    final NavigableSet<Expiry> expiries =
            new TreeSet<>(Comparator.comparingLong(Expiry::millis).thenComparing(Expiry::key));

    /** The keys that hold lists, so that operators can list them without looking through all. */
    final Set<Bytes> listKeys = new HashSet<>();

    final Set<Bytes> streamKeys = new HashSet<>();

    ScanTable<KeyValue> keys = new ScanTable<>();

    Database(Keyspace keyspace, String vhost, int number) {
        this.keyspace = keyspace;
        this.vhost = vhost;
        this.number = number;
    }

    public Set<Bytes> listKeys() {
        return Collections.unmodifiableSet(listKeys);
    }

    public Set<Bytes> streamKeys() {
        return Collections.unmodifiableSet(streamKeys);
    }

    public int number() {
        return number;
    }

    public String vhost() {
        return vhost;
    }

    public NavigableSet<Expiry> expiries() {
        return Collections.unmodifiableNavigableSet(expiries);
    }

    public ScanTable<KeyValue> keys() {
        return keys;
    }

    public <V extends KeyValue> V require(Bytes key, Class<V> kind) {
        KeyValue value = keys.get(key);
        if (!kind.isInstance(value)) {
            throw new IllegalArgumentException("there is no key '" + key + "' of the right type");
        }
        return kind.cast(value);
    }

    /** Puts a value under a key, in place of any other. */
    @Applies
    void put(Bytes key, KeyValue value) {
        remove(key);
        keys.put(key, value);
        if (value instanceof ListValue) {
            listKeys.add(key);
        } else if (value instanceof StreamValue) {
            streamKeys.add(key);
        }
        value.charge(KEY_BYTES + (long) key.length());
    }

    /** Takes a key's value away, to be put elsewhere. It no longer expires. */
    @Applies
    KeyValue take(Bytes key) {
        KeyValue value = require(key, KeyValue.class);
        setExpiry(key, value, 0);
        keys.remove(key);
        if (value instanceof ListValue) {
            listKeys.remove(key);
        } else if (value instanceof StreamValue) {
            streamKeys.remove(key);
        }
        value.charge(-KEY_BYTES - (long) key.length());
        return value;
    }

    @Applies
    void remove(Bytes key) {
        if (keys.get(key) != null) {
            take(key).discard();
        }
    }

    /** The expiry may have a copy of the key of its own. */
    @Applies
    void setExpiry(Bytes key, KeyValue value, long millis) {
        if (value.expiresMillis != 0) {
            expiries.remove(new Expiry(value.expiresMillis, key));
            value.charge(-EXPIRY_BYTES - (long) key.length());
        }
        value.expiresMillis = millis;
        if (millis != 0) {
            expiries.add(new Expiry(millis, key));
            value.charge(EXPIRY_BYTES + (long) key.length());
        }
    }

    @Applies
    void clear() {
        keys.all().forEach(slot -> slot.value().discard());
        keys = new ScanTable<>();
        expiries.clear();
        listKeys.clear();
        streamKeys.clear();
    }

    void checkInvariants() {
        String name = "database " + number + " of vhost '" + vhost + "'";
        int expiring = 0;
        int lists = 0;
        for (ScanTable.Slot<KeyValue> slot : keys.all()) {
            KeyValue value = slot.value();
            Supplier<String> subject = () -> "key '" + slot.name() + "' in " + name;
            value.checkInvariants(subject);
            if (value.expiresMillis != 0) {
                expiring++;
                Invariants.require(
                        expiries.contains(new Expiry(value.expiresMillis, slot.name())),
                        "a key that expires is indexed by its time",
                        subject);
            }
            if (value instanceof ListValue) {
                lists++;
                Invariants.require(listKeys.contains(slot.name()), "a list is indexed as one", subject);
            }
        }
        Invariants.require(
                expiries.size() == expiring && listKeys.size() == lists,
                "the indexes name no key that is gone",
                () -> name);
    }
}
