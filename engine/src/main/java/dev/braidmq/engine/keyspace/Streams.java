package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Operations on the entries of streams. Ranges of ids include both ends. A stream stays when it is empty. */
public final class Streams {
    /** An entry, with its names and values in turn. */
    public record Entry(StreamId id, List<byte[]> fields) {}

    /**
     * What a stream remembers of its past.
     *
     * @param lastId the highest id that it has ever had
     * @param maxDeletedId the highest id that was deleted other than by trimming
     */
    public record Marks(StreamId lastId, StreamId maxDeletedId, long entriesAdded) {}

    private final Keys keys;
    private final DeckOperations deck;
    private final StreamGroups groups;

    Streams(Keys keys) {
        this.keys = keys;
        this.deck = new DeckOperations(keys);
        this.groups = new StreamGroups(keys, this);
    }

    public StreamGroups groups() {
        return groups;
    }

    /** Either right will do, since trimming needs it. */
    public long size(Bytes key) {
        StreamHolding stream = keys.toAskAbout(key, StreamHolding.class);
        return stream == null ? 0 : stream.size();
    }

    /** Returns how many chunks hold the entries. */
    public int chunkCount(Bytes key) {
        StreamHolding stream = keys.toRead(key, StreamHolding.class);
        return stream == null ? 0 : stream.chunks.size();
    }

    /** Returns null if there is no such stream. Either right will do, since adding an entry needs the last id. */
    public @Nullable Marks marks(Bytes key) {
        StreamHolding stream = keys.toAskAbout(key, StreamHolding.class);
        return stream == null ? null : stream.marks;
    }

    /** Sets the marks of a stream that is there. The last id must not be below that of any entry. */
    public void setMarks(Bytes key, Marks marks) {
        StreamHolding stream = keys.toChange(key, StreamHolding.class, Right.WRITE);
        if (stream != null) {
            if (stream.size() > 0
                    && deck.item(stream, stream.size() - 1).position().isAfter(marks.lastId)) {
                throw Refusal.precondition("the last id is below that of the stream's last entry");
            }
            keys.edit(key, new StreamEdits.Marked(marks));
        }
    }

    /** Makes an empty stream unless there is one. */
    public void create(Bytes key) {
        keys.open(key, KeyType.STREAM, StreamHolding.class);
    }

    /** Adds an entry whose id is above the stream's last. */
    public void add(Bytes key, StreamId id, List<byte[]> fields) {
        Marks before = marks(key);
        if (!id.isAfter(before == null ? StreamId.MIN : before.lastId)) {
            throw Refusal.precondition("the id is not above the stream's last");
        }
        StreamHolding stream = keys.open(key, KeyType.STREAM, StreamHolding.class);
        FieldWriter encoded = new FieldWriter().number(fields.size());
        fields.forEach(encoded::bytes);
        byte[] bytes = new byte[encoded.sizeBytes()];
        encoded.written().get(bytes);
        deck.insert(key, stream, stream.size(), new Item(keys.store(bytes, DeckOperations.MAX_INLINE_BYTES), id));
        keys.edit(key, new StreamEdits.Marked(new Marks(id, stream.marks.maxDeletedId, stream.marks.entriesAdded + 1)));
    }

    /** Returns up to so many entries of a range, from its left, which is its oldest, or from its right. */
    public List<Entry> range(Bytes key, StreamId first, StreamId last, long maxCount, Side side) {
        StreamHolding stream = keys.toRead(key, StreamHolding.class);
        if (stream == null || first.isAfter(last)) {
            return List.of();
        }
        long from = countBefore(stream, first);
        long to = last.equals(StreamId.MAX) ? stream.size() : countBefore(stream, last.next());
        long count = Math.min(maxCount, to - from);
        return side == Side.LEFT ? read(stream, from, from + count, side) : read(stream, to - count, to, side);
    }

    /** Returns up to so many of the entries that come after an id. */
    public List<Entry> after(Bytes key, StreamId id, long maxCount) {
        return id.equals(StreamId.MAX) ? List.of() : range(key, id.next(), StreamId.MAX, maxCount, Side.LEFT);
    }

    /** Counts the entries whose ids are below one. */
    public long countBefore(Bytes key, StreamId id) {
        StreamHolding stream = keys.toAskAbout(key, StreamHolding.class);
        return stream == null ? 0 : countBefore(stream, id);
    }

    /** Returns the id of the oldest entry, or the lowest there is if the stream is empty. */
    public StreamId firstId(Bytes key) {
        StreamHolding stream = keys.toRead(key, StreamHolding.class);
        return stream == null || stream.size() == 0
                ? StreamId.MIN
                : deck.item(stream, 0).position();
    }

    public boolean contains(Bytes key, StreamId id) {
        StreamHolding stream = keys.toRead(key, StreamHolding.class);
        return stream != null && indexOf(stream, id) >= 0;
    }

    /** Returns whether the entry was there. */
    public boolean delete(Bytes key, StreamId id) {
        StreamHolding stream = keys.toChange(key, StreamHolding.class, Right.WRITE);
        long index = stream == null ? -1 : indexOf(stream, id);
        if (stream == null || index < 0) {
            return false;
        }
        Chunk chunk = stream.chunks.get(stream.chunkAt(index));
        BitSet position = new BitSet();
        position.set((int) (index - stream.indexOf(chunk)));
        deck.remove(key, stream, chunk, position);
        if (id.isAfter(stream.marks.maxDeletedId)) {
            keys.edit(key, new StreamEdits.Marked(new Marks(stream.marks.lastId, id, stream.marks.entriesAdded)));
        }
        return true;
    }

    /** Removes the oldest entries, but no more than so many, until only so many are left. Returns how many went. */
    public long trim(Bytes key, long keptCount, long maxCount) {
        StreamHolding stream = keys.toChange(key, StreamHolding.class, Right.WRITE);
        long count = stream == null ? 0 : Math.max(0, Math.min(maxCount, stream.size() - keptCount));
        if (count > 0) {
            keys.edit(key, new DeckEdits.Cut(0, count));
            keys.countDropped(DropReason.LENGTH_LIMIT, count);
        }
        return count;
    }

    private long countBefore(StreamHolding stream, StreamId id) {
        if (id.equals(StreamId.MIN) || id.isAfter(stream.marks.lastId)) {
            return id.equals(StreamId.MIN) ? 0 : stream.size();
        }
        int at = Search.countLeading(stream.chunks, chunk -> id.isAfter(chunk.lastId()));
        if (at == stream.chunks.size()) {
            return stream.size();
        }
        Chunk chunk = stream.chunks.get(at);
        return stream.indexOf(chunk)
                + Search.countLeading(keys.reads.items(chunk), item -> id.isAfter(item.position()));
    }

    private long indexOf(StreamHolding stream, StreamId id) {
        long index = countBefore(stream, id);
        return index < stream.size() && deck.item(stream, index).position().equals(id) ? index : -1;
    }

    private List<Entry> read(StreamHolding stream, long from, long to, Side side) {
        List<Item> items = deck.items(stream, from, to, side);
        List<byte[]> values = deck.values(stream, items, side == Side.LEFT ? to - 1 : from, side);
        List<Entry> entries = new ArrayList<>(items.size());
        for (int i = 0; i < items.size(); i++) {
            entries.add(new Entry(
                    items.get(i).position(), new FieldReader(ByteBuffer.wrap(values.get(i))).list(FieldReader::bytes)));
        }
        return entries;
    }
}
