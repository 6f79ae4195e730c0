package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.WaitingJobs;
import dev.braidmq.engine.keyspace.pages.KeyPages;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.paged.PagedMap;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The databases of every vhost. Only a {@link KeyChange} alters them. */
@Durable
public final class Keyspace {
    public static final int DATABASES = 16;
    public static final int MAX_KEY_BYTES = 64 << 10;

    /** What a listing may hold in memory of keys' names, and what each takes there besides its bytes. */
    private static final long MAX_LISTING_BYTES = 24 << 20;

    private static final int LISTED_KEY_BYTES = 72;

    private static final long MAX_SAMPLE_BYTES = 1 << 20;

    /** A key and where it is. */
    public record Named(Database database, Bytes key) {}

    final KeyPages pages;
    final KeyCache cache;
    final KeyTotals totals = new KeyTotals();

    private final Map<String, List<Database>> byVhost = new TreeMap<>();

    Keyspace(PagedMap map) {
        this.pages = new KeyPages(map);
        this.cache = new KeyCache(pages);
        map.damage().mendWith(survey -> new KeyMender(this, survey));
    }

    public KeyTotals totals() {
        return totals;
    }

    /** Returns how many items of lists and streams are in memory. */
    public long residentItems() {
        return cache.residentItems();
    }

    /** Returns about how much memory the cached keys and pages take. */
    public long memoryBytes() {
        return cache.residentBytes() + pages.map().memoryBytes();
    }

    /** Gives half of so much memory to keys as objects, and half to pages, or the least that those need. */
    public void limitMemory(long bytes, long leastPageBytes) {
        pages.map().limitMemory(Math.max(leastPageBytes, bytes - bytes / 2));
        cache.limit(bytes / 2);
    }

    /** Whether damaged pages keep more keys in memory than the cache has room for. */
    public boolean isClogged() {
        return cache.isClogged();
    }

    /** Returns 0 for a key that is no list, or cannot be read. */
    public long listLength(String vhost, int database, Bytes key) {
        return database(vhost, database).getIfReadable(key) instanceof ListValue list ? list.size() : 0;
    }

    /** Returns the keys of some vhosts that have a mark, or the oldest of them if their names are too many to hold. */
    public List<Named> marked(Set<String> vhosts, Mark mark) {
        return marked(vhosts, mark, MAX_LISTING_BYTES);
    }

    /** Returns every key of some vhosts that holds much work, and the oldest thousands of the other lists and streams. */
    public List<Named> backlogs(Set<String> vhosts) {
        Set<Named> all = new LinkedHashSet<>(marked(vhosts, Mark.BACKLOG));
        all.addAll(marked(vhosts, Mark.LIST, MAX_SAMPLE_BYTES));
        all.addAll(marked(vhosts, Mark.STREAM, MAX_SAMPLE_BYTES));
        return List.copyOf(all);
    }

    /** Returns the unfinished work in each of some vhosts. It reads no page. */
    public Map<String, WaitingJobs> waitingJobs(List<String> vhosts) {
        cache.countJobs();
        Map<String, WaitingJobs> all = new LinkedHashMap<>();
        for (String vhost : vhosts) {
            WaitingJobs sum = WaitingJobs.NONE;
            for (Database database : databasesOf(vhost)) {
                sum = sum.plus(database.totals.jobs, 1);
            }
            all.put(vhost, sum);
        }
        return all;
    }

    private List<Named> marked(Set<String> vhosts, Mark mark, long maxBytes) {
        List<Named> all = new ArrayList<>();
        long[] leftBytes = {maxBytes};
        for (Database database : databases()) {
            if (vhosts.contains(database.vhost) && leftBytes[0] > 0) {
                database.order().marked(mark, key -> {
                    all.add(new Named(database, key));
                    leftBytes[0] -= LISTED_KEY_BYTES + key.length();
                    return leftBytes[0] > 0;
                });
            }
        }
        return all;
    }

    /** Forgets the keys of a vhost that is gone. */
    @Applies
    void drop(String vhost) {
        byVhost.getOrDefault(vhost, List.of()).forEach(Database::clear);
        byVhost.remove(vhost);
    }

    /** Brings the paged map up to date, and gives the changes that would rebuild the rest. Another thread may encode them. */
    void snapshot(Consumer<KeyChange> changes) {
        cache.countJobs();
        for (Database database : databases()) {
            if (database.lastSerial > 0) {
                Edit counted = new CheckpointEdits.Counted(
                        pages.lastId(),
                        database.pages.id(),
                        database.lastSerial,
                        new KeyTotals(database.totals),
                        database.unknownNames);
                changes.accept(new KeyChange(database, Bytes.EMPTY, counted));
            }
        }
        cache.fileAll(changes);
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
}
