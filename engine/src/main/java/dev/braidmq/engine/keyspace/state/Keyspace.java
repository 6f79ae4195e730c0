package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.Invariants;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The databases of every vhost. Only a {@link KeyChange} alters them. */
@Durable
public final class Keyspace {
    public static final int DATABASES = 16;

    /** About how much memory all keys take. */
    long memoryBytes;

    /** How much of the log they keep alive. */
    long loggedBytes;

    /** How many items of lists and streams are in memory. */
    long residentItems;

    private final Map<String, List<Database>> byVhost = new TreeMap<>();

    public long residentItems() {
        return residentItems;
    }

    public long memoryBytes() {
        return memoryBytes;
    }

    public long loggedBytes() {
        return loggedBytes;
    }

    /** Returns 0 for a key that is no list. */
    public long listLength(String vhost, int database, Bytes key) {
        return database(vhost, database).keys.get(key) instanceof ListValue list ? list.size() : 0;
    }

    /** Forgets the keys of a vhost that is gone. */
    @Applies
    void drop(String vhost) {
        byVhost.getOrDefault(vhost, List.of()).forEach(Database::clear);
        byVhost.remove(vhost);
    }

    /** Gives the changes that would rebuild it. Another thread may encode them. */
    void snapshot(Consumer<KeyChange> changes) {
        for (Database database : databases()) {
            for (ScanTable.Slot<KeyValue> slot : database.keys.all()) {
                slot.value().rebuild(edit -> changes.accept(new KeyChange(database, slot.name(), edit)));
                if (slot.value().expiresMillis != 0) {
                    changes.accept(
                            new KeyChange(database, slot.name(), new KeyEdits.Expires(slot.value().expiresMillis)));
                }
            }
        }
    }

    /** Every database exists from the start. An empty one is made when first asked for, which needs no record. */
    public Database database(String vhost, int number) {
        if (number < 0 || number >= DATABASES) {
            throw new IllegalArgumentException("there can be no database " + number);
        }
        return byVhost.computeIfAbsent(
                        vhost,
                        absent -> IntStream.range(0, DATABASES)
                                .mapToObj(each -> new Database(this, vhost, each))
                                .toList())
                .get(number);
    }

    /** Returns the databases of a vhost, or none if it has never used one. */
    public List<Database> databasesOf(String vhost) {
        return byVhost.getOrDefault(vhost, List.of());
    }

    public List<Database> databases() {
        return byVhost.values().stream().flatMap(List::stream).toList();
    }

    void checkInvariants() {
        long costBytes = 0;
        long items = 0;
        long keptBytes = 0;
        for (Database database : databases()) {
            database.checkInvariants();
            for (ScanTable.Slot<KeyValue> slot : database.keys.all()) {
                costBytes += slot.value().costBytes();
                keptBytes += slot.value().loggedBytes();
                items += slot.value() instanceof ChunkedList list ? list.residentCount() : 0;
            }
        }
        Invariants.require(memoryBytes == costBytes, "the memory counted is what the keys cost", () -> "the keyspace");
        Invariants.require(loggedBytes == keptBytes, "the log counted is what the keys keep", () -> "the keyspace");
        Invariants.require(residentItems == items, "the items counted are those in memory", () -> "the keyspace");
    }
}
