package dev.braidmq.store.index;

/**
 * Chooses the tails that a checkpoint turns into pages. Each takes several hundred bytes until it is written, so one
 * checkpoint seals only so many, the longest first.
 */
final class TailSealing {
    /** Tails of this length or more count as equally long. */
    private static final int LONG_ENTRIES = 16;

    private static final int MIN_QUOTA = 1024;

    private TailSealing() {}

    /** Returns how many tails one checkpoint seals. */
    static long quotaFor(long maxTailEntries) {
        return Math.max(MIN_QUOTA, maxTailEntries / 4);
    }

    /** Seals tails if together they hold more than a limit, and returns how many entries it has left to the next time. */
    static long seal(Iterable<Sequence> sequences, long maxTailEntries, long maxSealed) {
        long tailEntries = 0;
        int[] countByLength = new int[LONG_ENTRIES + 1];
        for (Sequence sequence : sequences) {
            tailEntries += sequence.tailCount();
            countByLength[rankOf(sequence)]++;
        }
        if (tailEntries <= maxTailEntries) {
            return 0;
        }
        // All above a length are sealed, and some of that length.
        long quota = maxSealed;
        int length = LONG_ENTRIES;
        for (; length > 1 && countByLength[length] <= quota; length--) {
            quota -= countByLength[length];
        }
        long deferredEntries = 0;
        for (Sequence sequence : sequences) {
            int rank = rankOf(sequence);
            if (rank > length || (rank == length && quota-- > 0)) {
                sequence.sealTail();
            } else if (rank > 0) {
                deferredEntries += sequence.tailCount();
            }
        }
        return deferredEntries;
    }

    /** Returns 0 for one that is to stay. */
    private static int rankOf(Sequence sequence) {
        return sequence.shrinksBySealing() ? Math.min(sequence.tailCount(), LONG_ENTRIES) : 0;
    }
}
