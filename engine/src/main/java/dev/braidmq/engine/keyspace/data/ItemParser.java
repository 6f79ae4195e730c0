package dev.braidmq.engine.keyspace.data;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.log.BlobRef;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads values and items, one after another, into arrays that it uses again. It builds only what it is then asked for. */
final class ItemParser {
    private static final byte[] NO_BYTES = {};
    private static final long[] NO_ADDRESSES = {};
    private static final int[] NO_SIZES = {};

    private byte[] inline = NO_BYTES;
    private long[] partAddresses = NO_ADDRESSES;
    private int[] partSizes = NO_SIZES;
    private int partCount;
    private int sizeBytes;
    private int hash;
    private @Nullable StreamId id;

    /** Reads what {@link Payload#writeTo} wrote. */
    ItemParser readPayload(FieldReader in) {
        partCount = in.count();
        if (partCount == 0) {
            sizeBytes = in.count();
            inline = inline.length < sizeBytes ? new byte[sizeBytes] : inline;
            in.bytesInto(inline, sizeBytes);
            return this;
        }
        if (partSizes.length < partCount) {
            partAddresses = new long[partCount];
            partSizes = new int[partCount];
        }
        for (int i = 0; i < partCount; i++) {
            partAddresses[i] = in.number();
            partSizes[i] = in.integer();
        }
        sizeBytes = in.integer();
        hash = (int) in.number();
        return this;
    }

    /** Reads one of the items that {@link Item#writeAll} wrote. */
    ItemParser readItem(FieldReader in) {
        readPayload(in);
        id = in.flag() ? StreamId.read(in) : null;
        return this;
    }

    Payload payload() {
        if (partCount == 0) {
            return Payload.inline(Arrays.copyOf(inline, sizeBytes));
        }
        BlobRef[] parts = new BlobRef[partCount];
        for (int i = 0; i < partCount; i++) {
            parts[i] = new BlobRef(partAddresses[i], partSizes[i]);
        }
        return new Payload(null, List.of(parts), sizeBytes, hash);
    }

    Item item() {
        return new Item(payload(), id);
    }

    /** Returns the value's digest, with the help of a checksum that it may reset. */
    long digest(CRC32C crc) {
        if (partCount > 0) {
            return Digests.of(sizeBytes, hash);
        }
        crc.reset();
        crc.update(inline, 0, sizeBytes);
        return Digests.of(sizeBytes, (int) crc.getValue());
    }
}
