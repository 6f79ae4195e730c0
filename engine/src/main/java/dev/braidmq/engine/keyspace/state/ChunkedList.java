package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Item;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.Held;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The items of a list or a stream, as a row of chunks. Those at the ends are in memory while they fill, and the rest cost
 * one reference each. A stored chunk can shrink at its edges without being read; any other change replaces it.
 */
@Durable
public abstract sealed class ChunkedList extends KeyValue permits ListValue, StreamValue {
    private static final int OVERHEAD_BYTES = 64;
    private static final int CHUNK_BYTES = 128;

    /** None is empty. */
    final List<Chunk> chunks = new ArrayList<>(1);

    private long size;
    private long loggedBytes;
    private long residentItems;

    ChunkedList() {
        charge(OVERHEAD_BYTES);
    }

    public List<Chunk> chunks() {
        return Collections.unmodifiableList(chunks);
    }

    @Override
    public final long loggedBytes() {
        return loggedBytes;
    }

    public final long size() {
        return size;
    }

    public final Chunk chunk(int position) {
        return chunks.get(position);
    }

    public final int chunkCount() {
        return chunks.size();
    }

    /** Returns which chunk holds an index. */
    public final int chunkAt(long index) {
        long position = chunks.get(0).start + index;
        int last = chunks.size() - 1;
        // Nearly all that is done to a queue is done at its ends.
        if (index == 0 || position >= chunks.get(last).start) {
            return index == 0 ? 0 : last;
        }
        return BinarySearch.countLeading(chunks, chunk -> chunk.start <= position) - 1;
    }

    /** Returns the index of a chunk's first item. */
    public final long indexOf(Chunk chunk) {
        return chunk.start - chunks.get(0).start;
    }

    /** Adds items beside or within a resident chunk, or between chunks. */
    @Applies
    final void insert(long index, List<Item> items) {
        require(index >= 0 && index <= size && !items.isEmpty(), index);
        int at;
        if (index < size && chunks.get(chunkAt(index)).stored == null) {
            at = chunkAt(index);
        } else if (index > 0 && chunks.get(chunkAt(index - 1)).stored == null) {
            at = chunkAt(index - 1);
        } else {
            at = addChunk(index, new Chunk(null));
        }
        Chunk chunk = chunks.get(at);
        chunk.resident.addAll(chunk.resident.isEmpty() ? 0 : (int) (index - indexOf(chunk)), items);
        account(chunk, items, 1);
        size += items.size();
        renumber(at, at + 1);
    }

    /** Puts a stored chunk in place of so many items. */
    @Applies
    final void place(long index, long replacedCount, Chunk.Stored stored) {
        remove(index, replacedCount);
        splitResidentAt(index);
        int at = addChunk(index, new Chunk(stored));
        size += chunks.get(at).count();
        renumber(at, at + 1);
    }

    @Applies
    final void remove(long index, long count) {
        require(index >= 0 && count >= 0 && count <= size - index, index);
        if (count == 0) {
            return;
        }
        int first = chunkAt(index);
        int from = (int) (index - indexOf(chunks.get(first)));
        int kept = first;
        int at = first;
        for (long left = count; left > 0; at++, from = 0) {
            Chunk chunk = chunks.get(at);
            int to = (int) Math.min(chunk.count(), from + left);
            left -= to - from;
            if (cut(chunk, from, to)) {
                chunks.set(kept++, chunk);
            } else {
                loggedBytes -= chunk.storedBytes();
            }
        }
        chunks.subList(kept, at).clear();
        charge((long) (kept - at) * CHUNK_BYTES);
        size -= count;
        renumber(first, kept);
    }

    @Override
    public void rebuild(Consumer<Edit> edits) {
        super.rebuild(edits);
        for (Chunk chunk : chunks) {
            edits.accept(
                    chunk.stored == null
                            ? new ChunkedListEdits.Inserted(indexOf(chunk), List.copyOf(chunk.resident))
                            : new ChunkedListEdits.Placed(indexOf(chunk), 0, chunk.stored));
        }
    }

    @Override
    final long residentItems() {
        return residentItems;
    }

    @Override
    void writeTo(FieldWriter out) {
        out.number(chunks.size());
        for (Chunk chunk : chunks) {
            out.flag(chunk.stored != null);
            if (chunk.stored != null) {
                chunk.stored.writeTo(out, true);
            } else {
                Item.writeAll(out, chunk.resident);
            }
        }
    }

    @Applies
    @Override
    void readFrom(FieldReader in) {
        for (int left = in.count(); left > 0; left--) {
            Chunk chunk = new Chunk(in.flag() ? Chunk.Stored.read(in, true) : null);
            if (chunk.stored == null) {
                chunk.resident.addAll(in.list(Item::read));
                account(chunk, chunk.resident, 1);
            }
            chunk.start = size;
            addChunk(size, chunk);
            size += chunk.count();
        }
    }

    @Override
    final void forEachHeld(Consumer<Held> visitor) {
        for (Chunk chunk : chunks) {
            if (chunk.stored != null) {
                visitor.accept(new Held(chunk.stored.blob(), true));
            }
            chunk.resident.forEach(item -> item.value().forEachHeld(visitor));
        }
    }

    @Override
    void checkInvariants(Supplier<String> subject) {
        super.checkInvariants(subject);
        long index = 0;
        for (Chunk chunk : chunks) {
            Invariants.require(chunk.count() > 0, "no chunk is empty", subject);
            Invariants.require(indexOf(chunk) == index, "a chunk starts where the one before it ends", subject);
            long bodyBytes = chunk.resident.stream()
                    .mapToLong(item -> item.value().sizeBytes())
                    .sum();
            Invariants.require(chunk.bodyBytes == bodyBytes, "a chunk's bytes are those of its items", subject);
            index += chunk.count();
        }
        Invariants.require(
                loggedBytes
                        == chunks.stream().mapToLong(Chunk::storedBytes).sum()
                                + chunks.stream()
                                        .flatMap(chunk -> chunk.resident.stream())
                                        .mapToLong(item -> item.value().loggedBytes())
                                        .sum(),
                "the logged bytes are those of the chunks",
                subject);
        Invariants.require(
                residentItems
                        == chunks.stream()
                                .mapToLong(chunk -> chunk.resident.size())
                                .sum(),
                "the items counted are those in memory",
                subject);
        Invariants.require(size == index, "the length is the count of the items in the chunks", subject);
    }

    /** Takes a range out of a chunk, and returns whether anything is left. */
    @Applies
    private boolean cut(Chunk chunk, int from, int to) {
        Chunk.Stored stored = chunk.stored;
        boolean whole = to - from == chunk.count();
        if (stored == null) {
            List<Item> going = chunk.resident.subList(from, to);
            account(chunk, going, -1);
            going.clear();
        } else if (!whole) {
            require(from == 0 || to == chunk.count(), indexOf(chunk) + from);
            chunk.stored = from == 0
                    ? stored.narrowed(stored.from() + to, stored.to())
                    : stored.narrowed(stored.from(), stored.from() + from);
        }
        return !whole;
    }

    /** Rebuilding joins resident neighbours, so a record that is replayed may name a boundary that has gone. */
    @Applies
    private void splitResidentAt(long index) {
        if (index == size) {
            return;
        }
        int at = chunkAt(index);
        Chunk chunk = chunks.get(at);
        int from = (int) (index - indexOf(chunk));
        if (chunk.stored == null && from > 0) {
            Chunk rest = new Chunk(null);
            rest.start = chunk.start + from;
            rest.resident.addAll(chunk.resident.subList(from, chunk.count()));
            cut(chunk, from, chunk.count());
            account(rest, rest.resident, 1);
            chunks.add(at + 1, rest);
            charge(CHUNK_BYTES);
        }
    }

    @Applies
    private int addChunk(long index, Chunk chunk) {
        int at = index == size ? chunks.size() : chunkAt(index);
        require(index == size || indexOf(chunks.get(at)) == index, index);
        chunks.add(at, chunk);
        loggedBytes += chunk.storedBytes();
        charge(CHUNK_BYTES);
        return at;
    }

    @Applies
    private void account(Chunk chunk, List<Item> items, int sign) {
        for (int i = 0; i < items.size(); i++) {
            chunk.bodyBytes += (long) sign * items.get(i).value().sizeBytes();
            loggedBytes += (long) sign * items.get(i).value().loggedBytes();
            charge(sign * items.get(i).costBytes());
        }
        residentItems += (long) sign * items.size();
    }

    /** Mends the starts after a change to some chunks, moving those on the shorter side. */
    @Applies
    private void renumber(int from, int to) {
        if (from < chunks.size() - to) {
            for (int i = to - 1; i >= 0; i--) {
                chunks.get(i).start = chunks.get(i + 1).start - chunks.get(i).count();
            }
        } else {
            for (int i = Math.max(1, from); i < chunks.size(); i++) {
                chunks.get(i).start =
                        chunks.get(i - 1).start + chunks.get(i - 1).count();
            }
        }
    }

    private void require(boolean fits, long index) {
        if (!fits) {
            throw new IllegalArgumentException("an edit at " + index + " does not fit a list of " + size);
        }
    }
}
