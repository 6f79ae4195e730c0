package dev.braidmq.engine.keyspace.data;

import dev.braidmq.engine.value.Text;
import dev.braidmq.store.format.FieldReader;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A key, field or member. Nobody may change the array once it is wrapped. */
public final class Bytes implements Comparable<Bytes> {
    public static final Bytes EMPTY = new Bytes(new byte[0]);

    private final byte[] array;
    private final int hash;

    private Bytes(byte[] array) {
        this.array = array;
        this.hash = Arrays.hashCode(array);
    }

    public static Bytes of(byte[] array) {
        return new Bytes(array);
    }

    public static Bytes of(String text) {
        return new Bytes(Text.encode(text));
    }

    public static Bytes read(FieldReader in) {
        return new Bytes(in.bytes());
    }

    public byte[] array() {
        return array;
    }

    public int length() {
        return array.length;
    }

    @Override
    public int compareTo(Bytes other) {
        return Arrays.compareUnsigned(array, other.array);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Bytes bytes && hash == bytes.hash && Arrays.equals(array, bytes.array);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    /** Returns it as {@link Text} decodes it. */
    @Override
    public String toString() {
        return Text.decode(array);
    }
}
