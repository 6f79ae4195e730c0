package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Item;
import dev.braidmq.engine.keyspace.data.Lost;
import dev.braidmq.engine.keyspace.data.Scan;
import dev.braidmq.engine.keyspace.pages.DatabasePages;
import dev.braidmq.engine.keyspace.pages.Extent;
import dev.braidmq.engine.keyspace.pages.KeyLosses;
import dev.braidmq.engine.keyspace.pages.KeyPages;
import dev.braidmq.engine.keyspace.pages.Prefix;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.store.Inspection;
import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.paged.PagedCursor;
import dev.braidmq.store.paged.PagedMap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Takes out of a stopped broker's keys whatever cannot be read, and says what that was. */
public final class KeySalvage {
    private static final int PAGE_COUNT = 256;

    private final Keyspace keyspace;
    private final KeyPages pages;
    private final Inspection.SoundBlobs blobs;
    private final Consumer<String> report;

    /** The id of each extent's database. */
    private final Map<Extent, Long> owners = new HashMap<>();

    /** Whether the key at hand has changed, though none of its items may be lost. */
    private boolean replacedChunk;

    private KeySalvage(Keyspace keyspace, Inspection.SoundBlobs blobs, Consumer<String> report) {
        this.keyspace = keyspace;
        this.pages = keyspace.pages;
        this.blobs = blobs;
        this.report = report;
    }

    /** The paged map must have dropped its unreadable pages. */
    @Applies
    public static void run(Keyspace keyspace, Inspection.SoundBlobs blobs, Consumer<String> report) throws IOException {
        KeySalvage salvage = new KeySalvage(keyspace, blobs, report);
        keyspace.cache.fileAll(unfiled -> {
            throw new IllegalStateException("the paged map still has a page that cannot be read");
        });
        for (Database database : keyspace.databases()) {
            if (database.pages.id() != 0) {
                keyspace.cache.forgetAll(database);
                salvage.mendIndexes(database);
                salvage.mendValues(database);
                salvage.forgetUnknownNames(database);
            }
        }
        keyspace.pages.keepOnly(salvage.owners);
    }

    /** The values are the truth, as each has its key's name. The indexes and the totals are made to agree with them. */
    @Applies
    private void mendIndexes(Database database) {
        DatabasePages ranges = database.pages;
        PagedMap map = pages.map();
        long unnamedCount = database.totals.count() - pages.count(ranges.values());
        for (PagedCursor named = pages.ascending(ranges.names()); named.next(); ) {
            if (map.get(ranges.values().key(KeyPages.reader(named.value()).number())) == null) {
                Bytes name = ranges.names().nameIn(named.key());
                if (name != null) {
                    report.accept("key '" + name + "'" + where(database));
                    unnamedCount--;
                }
                map.remove(named.key());
            }
        }
        if (unnamedCount > 0) {
            report.accept(unnamedCount + (unnamedCount == 1 ? " key" : " keys") + " of unknown name" + where(database));
        }
        KeyTotals totals = new KeyTotals();
        for (PagedCursor entry =
                        map.descending(ranges.values().from(), ranges.values().to());
                entry.next(); ) {
            Bytes name = Bytes.read(KeyPages.reader(entry.value()));
            long serial = ranges.values().numberIn(entry.key());
            pages.writer().number(serial);
            byte[] named = pages.written();
            // A key has an older value too only if it was made anew while the page of its name was lost.
            if (!Arrays.equals(putIfAbsent(ranges.names().key(name), named), named)) {
                map.remove(entry.key());
                continue;
            }
            KeyValue value = keyspace.cache.filer.decode(KeyPages.reader(entry.value()));
            totals.add(value);
            if (value.expiresMillis != 0) {
                putIfAbsent(ranges.expiryKey(value.expiresMillis, serial), name.array());
            }
            for (Mark mark : Mark.values()) {
                if ((Mark.bitsOf(value) & mark.bit) != 0) {
                    putIfAbsent(ranges.marks().then(mark.bit).key(serial), name.array());
                }
            }
        }
        database.restore(ranges.id(), database.lastSerial, totals);
        for (Prefix index : List.of(ranges.expiries(), ranges.marks())) {
            for (PagedCursor entry = pages.ascending(index); entry.next(); ) {
                long serial = index.then(index.numberIn(entry.key())).numberIn(entry.key());
                if (map.get(ranges.values().key(serial)) == null) {
                    map.remove(entry.key());
                }
            }
        }
    }

    @Applies
    private void forgetUnknownNames(Database database) {
        KeyLosses losses = new KeyLosses(database.vhost, database.number);
        database.unknownNames.forEach(losses::add);
        losses.all().forEach(loss -> report.accept(loss.what()));
        database.unknownNames = List.of();
    }

    /** Returns what the entry has afterwards. A page that changes stays in memory, as a check writes nothing. */
    private byte[] putIfAbsent(byte[] key, byte[] value) {
        byte[] old = pages.map().get(key);
        if (old == null) {
            pages.map().put(key, value);
        }
        return old == null ? value : old;
    }

    @Applies
    private void mendValues(Database database) throws IOException {
        long cursor = 0;
        do {
            Scan page = database.order().readable(cursor, database.lastSerial, PAGE_COUNT);
            for (Bytes key : page.names()) {
                mend(database, key);
            }
            cursor = page.cursor();
        } while (cursor != 0);
    }

    @Applies
    private void mend(Database database, Bytes key) throws IOException {
        KeyValue value = Objects.requireNonNull(database.get(key));
        Lost before = value.lost;
        if (before != null && before.isWhole()) {
            report.accept("key '" + key + "'" + where(database));
            database.remove(key);
            return;
        }
        replacedChunk = false;
        long lostPaged = value.mend() + (before == null ? 0 : dropLost(value, before));
        long lostPending = value instanceof StreamValue ? lostPaged : 0;
        long lost = lostPaged - lostPending + dropUnsound(value);
        String of = " of " + value.type().label() + " '" + key + "'" + where(database);
        if (lost > 0) {
            report.accept(lost + (lost == 1 ? " value" : " values") + of);
        }
        if (lostPending > 0) {
            report.accept(lostPending + (lostPending == 1 ? " pending entry" : " pending entries") + of);
        }
        if ((value instanceof StringValue && lost > 0) || isEmpty(value)) {
            database.remove(key);
            return;
        }
        if (lost > 0 || value.extent != null || replacedChunk) {
            database.require(key, KeyValue.class);
            database.settle();
        }
        if (value.extent != null) {
            owners.put(value.extent, database.pages.id());
        }
    }

    /** Takes out what the broker had found to be lost before, and returns how many members or pending entries that is. */
    @Applies
    private static long dropLost(KeyValue value, Lost lost) {
        value.lost = null;
        if (value instanceof Members<?> members) {
            for (Bytes name : lost.parts().keySet()) {
                members.remove(name);
            }
        }
        return lost.parts().values().stream().mapToLong(Long::longValue).sum();
    }

    private static String where(Database database) {
        return " in database " + database.number + " of vhost '" + database.vhost + "'";
    }

    private static boolean isEmpty(KeyValue value) {
        return (value instanceof ListValue list && list.size() == 0)
                || (value instanceof Members<?> members && members.table().size() == 0);
    }

    @Applies
    private long dropUnsound(KeyValue value) throws IOException {
        long lost = 0;
        if (value instanceof StringValue string) {
            lost = areSound(string.value().parts()) ? 0 : 1;
        } else if (value instanceof HashValue hash && hash.loggedBytes() > 0) {
            long cursor = 0;
            do {
                Scan page = hash.table().scan(cursor, PAGE_COUNT);
                for (Bytes field : page.names()) {
                    if (!areSound(
                            Objects.requireNonNull(hash.table().get(field)).parts())) {
                        hash.remove(field);
                        lost++;
                    }
                }
                cursor = page.cursor();
            } while (cursor != 0);
        } else if (value instanceof ChunkedList list) {
            lost = list.size();
            for (long end = list.size(); end > 0; ) {
                Chunk chunk = list.chunks.get(list.chunkAt(end - 1));
                long start = list.indexOf(chunk);
                dropUnsound(list, chunk, start, (int) (end - start));
                end = start;
            }
            lost -= list.size();
        }
        return lost;
    }

    /** Looks at a chunk's first items. A stored one that links to anything unsound is replaced by its sound items. */
    @Applies
    private void dropUnsound(ChunkedList list, Chunk chunk, long start, int count) throws IOException {
        List<Item> items = chunk.resident;
        if (chunk.stored != null) {
            Blob blob = blobs.read(chunk.stored.blob());
            if (blob != null && areSound(blob.links())) {
                return;
            }
            items = blob == null ? List.of() : Item.readAll(blob).subList(chunk.stored.from(), chunk.stored.to());
        }
        List<Item> sound = new ArrayList<>();
        for (Item item : items.subList(0, Math.min(count, items.size()))) {
            if (areSound(item.value().parts())) {
                sound.add(item);
            }
        }
        if (chunk.stored == null && sound.size() == count) {
            return;
        }
        replacedChunk = true;
        list.remove(start, count);
        if (!sound.isEmpty()) {
            list.insert(start, sound);
        }
    }

    private boolean areSound(List<BlobRef> refs) throws IOException {
        for (BlobRef ref : refs) {
            if (blobs.read(ref) == null) {
                return false;
            }
        }
        return true;
    }
}
