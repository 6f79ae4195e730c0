package dev.braidmq.engine.keyed;

import dev.braidmq.engine.value.Text;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The value that a selector finds in a message. */
final class Key implements Comparable<Key> {
    /** What a message has if the selector finds nothing, or there is no selector. */
    static final Key NONE = new Key(new byte[0]);

    private static final int OWN_BYTES = 48;

    private final byte[] bytes;
    private final int hash;

    private Key(byte[] bytes) {
        this.bytes = bytes;
        this.hash = Arrays.hashCode(bytes);
    }

    static Key of(byte @Nullable [] bytes) {
        return bytes == null || bytes.length == 0 ? NONE : new Key(bytes);
    }

    boolean isNone() {
        return bytes.length == 0;
    }

    /** Nobody may change them. */
    byte[] bytes() {
        return bytes;
    }

    int memoryBytes() {
        return isNone() ? 0 : OWN_BYTES + bytes.length;
    }

    @Override
    public int compareTo(Key other) {
        return Arrays.compareUnsigned(bytes, other.bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Key that && hash == that.hash && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return Text.decode(bytes);
    }
}
