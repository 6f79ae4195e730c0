package dev.braidmq.store.index;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.nio.ByteBuffer;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * The images of all sequences. Those of short sequences are kept encoded, in a quarter of the memory and in no objects of
 * their own, so that a checkpoint of very many queues fits beside them. Once it is filled, any thread may read it.
 */
public final class SequenceImages extends AbstractList<SequenceImage> {
    private static final int MAX_ENCODED_PAGES = 16;
    private static final int MAX_ENCODED_ENTRIES = 8;
    private static final int CHUNK_BITS = 16;

    private final List<SequenceImage> whole = new ArrayList<>();
    private final List<byte[]> chunks = new ArrayList<>();
    private final FieldWriter scratch = new FieldWriter();

    /** For each image, its chunk and its position there, or else the complement of its index among the whole ones. */
    private long[] places = new long[16];

    private int size;
    private int chunkUsed;

    @Override
    public boolean add(SequenceImage image) {
        if (size == places.length) {
            places = Arrays.copyOf(places, size + size / 2);
        }
        if (isShort(image)) {
            places[size++] = encode(image);
        } else {
            places[size++] = ~whole.size();
            whole.add(image);
        }
        return true;
    }

    @Override
    public SequenceImage get(int index) {
        long place = places[Objects.checkIndex(index, size)];
        if (place < 0) {
            return whole.get((int) ~place);
        }
        ByteBuffer chunk = ByteBuffer.wrap(chunks.get((int) (place >>> CHUNK_BITS)));
        return SequenceImage.readUnchecked(
                new FieldReader(chunk, (int) place & ((1 << CHUNK_BITS) - 1), chunk.limit()));
    }

    @Override
    public int size() {
        return size;
    }

    private static boolean isShort(SequenceImage image) {
        List<Page> pages = image.pages();
        if (pages.size() > MAX_ENCODED_PAGES
                || (image.tail() != null && image.tail().count() > MAX_ENCODED_ENTRIES)) {
            return false;
        }
        for (int i = 0; i < pages.size(); i++) {
            if (pages.get(i) instanceof Page.Resident) {
                return false;
            }
        }
        return true;
    }

    private long encode(SequenceImage image) {
        image.writeTo(scratch.reset());
        if (chunks.isEmpty() || chunkUsed + scratch.sizeBytes() > 1 << CHUNK_BITS) {
            chunks.add(new byte[Math.max(1 << CHUNK_BITS, scratch.sizeBytes())]);
            chunkUsed = 0;
        }
        long place = (long) (chunks.size() - 1) << CHUNK_BITS | chunkUsed;
        scratch.copyTo(ByteBuffer.wrap(chunks.get(chunks.size() - 1)), chunkUsed);
        chunkUsed += scratch.sizeBytes();
        return place;
    }
}
