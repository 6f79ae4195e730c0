package dev.braidmq.store.index;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Map;
import java.util.TreeMap;

/**
 * The form of an {@link OffsetSet} that has many holes. Offsets are cut into tiles of 1,024, and only a tile that is
 * partly in the set has a bitmap. So a change costs the same however many holes there are.
 */
final class OffsetTiles {
    private static final int SHIFT = 10;
    private static final int TILE = 1 << SHIFT;
    private static final long LAST_TILE = Long.MAX_VALUE >>> SHIFT;

    /** The numbers of the tiles that are wholly in. */
    private final OffsetSet full;

    /** By tile number. None is empty or full. */
    private final TreeMap<Long, BitSet> partial = new TreeMap<>();

    private long partialSize;

    OffsetTiles() {
        this(new OffsetSet());
    }

    private OffsetTiles(OffsetSet full) {
        this.full = full;
    }

    long size() {
        return full.size() * TILE + partialSize;
    }

    int bitmapCount() {
        return partial.size();
    }

    /** Whether it has at most some number of ranges. It may say no for a set that has fewer, spread over many tiles. */
    boolean hasFewRanges(int most) {
        if (partial.size() > 2) {
            return false;
        }
        long from = nextPresent(0);
        for (int ranges = 0; ranges < most && from != Long.MAX_VALUE; ranges++) {
            from = nextPresent(nextAbsent(from));
        }
        return from == Long.MAX_VALUE;
    }

    long end() {
        Map.Entry<Long, BitSet> last = partial.lastEntry();
        return Math.max(
                startOf(full.end()),
                last == null ? 0 : startOf(last.getKey()) + last.getValue().length());
    }

    boolean contains(long offset) {
        BitSet bits = partial.get(tileOf(offset));
        return bits != null ? bits.get(bitOf(offset)) : full.contains(tileOf(offset));
    }

    long nextAbsent(long from) {
        for (long offset = from; ; offset = startOf(tileOf(offset) + 1)) {
            offset = Math.max(offset, startOf(full.nextAbsent(tileOf(offset))));
            BitSet bits = partial.get(tileOf(offset));
            int bit = bits == null ? bitOf(offset) : bits.nextClearBit(bitOf(offset));
            if (bit < TILE) {
                return startOf(tileOf(offset)) + bit;
            }
        }
    }

    long nextPresent(long offset) {
        long tile = tileOf(offset);
        BitSet bits = partial.get(tile);
        int bit = bits == null ? -1 : bits.nextSetBit(bitOf(offset));
        if (bit >= 0) {
            return startOf(tile) + bit;
        }
        long nextFull = full.nextPresent(tile);
        Map.Entry<Long, BitSet> next = partial.higherEntry(tile);
        if (next != null && next.getKey() < nextFull) {
            return startOf(next.getKey()) + next.getValue().nextSetBit(0);
        }
        return nextFull == Long.MAX_VALUE ? Long.MAX_VALUE : Math.max(offset, startOf(nextFull));
    }

    /** Puts a range that is not empty in or out. */
    void paint(long from, long to, boolean in) {
        long first = tileOf(from);
        long last = tileOf(to - 1);
        paintTile(first, bitOf(from), first == last ? bitOf(to - 1) + 1 : TILE, in);
        if (first < last) {
            paintWholeTiles(first + 1, last, in);
            paintTile(last, 0, bitOf(to - 1) + 1, in);
        }
    }

    void paintAll(OffsetTiles other, boolean in) {
        other.full.forEachRange((from, to) -> paintWholeTiles(from, to, in));
        other.partial.forEach((tile, theirs) -> {
            BitSet bits = open(tile);
            if (in) {
                bits.or(theirs);
            } else {
                bits.andNot(theirs);
            }
            close(tile, bits);
        });
    }

    OffsetTiles copy() {
        OffsetTiles copy = new OffsetTiles(full.copy());
        copy.partial.putAll(partial);
        copy.partial.replaceAll((tile, bits) -> (BitSet) bits.clone());
        copy.partialSize = partialSize;
        return copy;
    }

    void writeTo(FieldWriter out) {
        full.writeTo(out);
        out.number(partial.size());
        partial.forEach((tile, bits) -> out.number(tile).bytes(bits.toByteArray()));
    }

    static OffsetTiles read(FieldReader in, OffsetSet full) {
        OffsetTiles tiles = new OffsetTiles(full);
        if (full.end() > LAST_TILE) {
            throw new IllegalArgumentException("offsets are out of range");
        }
        long before = -1;
        for (int count = in.count(); count > 0; count--) {
            long tile = in.number();
            ByteBuffer bitmap = in.view();
            if (tile <= before || tile >= LAST_TILE || full.contains(tile) || bitmap.remaining() > TILE / Byte.SIZE) {
                throw new IllegalArgumentException("offsets are out of order");
            }
            tiles.close(tile, BitSet.valueOf(bitmap));
            before = tile;
        }
        return tiles;
    }

    private void paintTile(long tile, int fromBit, int toBit, boolean in) {
        BitSet bits = open(tile);
        bits.set(fromBit, toBit, in);
        close(tile, bits);
    }

    private void paintWholeTiles(long from, long to, boolean in) {
        Map<Long, BitSet> covered = partial.subMap(from, to);
        covered.values().forEach(bits -> partialSize -= bits.cardinality());
        covered.clear();
        full.paint(from, to, in);
    }

    /** Returns a tile's bits, which are left out of the size until it is closed. */
    private BitSet open(long tile) {
        BitSet bits = partial.get(tile);
        if (bits != null) {
            partialSize -= bits.cardinality();
            return bits;
        }
        bits = new BitSet(TILE);
        if (full.contains(tile)) {
            full.remove(tile);
            bits.set(0, TILE);
        }
        return bits;
    }

    private void close(long tile, BitSet bits) {
        int count = bits.cardinality();
        if (count > 0 && count < TILE) {
            partial.put(tile, bits);
            partialSize += count;
            return;
        }
        partial.remove(tile);
        if (count == TILE) {
            full.add(tile);
        }
    }

    private static long tileOf(long offset) {
        return offset >> SHIFT;
    }

    private static int bitOf(long offset) {
        return (int) (offset & (TILE - 1));
    }

    private static long startOf(long tile) {
        return tile << SHIFT;
    }
}
