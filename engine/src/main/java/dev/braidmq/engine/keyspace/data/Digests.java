package dev.braidmq.engine.keyspace.data;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.log.Blob;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** A value's size and hash in one number, by which a search passes over it. The hash is 0 where it is not known. */
public final class Digests {
    private Digests() {}

    public static long of(byte[] value) {
        return of(value.length, Payload.hashOf(ByteBuffer.wrap(value)));
    }

    /** Returns those of all the items of a stored chunk, without building the items. */
    public static long[] ofItems(Blob chunk) {
        FieldReader in = chunk.payload();
        ItemParser parser = new ItemParser();
        CRC32C crc = new CRC32C();
        long[] digests = new long[in.count()];
        for (int i = 0; i < digests.length; i++) {
            digests[i] = parser.readItem(in).digest(crc);
        }
        return digests;
    }

    /** Returns the digest that the same value has if it was never in memory whole. */
    public static long withoutHash(long digest) {
        return digest >>> Integer.SIZE << Integer.SIZE;
    }

    /** Whether a stored value can be the wanted one. */
    public static boolean mayBe(long stored, long wanted) {
        return stored == wanted || stored == withoutHash(wanted);
    }

    static long of(int sizeBytes, int hash) {
        return (long) sizeBytes << Integer.SIZE | Integer.toUnsignedLong(hash);
    }
}
