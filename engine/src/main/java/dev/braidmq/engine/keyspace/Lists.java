package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Item;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.keyspace.state.Chunk;
import dev.braidmq.engine.keyspace.state.ChunkedList;
import dev.braidmq.engine.keyspace.state.ChunkedListEdits;
import dev.braidmq.engine.keyspace.state.KeyEdits;
import dev.braidmq.engine.keyspace.state.ListValue;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Operations on lists. Indexes count from 0 at the left, ranges leave out their end, and a key goes with its last item.
 */
public final class Lists {
    /** Each that a removal touches may have to be written again. */
    private static final int MAX_CHUNKS_PER_REMOVAL = 2048;

    private static final int MAX_MATCHES = 1 << 20;

    final ChunkedListOperations chunked;

    private final KeyAccess keys;

    Lists(KeyAccess keys) {
        this.keys = keys;
        this.chunked = new ChunkedListOperations(keys);
    }

    /** Either right will do, since a push tells the length too. */
    public long size(Bytes key) {
        ChunkedList list = keys.toAskAbout(key, ListValue.class);
        return list == null ? 0 : list.size();
    }

    /** Returns the length afterwards. */
    public long push(Bytes key, Side side, byte[] value) {
        requireFits(value.length);
        ChunkedList list = keys.open(key, KeyType.LIST, ListValue.class);
        return push(key, list, side, keys.store(value, ChunkedListOperations.MAX_INLINE_BYTES));
    }

    /** Pushes a value that is in the log already, and is kept there by something else until this commits. */
    public long push(Bytes key, Side side, Payload value) {
        requireFits(value.sizeBytes());
        return push(key, keys.open(key, KeyType.LIST, ListValue.class), side, value);
    }

    /** Takes up to so many items, the outermost first. */
    public List<byte[]> pop(Bytes key, Side side, long maxCount) {
        List<byte[]> taken = new ArrayList<>();
        pop(key, side, maxCount, taken::addAll);
        return taken;
    }

    /** Hands the items over before they go, so a taker that throws leaves them. Returns false if there is no list. */
    public boolean pop(Bytes key, Side side, long maxCount, Consumer<List<byte[]>> taker) {
        ChunkedList list = keys.toChange(key, ListValue.class, Right.READ);
        if (list == null) {
            return false;
        }
        long count = Math.min(maxCount, list.size());
        long from = side == Side.LEFT ? 0 : list.size() - count;
        List<byte[]> values = read(list, from, from + count, side);
        taker.accept(values);
        boolean stays = count < list.size();
        cut(key, list, from, count);
        for (int i = 0; i < values.size(); i++) {
            keys.disk().popped(values.get(i).length);
        }
        if (stays && count > 0) {
            chunked.shedRemoved(key, list, count > 1 || isLarge(values.get(0).length));
        }
        return true;
    }

    /** Moves an item from an end of one list to an end of another or the same, without copying it, and returns it. */
    public byte @Nullable [] move(Bytes key, Side from, Bytes toKey, Side to) {
        List<byte[]> moved = new ArrayList<>(1);
        return move(key, from, toKey, to, moved::add) ? moved.get(0) : null;
    }

    /** Shows the item before it moves, so a viewer that throws leaves it. Returns false if there is no list. */
    public boolean move(Bytes key, Side from, Bytes toKey, Side to, Consumer<byte[]> viewer) {
        ChunkedList list = keys.toChange(key, ListValue.class, Right.READ);
        if (list == null) {
            return false;
        }
        KeyAccess.requireName(toKey, Keys.MAX_KEY_BYTES, "key");
        ChunkedList target = keys.toChange(toKey, ListValue.class, Right.WRITE);
        if (target == null) {
            keys.room.requireToGrow();
        }
        boolean stays = list.size() > 1;
        long index = from == Side.LEFT ? 0 : list.size() - 1;
        Payload value = chunked.item(list, index).value();
        viewer.accept(read(list, index, index + 1, from).get(0));
        // A list that is only turned round stays, with its expiry.
        keys.edit(
                key,
                list.size() == 1 && !list.equals(target) ? new KeyEdits.Removed() : new ChunkedListEdits.Cut(index, 1));
        push(toKey, target != null ? target : keys.make(toKey, KeyType.LIST, ListValue.class), to, value);
        keys.disk().popped(value.sizeBytes());
        if (stays) {
            chunked.shedRemoved(key, list, isLarge(value.sizeBytes()));
        }
        return true;
    }

    /** Returns the items from one index up to another, as far as there are any. */
    public List<byte[]> range(Bytes key, long from, long to) {
        ChunkedList list = keys.toRead(key, ListValue.class);
        return list == null ? List.of() : read(list, Math.max(0, from), Math.min(to, list.size()), Side.LEFT);
    }

    /** Returns the item at an index without reading its value, or null if there is none. */
    public @Nullable Payload find(Bytes key, long index) {
        ChunkedList list = keys.toRead(key, ListValue.class);
        return list == null || index < 0 || index >= list.size()
                ? null
                : chunked.item(list, index).value();
    }

    /** Replaces an item, and returns false if there is none at the index. */
    public boolean set(Bytes key, long index, byte[] value) {
        ChunkedList list = keys.toGrow(key, ListValue.class);
        if (list == null || index < 0 || index >= list.size()) {
            return false;
        }
        chunked.set(key, list, index, itemOf(value));
        return true;
    }

    /**
     * Adds an item to a list that is there, so that it gets an index up to the length. Returns the length afterwards.
     */
    public long insert(Bytes key, long index, byte[] value) {
        ChunkedList list = keys.toGrow(key, ListValue.class);
        if (list == null) {
            return 0;
        }
        chunked.insert(key, list, Math.max(0, Math.min(index, list.size())), itemOf(value));
        return list.size();
    }

    /** Keeps only the items from one index up to another. */
    public void trim(Bytes key, long from, long to) {
        ChunkedList list = keys.toChange(key, ListValue.class, Right.WRITE);
        if (list != null) {
            long end = Math.max(0, Math.min(to, list.size()));
            long start = Math.max(0, from);
            if (start >= end) {
                cut(key, list, 0, list.size());
            } else {
                cut(key, list, end, list.size() - end);
                cut(key, list, 0, start);
                chunked.shedRemoved(key, list, true);
            }
        }
    }

    /**
     * Returns the indexes of items equal to a value, looking at up to so many from a side and passing over the first
     * few.
     */
    public List<Long> search(Bytes key, byte[] value, Side side, long skipCount, long maxCount, long maxLooks) {
        ChunkedList list = keys.toRead(key, ListValue.class);
        List<Long> found = new ArrayList<>();
        long[] skipped = {0};
        if (list != null && maxCount > 0) {
            new ListSearch(keys.manager, list, value, side).run(maxLooks, (chunk, at) -> {
                if (skipped[0]++ >= skipCount) {
                    found.add(list.indexOf(chunk) + at);
                }
                if (found.size() > MAX_MATCHES) {
                    throw KeyspaceException.tooLarge("more than " + MAX_MATCHES + " items match; ask for fewer");
                }
                return found.size() < maxCount;
            });
        }
        return found;
    }

    /** Removes up to so many items that are equal to a value, from a side, and returns how many there were. */
    public long remove(Bytes key, byte[] value, Side side, long maxCount) {
        ChunkedList list = keys.toChange(key, ListValue.class, Right.WRITE);
        if (list == null || maxCount == 0) {
            return 0;
        }
        Map<Chunk, BitSet> found = new LinkedHashMap<>();
        long[] count = {0};
        new ListSearch(keys.manager, list, value, side).run(Long.MAX_VALUE, (chunk, at) -> {
            found.computeIfAbsent(chunk, absent -> new BitSet()).set(at);
            if (found.size() > MAX_CHUNKS_PER_REMOVAL) {
                throw KeyspaceException.tooLarge(
                        "the items to remove are spread over too much of the list; give a count");
            }
            return ++count[0] < maxCount;
        });
        if (count[0] == list.size()) {
            cut(key, list, 0, list.size());
        } else {
            found.forEach((chunk, positions) -> chunked.remove(key, list, chunk, positions));
        }
        return count[0];
    }

    private List<byte[]> read(ChunkedList list, long from, long to, Side side) {
        return chunked.values(list, chunked.items(list, from, to, side), side == Side.LEFT ? to - 1 : from, side);
    }

    private long push(Bytes key, ChunkedList list, Side side, Payload value) {
        chunked.insert(key, list, side == Side.LEFT ? 0 : list.size(), new Item(value, null));
        return list.size();
    }

    private void cut(Bytes key, ChunkedList list, long index, long count) {
        if (count > 0) {
            keys.edit(key, count == list.size() ? new KeyEdits.Removed() : new ChunkedListEdits.Cut(index, count));
        }
    }

    private boolean isLarge(int itemBytes) {
        return itemBytes >= keys.manager.limits.partBytes() / 2;
    }

    /** Refuses an item that could not be popped again. Messages of other protocols may be that large. */
    private static void requireFits(int sizeBytes) {
        if (sizeBytes > Keys.MAX_VALUE_BYTES) {
            throw KeyspaceException.tooLarge("an item of a list may have at most " + Keys.MAX_VALUE_BYTES + " bytes");
        }
    }

    private Item itemOf(byte[] value) {
        return new Item(keys.store(value, ChunkedListOperations.MAX_INLINE_BYTES), null);
    }
}
