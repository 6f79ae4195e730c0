package dev.braidmq.engine.keyspace.pages;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.store.paged.PagedMap;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The start that some keys of the paged map share. Numbers in a key sort as unsigned ones do. Immutable. */
public final class Prefix {
    /** By a database's id. */
    public static final Prefix DATABASES = new Prefix(new byte[] {1});

    /** By the id of an extent's home, and its own. */
    static final Prefix EXTENTS = new Prefix(new byte[] {2});

    /** The extents whose keys are in another database than their home: both ids, and then that database's. */
    public static final Prefix MOVED = new Prefix(new byte[] {3});

    private static final Prefix NONE = new Prefix(new byte[0]);

    /** A longer name is looked up by its SHA-256, which keeps the pages of an index small. */
    private static final int MAX_PLAIN_NAME_BYTES = 128;

    private static final byte PLAIN = 0;
    private static final byte DIGESTED = 1;

    private final byte[] bytes;

    private Prefix(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Returns the lowest key that has it. */
    public byte[] from() {
        return bytes;
    }

    /** Returns the lowest key above all that have it. */
    public byte[] to() {
        return Objects.requireNonNull(PagedMap.after(bytes));
    }

    public Prefix then(long number) {
        return new Prefix(key(number));
    }

    /** A number is the count of its bytes and then those, the highest first. */
    public byte[] key(long number) {
        int count = (Long.SIZE - Long.numberOfLeadingZeros(number) + 7) / Byte.SIZE;
        byte[] key = Arrays.copyOf(bytes, bytes.length + 1 + count);
        key[bytes.length] = (byte) count;
        for (int i = 0; i < count; i++) {
            key[key.length - 1 - i] = (byte) (number >>> (Byte.SIZE * i));
        }
        return key;
    }

    /** Returns the key by which a name is looked up. Such keys are in no order that means anything. */
    public byte[] key(Bytes name) {
        boolean isPlain = name.length() <= MAX_PLAIN_NAME_BYTES;
        byte[] tail = isPlain ? name.array() : digestOf(name);
        byte[] key = Arrays.copyOf(bytes, bytes.length + 1 + tail.length);
        key[bytes.length] = isPlain ? PLAIN : DIGESTED;
        System.arraycopy(tail, 0, key, bytes.length + 1, tail.length);
        return key;
    }

    /** Returns what follows a prefix in the key of a name. */
    public static Bytes placeOf(Bytes name) {
        return Bytes.of(NONE.key(name));
    }

    /** Returns what follows it in a key that is in its range of names, or at the end of that. */
    public Bytes placeIn(byte[] key) {
        return Bytes.of(
                Arrays.equals(key, to())
                        ? new byte[] {DIGESTED + 1}
                        : Arrays.copyOfRange(key, bytes.length, key.length));
    }

    public byte[] keyAt(Bytes place) {
        byte[] key = Arrays.copyOf(bytes, bytes.length + place.length());
        System.arraycopy(place.array(), 0, key, bytes.length, place.length());
        return key;
    }

    /** Returns the number that follows it in a key. */
    public long numberIn(byte[] key) {
        long number = 0;
        for (int i = 1; i <= key[bytes.length]; i++) {
            number = number << Byte.SIZE | Byte.toUnsignedLong(key[bytes.length + i]);
        }
        return number;
    }

    /** Returns the name that follows it in a key, unless only its digest is there. */
    public @Nullable Bytes nameIn(byte[] key) {
        return key[bytes.length] == PLAIN ? Bytes.of(Arrays.copyOfRange(key, bytes.length + 1, key.length)) : null;
    }

    private static byte[] digestOf(Bytes name) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(name.array());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java platform has SHA-256", e);
        }
    }
}
