package dev.braidmq.store;

import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.log.Held;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A list of held blobs that takes 12 bytes for each, and grows without copying. */
final class HeldBlobs extends AbstractList<Held> {
    private static final int CHUNK = 1024;

    private final List<long[]> addresses = new ArrayList<>();

    /** The complement for one whose links are held too. */
    private final List<int[]> sizes = new ArrayList<>();

    private int size;

    @Override
    public boolean add(Held held) {
        if (size % CHUNK == 0) {
            addresses.add(new long[CHUNK]);
            sizes.add(new int[CHUNK]);
        }
        int sizeBytes = held.blob().sizeBytes();
        addresses.get(size / CHUNK)[size % CHUNK] = held.blob().address();
        sizes.get(size / CHUNK)[size % CHUNK] = held.withLinks() ? ~sizeBytes : sizeBytes;
        size++;
        return true;
    }

    @Override
    public Held get(int index) {
        int stored = sizes.get(Objects.checkIndex(index, size) / CHUNK)[index % CHUNK];
        long address = addresses.get(index / CHUNK)[index % CHUNK];
        return new Held(new BlobRef(address, stored < 0 ? ~stored : stored), stored < 0);
    }

    @Override
    public int size() {
        return size;
    }
}
