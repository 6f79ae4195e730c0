package dev.braidmq.store.index;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A set of offsets, kept as ranges. Readers finish offsets roughly in order, so a set of billions takes one range for
 * each hole that a message in flight leaves. A set with many holes turns into {@link OffsetTiles} until they have closed.
 * All ranges here are half-open: {@code from} is in, {@code to} is not.
 */
public final class OffsetSet {
    /** Takes ranges in ascending order. */
    interface RangeVisitor {
        void visit(long from, long to);
    }

    private static final long[] NONE = {};

    /** A change may shift every range, so more than this many become tiles. */
    private static final int MAX_RANGES = 256;

    /** Tiles become ranges again well below that, so that a set does not keep changing its form. */
    private static final int FEW_RANGES = 16;

    /** The full tiles of a set are a set themselves, whose numbers are ten bits shorter. */
    private static final int MAX_NESTING = 6;

    /** The start and end of each range in turn, strictly ascending. An offset is in when an odd number are at or below it. */
    private long[] bounds = NONE;

    private int length;
    private long size;

    /** If set, it holds the offsets, and the fields above are empty. */
    private @Nullable OffsetTiles tiles;

    public static OffsetSet of(long from, long to) {
        if (from < 0) {
            throw new IllegalArgumentException("there can be no offset " + from);
        }
        OffsetSet set = new OffsetSet();
        set.add(from, to);
        return set;
    }

    public long size() {
        return tiles != null ? tiles.size() : size;
    }

    public boolean isEmpty() {
        return size() == 0;
    }

    /** Returns the offset after the last that is in the set, or 0. */
    public long end() {
        return tiles != null ? tiles.end() : length == 0 ? 0 : bounds[length - 1];
    }

    public boolean contains(long offset) {
        return tiles != null ? tiles.contains(offset) : countAtOrBelow(offset) % 2 == 1;
    }

    public boolean containsAll(long from, long to) {
        return nextAbsent(from) >= to;
    }

    /** Returns the first offset at or above the given one that is not in the set. */
    public long nextAbsent(long offset) {
        if (tiles != null) {
            return tiles.nextAbsent(offset);
        }
        int index = countAtOrBelow(offset);
        return index % 2 == 1 ? bounds[index] : offset;
    }

    /** Returns the first offset at or above the given one that is in the set, or Long.MAX_VALUE. */
    public long nextPresent(long offset) {
        if (tiles != null) {
            return tiles.nextPresent(offset);
        }
        int index = countAtOrBelow(offset);
        return index % 2 == 1 ? offset : index < length ? bounds[index] : Long.MAX_VALUE;
    }

    /** Returns the offsets below a limit that are not in the set. */
    public OffsetSet absentBelow(long limit) {
        OffsetSet absent = of(0, limit);
        absent.removeAll(this);
        return absent;
    }

    public void add(long offset) {
        add(offset, offset + 1);
    }

    public void add(long from, long to) {
        if (length > 0 && bounds[length - 1] == from && from < to) {
            bounds[length - 1] = to;
            size += to - from;
        } else {
            paint(from, to, true);
        }
    }

    public void addAll(OffsetSet other) {
        paintAll(other, true);
    }

    public void remove(long offset) {
        paint(offset, offset + 1, false);
    }

    public void removeAll(OffsetSet other) {
        paintAll(other, false);
    }

    public OffsetSet copy() {
        OffsetSet copy = new OffsetSet();
        copy.bounds = length == 0 ? NONE : Arrays.copyOf(bounds, length);
        copy.length = length;
        copy.size = size;
        copy.tiles = tiles == null ? null : tiles.copy();
        return copy;
    }

    /** Writes the number of ranges, then each bound as its distance from the one before. One empty range announces tiles. */
    public void writeTo(FieldWriter out) {
        if (tiles != null) {
            tiles.writeTo(out.number(1).number(0).number(0));
            return;
        }
        out.number(length / 2);
        for (int i = 0; i < length; i++) {
            out.number(bounds[i] - (i == 0 ? 0 : bounds[i - 1]));
        }
    }

    public static OffsetSet read(FieldReader in) {
        return read(in, MAX_NESTING);
    }

    private static OffsetSet read(FieldReader in, int nesting) {
        OffsetSet set = new OffsetSet();
        long to = 0;
        for (int ranges = in.count(); ranges > 0; ranges--) {
            long from = to + in.number();
            long end = from + in.number();
            if (from < to || end < from) {
                throw new IllegalArgumentException("offsets are out of order");
            }
            if (end == 0 && ranges == 1 && nesting > 0) {
                set.tiles = OffsetTiles.read(in, read(in, nesting - 1));
            }
            set.add(from, end);
            to = end;
        }
        return set;
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        forEachRange((from, to) ->
                text.append(text.isEmpty() ? "" : ", ").append(from).append(to - from > 1 ? "-" + (to - 1) : ""));
        return text.toString();
    }

    void forEachRange(RangeVisitor visitor) {
        for (long from = nextPresent(0); from != Long.MAX_VALUE; ) {
            long to = nextAbsent(from);
            visitor.visit(from, to);
            from = nextPresent(to);
        }
    }

    /** Puts a range in or out. */
    void paint(long from, long to, boolean in) {
        if (from >= to) {
            return;
        }
        if (tiles == null) {
            paintBounds(from, to, in);
            if (length > 2 * MAX_RANGES) {
                toTiles();
            }
            return;
        }
        int bitmaps = tiles.bitmapCount();
        tiles.paint(from, to, in);
        if (tiles.bitmapCount() < bitmaps) {
            toRangesIfFew(tiles);
        }
    }

    private void paintAll(OffsetSet other, boolean in) {
        if (other.tiles != null) {
            OffsetTiles mine = tiles != null ? tiles : toTiles();
            mine.paintAll(other.tiles, in);
            toRangesIfFew(mine);
        }
        for (int i = 0; i < other.length; i += 2) {
            paint(other.bounds[i], other.bounds[i + 1], in);
        }
    }

    private OffsetTiles toTiles() {
        OffsetTiles made = new OffsetTiles();
        forEachRange((from, to) -> made.paint(from, to, true));
        bounds = NONE;
        length = 0;
        size = 0;
        tiles = made;
        return made;
    }

    private void toRangesIfFew(OffsetTiles current) {
        if (current.hasFewRanges(FEW_RANGES)) {
            forEachRange((from, to) -> paintBounds(from, to, true));
            tiles = null;
        }
    }

    /** The bounds within the range go, and each end gets a bound unless its neighbour matches. */
    private void paintBounds(long from, long to, boolean in) {
        int first = countAtOrBelow(from - 1);
        int last = countAtOrBelow(to);
        long wasIn = 0;
        long at = from;
        for (int i = first; i <= last; i++) {
            long next = i < last ? bounds[i] : to;
            wasIn += i % 2 == 1 ? next - at : 0;
            at = next;
        }
        size += (in ? to - from : 0) - wasIn;

        boolean boundAtFrom = (first % 2 == 1) != in;
        boolean boundAtTo = (last % 2 == 1) != in;
        int rest = first + (boundAtFrom ? 1 : 0) + (boundAtTo ? 1 : 0);
        int newLength = rest + length - last;
        if (newLength > bounds.length) {
            bounds = Arrays.copyOf(bounds, Math.max(newLength, 2 * length));
        }
        if (rest != last) {
            System.arraycopy(bounds, last, bounds, rest, length - last);
        }
        if (boundAtFrom) {
            bounds[first] = from;
        }
        if (boundAtTo) {
            bounds[rest - 1] = to;
        }
        length = newLength;
        if (bounds.length > 64 && length < bounds.length / 4) {
            bounds = Arrays.copyOf(bounds, 2 * length);
        }
    }

    private int countAtOrBelow(long offset) {
        // Most sets are one range from 0.
        if (length == 2) {
            return offset < bounds[0] ? 0 : offset < bounds[1] ? 1 : 2;
        }
        int found = Arrays.binarySearch(bounds, 0, length, offset);
        return found >= 0 ? found + 1 : -found - 1;
    }
}
