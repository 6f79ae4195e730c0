package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Item;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.keyspace.data.StreamMetadata;
import dev.braidmq.engine.keyspace.state.BinarySearch;
import dev.braidmq.engine.keyspace.state.Chunk;
import dev.braidmq.engine.keyspace.state.ChunkedListEdits;
import dev.braidmq.engine.keyspace.state.StreamEdits;
import dev.braidmq.engine.keyspace.state.StreamValue;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Operations on the entries of streams. Ranges of ids include both ends. A stream stays when it is empty. */
public final class Streams {
    /** An entry, with its names and values in turn. */
    public record Entry(StreamId id, List<byte[]> fields) {}

    private final KeyAccess keys;
    private final ChunkedListOperations chunked;
    private final StreamGroups groups;

    Streams(KeyAccess keys) {
        this.keys = keys;
        this.chunked = new ChunkedListOperations(keys);
        this.groups = new StreamGroups(keys, this);
    }

    public StreamGroups groups() {
        return groups;
    }

    /** Either right will do, since trimming needs it. */
    public long size(Bytes key) {
        StreamValue stream = keys.toAskAbout(key, StreamValue.class);
        return stream == null ? 0 : stream.size();
    }

    /** Returns the mean size of the entries in the chunk of an index, without reading it. The stream must have that index. */
    public long entryBytesNear(Bytes key, long index) {
        StreamValue stream = Objects.requireNonNull(keys.toAskAbout(key, StreamValue.class));
        Chunk chunk = stream.chunk(stream.chunkAt(index));
        Chunk.Stored stored = chunk.stored();
        // A stream's chunk shrinks only at its front, so its end is the count that it was stored with.
        return stored == null
                ? chunk.bodyBytes() / chunk.count()
                : (stored.blob().sizeBytes() + stored.linkedBytes()) / stored.to();
    }

    /** Returns how many chunks hold the entries. */
    public int chunkCount(Bytes key) {
        StreamValue stream = keys.toRead(key, StreamValue.class);
        return stream == null ? 0 : stream.chunkCount();
    }

    /** Returns null if there is no such stream. Either right will do, since adding an entry needs the last id. */
    public @Nullable StreamMetadata metadata(Bytes key) {
        StreamValue stream = keys.toAskAbout(key, StreamValue.class);
        return stream == null ? null : stream.metadata();
    }

    /** Sets the metadata of a stream that is there. The last id must not be below that of any entry. */
    public void setMetadata(Bytes key, StreamMetadata metadata) {
        StreamValue stream = keys.toChange(key, StreamValue.class, Right.WRITE);
        if (stream != null) {
            if (stream.size() > 0
                    && chunked.item(stream, stream.size() - 1).position().isAfter(metadata.lastId())) {
                throw Refusal.precondition("the last id is below that of the stream's last entry");
            }
            keys.edit(key, new StreamEdits.MetadataSet(metadata));
        }
    }

    /** Makes an empty stream unless there is one. */
    public void create(Bytes key) {
        keys.open(key, KeyType.STREAM, StreamValue.class);
    }

    /** Adds an entry whose id is above the stream's last. */
    public void add(Bytes key, StreamId id, List<byte[]> fields) {
        StreamMetadata before = metadata(key);
        if (!id.isAfter(before == null ? StreamId.MIN : before.lastId())) {
            throw Refusal.precondition("the id is not above the stream's last");
        }
        StreamValue stream = keys.open(key, KeyType.STREAM, StreamValue.class);
        FieldWriter encoded = new FieldWriter().number(fields.size());
        fields.forEach(encoded::bytes);
        byte[] bytes = new byte[encoded.sizeBytes()];
        encoded.written().get(bytes);
        chunked.insert(
                key, stream, stream.size(), new Item(keys.store(bytes, ChunkedListOperations.MAX_INLINE_BYTES), id));
        keys.edit(
                key,
                new StreamEdits.MetadataSet(new StreamMetadata(
                        id, stream.metadata().maxDeletedId(), stream.metadata().entriesAdded() + 1)));
    }

    /** Returns up to so many entries of a range, from its left, which is its oldest, or from its right. */
    public List<Entry> range(Bytes key, StreamId first, StreamId last, long maxCount, Side side) {
        StreamValue stream = keys.toRead(key, StreamValue.class);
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
        StreamValue stream = keys.toAskAbout(key, StreamValue.class);
        return stream == null ? 0 : countBefore(stream, id);
    }

    /** Returns the id of the oldest entry, or the lowest there is if the stream is empty. */
    public StreamId firstId(Bytes key) {
        StreamValue stream = keys.toRead(key, StreamValue.class);
        return stream == null || stream.size() == 0
                ? StreamId.MIN
                : chunked.item(stream, 0).position();
    }

    public boolean contains(Bytes key, StreamId id) {
        StreamValue stream = keys.toRead(key, StreamValue.class);
        return stream != null && indexOf(stream, id) >= 0;
    }

    /** Returns whether the entry was there. */
    public boolean delete(Bytes key, StreamId id) {
        StreamValue stream = keys.toChange(key, StreamValue.class, Right.WRITE);
        long index = stream == null ? -1 : indexOf(stream, id);
        if (stream == null || index < 0) {
            return false;
        }
        Chunk chunk = stream.chunk(stream.chunkAt(index));
        BitSet position = new BitSet();
        position.set((int) (index - stream.indexOf(chunk)));
        chunked.remove(key, stream, chunk, position);
        if (id.isAfter(stream.metadata().maxDeletedId())) {
            keys.edit(
                    key,
                    new StreamEdits.MetadataSet(new StreamMetadata(
                            stream.metadata().lastId(), id, stream.metadata().entriesAdded())));
        }
        return true;
    }

    /** Removes the oldest entries, but no more than so many, until only so many are left. Returns how many went. */
    public long trim(Bytes key, long keptCount, long maxCount) {
        StreamValue stream = keys.toChange(key, StreamValue.class, Right.WRITE);
        long count = stream == null ? 0 : Math.max(0, Math.min(maxCount, stream.size() - keptCount));
        if (stream != null && count > 0) {
            keys.edit(key, new ChunkedListEdits.Cut(0, count));
            keys.countDropped(DropReason.LENGTH_LIMIT, count);
            chunked.shedRemoved(key, stream, count > 1);
        }
        return count;
    }

    private long countBefore(StreamValue stream, StreamId id) {
        if (id.equals(StreamId.MIN) || id.isAfter(stream.metadata().lastId())) {
            return id.equals(StreamId.MIN) ? 0 : stream.size();
        }
        int at = BinarySearch.countLeading(stream.chunks(), chunk -> id.isAfter(chunk.lastId()));
        if (at == stream.chunkCount()) {
            return stream.size();
        }
        Chunk chunk = stream.chunk(at);
        return stream.indexOf(chunk)
                + BinarySearch.countLeading(keys.reader.items(chunk), item -> id.isAfter(item.position()));
    }

    private long indexOf(StreamValue stream, StreamId id) {
        long index = countBefore(stream, id);
        return index < stream.size() && chunked.item(stream, index).position().equals(id) ? index : -1;
    }

    private List<Entry> read(StreamValue stream, long from, long to, Side side) {
        List<Item> items = chunked.items(stream, from, to, side);
        List<byte[]> values = chunked.values(stream, items, side == Side.LEFT ? to - 1 : from, side);
        List<Entry> entries = new ArrayList<>(items.size());
        for (int i = 0; i < items.size(); i++) {
            entries.add(new Entry(
                    items.get(i).position(), new FieldReader(ByteBuffer.wrap(values.get(i))).list(FieldReader::bytes)));
        }
        return entries;
    }
}
