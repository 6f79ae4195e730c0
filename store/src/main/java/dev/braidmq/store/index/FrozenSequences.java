package dev.braidmq.store.index;

import java.util.AbstractList;
import java.util.List;

/**
 * The images of all sequences, as the engine's thread takes them. Most sequences have no page and no gap, and freezing one
 * of those only copies a few numbers. Its image is made when it is read, on any thread.
 */
final class FrozenSequences extends AbstractList<SequenceImage> {
    /** The id, the end, the bytes of the bodies, and how many are released. */
    private static final int NUMBERS = 4;

    private final long[] numbers;
    private final long[][] tails;
    private final int[] tailCounts;
    private final List<SequenceImage> others = new SequenceImages();
    private int plainCount;

    FrozenSequences(int capacity) {
        this.numbers = new long[NUMBERS * capacity];
        this.tails = new long[capacity][];
        this.tailCounts = new int[capacity];
    }

    void addPlain(long id, long endOffset, long bodyBytes, long releasedCount, long[] tail, int tailCount) {
        int at = NUMBERS * plainCount;
        numbers[at] = id;
        numbers[at + 1] = endOffset;
        numbers[at + 2] = bodyBytes;
        numbers[at + 3] = releasedCount;
        tails[plainCount] = tail;
        tailCounts[plainCount++] = tailCount;
    }

    @Override
    public boolean add(SequenceImage image) {
        return others.add(image);
    }

    @Override
    public SequenceImage get(int index) {
        if (index >= plainCount) {
            return others.get(index - plainCount);
        }
        int at = NUMBERS * index;
        long endOffset = numbers[at + 1];
        int count = tailCounts[index];
        return new SequenceImage(
                numbers[at],
                endOffset,
                numbers[at + 2],
                OffsetSet.of(0, numbers[at + 3]),
                List.of(),
                count == 0 ? null : new Page.Resident(endOffset - count, count, tails[index]));
    }

    @Override
    public int size() {
        return plainCount + others.size();
    }
}
