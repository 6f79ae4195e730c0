package dev.braidmq.engine.keyed;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * Names a {@link Line}. The names are comparable so that keys which a client chose to collide cannot slow a hash map.
 *
 * <pre>
 * row of a line  the area's prefix; u8 kind; u64 number; u8 size of the key; the key
 * row of a run   the same; u64 number of its first message
 * </pre>
 */
record LineName(Area area, Kind kind, long number, Key key) implements Comparable<LineName> {
    /** What a line holds, and what its number and key mean. */
    enum Kind {
        /** The messages that wait behind the first of an order key. It counts the key's leases. */
        WAITING(1),
        /** The messages of a fair key that may go, at the priority of its number; or those of that partition. */
        ELIGIBLE(2),
        /** A turn for each fair key that has such messages, at the priority of its number. */
        TURNS(3),
        /** The turns that a fair key had to let pass at its limit. It counts the key's leases. */
        PASSED_TURNS(4),
        /** The leased message whose place is its number. */
        LEASED(5),
        /** The deferred message whose place is its number, if that is the first of its key. */
        DEFERRED(6),
        /** Messages that had left the queue by the time that they became the first of their keys. */
        GONE(7),
        /** Messages that could not be read. */
        DAMAGED(8);

        final byte code;

        Kind(int code) {
            this.code = (byte) code;
        }
    }

    private static final Comparator<LineName> ORDER = Comparator.comparing(LineName::key)
            .thenComparingLong(LineName::number)
            .thenComparing(LineName::kind)
            .thenComparingLong(name -> name.area.serial);

    /** Returns the name of the line that a row belongs to. */
    static LineName ofRow(Area area, byte[] row) {
        ByteBuffer in = ByteBuffer.wrap(row).position(area.prefix.length);
        byte code = in.get();
        Kind kind = Arrays.stream(Kind.values())
                .filter(one -> one.code == code)
                .findFirst()
                .orElseThrow();
        long number = in.getLong();
        byte[] key = new byte[Byte.toUnsignedInt(in.get())];
        in.get(key);
        return new LineName(area, kind, number, Key.of(key));
    }

    byte[] row() {
        return start(0).array();
    }

    byte[] rowOfRun(long firstNumber) {
        return start(Long.BYTES).putLong(firstNumber).array();
    }

    @Override
    public int compareTo(LineName other) {
        return ORDER.compare(this, other);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LineName that
                && number == that.number
                && kind == that.kind
                && area.serial == that.area.serial
                && key.equals(that.key);
    }

    @Override
    public int hashCode() {
        return 31 * (31 * (31 * Long.hashCode(area.serial) + kind.code) + key.hashCode()) + Long.hashCode(number);
    }

    private ByteBuffer start(int moreBytes) {
        return ByteBuffer.allocate(area.prefix.length + 2 + Long.BYTES + key.bytes().length + moreBytes)
                .put(area.prefix)
                .put(kind.code)
                .putLong(number)
                .put((byte) key.bytes().length)
                .put(key.bytes());
    }
}
