package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Item;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.keyspace.state.Chunk;
import dev.braidmq.engine.keyspace.state.ChunkedList;
import dev.braidmq.engine.keyspace.state.ChunkedListEdits;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.BlobRef;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** What lists and streams share: reading items, and deciding when a chunk goes to the log. */
final class ChunkedListOperations {
    /** A larger value is kept by its address, which takes about as much. */
    static final int MAX_INLINE_BYTES = 64;

    private static final int MAX_CHUNK_ITEMS = 512;
    private static final int MIN_CHUNK_ITEMS = 4;
    private static final int LOOK_EVERY_ITEMS = 32;

    /** So many reads in a row from memory show that reading ahead pays. */
    private static final int STEADY_READS = 64;

    private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0).asReadOnlyBuffer();

    private final KeyAccess keys;
    private final PayloadReader reader;

    ChunkedListOperations(KeyAccess keys) {
        this.keys = keys;
        this.reader = keys.reader;
    }

    Item item(ChunkedList list, long index) {
        Chunk chunk = list.chunk(list.chunkAt(index));
        return reader.items(chunk).get((int) (index - list.indexOf(chunk)));
    }

    /** Returns the items from one index up to another, starting from a side. */
    List<Item> items(ChunkedList list, long from, long to, Side side) {
        List<Item> items = new ArrayList<>((int) Math.min(MAX_CHUNK_ITEMS, Math.max(0, to - from)));
        long resultBytes = 0;
        for (long index = from; index < to; ) {
            Chunk chunk = list.chunk(list.chunkAt(index));
            List<Item> held = reader.items(chunk);
            for (int at = (int) (index - list.indexOf(chunk)); at < held.size() && index < to; at++, index++) {
                resultBytes =
                        PayloadReader.addToResult(resultBytes, held.get(at).value());
                items.add(held.get(at));
            }
        }
        if (side == Side.RIGHT) {
            Collections.reverse(items);
        }
        return items;
    }

    /**
     * Reads the values of items that were taken from a side and end at an index. It reads ahead twice as far as has been
     * used lately without a miss, so one fast reader gets whole chunks and ten thousand slow ones do not thrash.
     */
    List<byte[]> values(ChunkedList list, List<Item> items, long lastIndex, Side side) {
        if (items.isEmpty()) {
            return List.of();
        }
        List<Payload> values = new ArrayList<>(items.size());
        items.forEach(item -> values.add(item.value()));
        int at = list.chunkAt(lastIndex);
        List<byte[]> read;
        try {
            read = reader.values(values, () -> ahead(list, list.chunk(at), lastIndex, side));
        } finally {
            reader.trail = null;
        }
        // A short list in memory has nothing to read ahead, and is often gone with its next pop.
        ReadAheadState progress = list.chunkCount() > 1 ? reader.readAheadOf(list) : reader.findReadAhead(list);
        if (progress != null) {
            progress.readsSinceMiss = Math.min(MAX_CHUNK_ITEMS, progress.readsSinceMiss + items.size());
            if (progress.readsSinceMiss >= STEADY_READS) {
                readAhead(list, progress, at, side == Side.LEFT ? 1 : -1);
            }
        }
        return read;
    }

    /** On entering a chunk, it fetches the next two, since a fast reader finishes one before a read comes back. */
    private void readAhead(ChunkedList list, ReadAheadState progress, int at, int step) {
        Chunk.Stored entered = list.chunk(at).stored();
        if (entered == null || entered.blob().equals(progress.current)) {
            return;
        }
        if (progress.current != null) {
            reader.forget(progress.current);
        }
        progress.current = entered.blob();
        for (int next : new int[] {at + step, at + 2 * step}) {
            Chunk.Stored stored = next < 0 || next >= list.chunkCount()
                    ? null
                    : list.chunk(next).stored();
            if (stored != null) {
                reader.readAhead(stored.blob(), progress.trail);
            }
        }
    }

    /** Adds the blobs that a pop from either end would need first. */
    void addEnds(ChunkedList list, List<BlobRef> refs) {
        for (long index : new long[] {0, list.size() - 1}) {
            Chunk chunk = list.chunk(list.chunkAt(index));
            if (chunk.stored() != null && reader.fetcher.peek(chunk.stored().blob()) == null) {
                refs.add(chunk.stored().blob());
            } else {
                refs.addAll(item(list, index).value().parts());
            }
        }
    }

    void insert(Bytes key, ChunkedList list, long index, Item item) {
        Chunk around = index == list.size() ? null : list.chunk(list.chunkAt(index));
        if (around != null && around.stored() != null && index > 0) {
            List<Item> items = new ArrayList<>(reader.items(around));
            items.add((int) (index - list.indexOf(around)), item);
            replace(key, list, around, items);
            return;
        }
        keys.edit(key, new ChunkedListEdits.Inserted(index, List.of(item)));
        storeIfFull(key, list, list.chunk(list.chunkAt(index)));
    }

    void set(Bytes key, ChunkedList list, long index, Item item) {
        Chunk chunk = list.chunk(list.chunkAt(index));
        if (chunk.stored() == null) {
            keys.edit(key, new ChunkedListEdits.Inserted(index, List.of(item)));
            keys.edit(key, new ChunkedListEdits.Cut(index + 1, 1));
            storeIfFull(key, list, chunk);
        } else {
            List<Item> items = new ArrayList<>(reader.items(chunk));
            items.set((int) (index - list.indexOf(chunk)), item);
            replace(key, list, chunk, items);
        }
    }

    /** Removes some of a chunk's items, by their positions in it. */
    void remove(Bytes key, ChunkedList list, Chunk chunk, BitSet positions) {
        long start = list.indexOf(chunk);
        int count = positions.cardinality();
        int first = positions.nextSetBit(0);
        // A stream's chunk is found by its last id, so it cannot just shrink at that end.
        boolean isList = list.type() == KeyType.LIST;
        boolean isRun = positions.length() - first == count;
        if (chunk.stored() == null || (isRun && (first == 0 || (isList && positions.length() == chunk.count())))) {
            for (int last = positions.length() - 1; last >= 0; ) {
                int before = positions.previousClearBit(last);
                keys.edit(key, new ChunkedListEdits.Cut(start + before + 1, last - before));
                last = positions.previousSetBit(before);
            }
        } else {
            List<Item> items = reader.items(chunk);
            replace(
                    key,
                    list,
                    chunk,
                    IntStream.range(0, items.size())
                            .filter(at -> !positions.get(at))
                            .mapToObj(items::get)
                            .toList());
        }
    }

    /**
     * A stored chunk keeps alive the values of the items that have left it. In a short list that can be most of what the list
     * holds, so a chunk that is three quarters gone is stored anew, if its items are at hand.
     *
     * @param isBulk whether more than one small item has left. After single ones it looks only now and then
     */
    void shedRemoved(Bytes key, ChunkedList list, boolean isBulk) {
        for (int at = 0; list.chunkCount() <= 2 && at < list.chunkCount(); at++) {
            Chunk chunk = list.chunk(at);
            Chunk.Stored stored = chunk.stored();
            if (stored != null
                    && stored.linkedBytes() >= keys.manager.limits.partBytes() / 2
                    && (chunk.count() < LOOK_EVERY_ITEMS || chunk.count() % LOOK_EVERY_ITEMS == 0 || isBulk)
                    && reader.hasDecoded(stored)) {
                List<Item> items = reader.items(chunk);
                if (holdsAtMost(items, stored.linkedBytes() / 4)) {
                    place(key, list.indexOf(chunk), chunk.count(), items);
                }
            }
        }
    }

    private static boolean holdsAtMost(List<Item> items, long maxBytes) {
        long leftBytes = maxBytes;
        for (int i = 0; i < items.size() && leftBytes >= 0; i++) {
            leftBytes -= items.get(i).value().loggedBytes();
        }
        return leftBytes >= 0;
    }

    private static long loggedBytes(List<Item> items) {
        return items.stream().mapToLong(item -> item.value().loggedBytes()).sum();
    }

    private List<Payload> ahead(ChunkedList list, Chunk chunk, long lastIndex, Side side) {
        ReadAheadState progress = reader.readAheadOf(list);
        int count = 2 * progress.readsSinceMiss + MIN_CHUNK_ITEMS;
        progress.readsSinceMiss /= 2;
        reader.trail = progress.trail;
        List<Item> items = reader.items(chunk);
        List<Payload> ahead = new ArrayList<>();
        int step = side == Side.LEFT ? 1 : -1;
        for (int at = (int) (lastIndex - list.indexOf(chunk)) + step;
                at >= 0 && at < items.size() && ahead.size() < count;
                at += step) {
            ahead.add(items.get(at).value());
        }
        return ahead;
    }

    private void storeIfFull(Bytes key, ChunkedList list, Chunk resident) {
        if (isFull(resident.count(), resident.bodyBytes())) {
            place(key, list.indexOf(resident), resident.count(), resident.resident());
        }
    }

    /** A chunk with its values fits one read. When many lists each hold a part of one, chunks are stored sooner. */
    private boolean isFull(int count, long bodyBytes) {
        KeyspaceManager.Limits limits = keys.manager.limits;
        int usual = Math.max(MIN_CHUNK_ITEMS, Math.min(MAX_CHUNK_ITEMS, limits.residentItems() / 64));
        boolean crowded = keys.manager.keyspace.residentItems() > limits.residentItems();
        return count >= (crowded ? Math.max(MIN_CHUNK_ITEMS, usual / 16) : usual)
                || bodyBytes >= 2L * limits.partBytes();
    }

    /** One that has grown to twice what is full becomes two. */
    private void replace(Bytes key, ChunkedList list, Chunk chunk, List<Item> items) {
        long start = list.indexOf(chunk);
        long bodyBytes =
                items.stream().mapToLong(item -> item.value().sizeBytes()).sum();
        int split = items.size() > 1 && isFull(items.size() / 2, bodyBytes / 2) ? items.size() / 2 : items.size();
        place(key, start, chunk.count(), items.subList(0, split));
        if (split < items.size()) {
            place(key, start + split, 0, items.subList(split, items.size()));
        }
    }

    /** A chunk's blob has a link for each part of each value, and then the items. */
    private void place(Bytes key, long index, int replacedCount, List<Item> items) {
        List<BlobRef> links = new ArrayList<>(items.size());
        items.forEach(item -> links.addAll(item.value().parts()));
        FieldWriter fields = new FieldWriter();
        Item.writeAll(fields, items);
        BlobRef blob = keys.manager.store.appendBlob(links, fields, NO_BYTES);
        Chunk.Stored stored = new Chunk.Stored(
                blob, 0, items.size(), items.get(items.size() - 1).position(), loggedBytes(items));
        keys.edit(key, new ChunkedListEdits.Placed(index, replacedCount, stored));
    }
}
