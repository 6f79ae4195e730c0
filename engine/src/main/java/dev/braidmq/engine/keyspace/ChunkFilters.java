package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Digests;
import dev.braidmq.store.log.BlobRef;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter of the items of each stored chunk that has been searched, so that the next search need not read it. A
 * chunk's blob never changes, so no filter goes out of date. Volatile.
 */
final class ChunkFilters {
    /** With these, a search reads about 3 in 1,000 chunks for nothing. */
    private static final int BITS_PER_ITEM = 12;

    private static final int PROBES = 8;
    private static final int OVERHEAD_BYTES = 112;

    /**
     * Only a filter that has been unused for so long makes way for another. Searches of more chunks than there is room for
     * would otherwise push out each filter just before it is wanted.
     */
    private static final long KEPT_MILLIS = 10_000;

    static final class Filter {
        private final long[] words;
        private boolean hasUnhashed;
        private long usedMillis;

        private Filter(long[] digests) {
            words = new long[wordCount(digests)];
            for (long digest : digests) {
                hasUnhashed |= digest == Digests.withoutHash(digest);
                long mixed = mix(digest);
                for (int probe = 0; probe < PROBES; probe++) {
                    int bit = bitOf(mixed, probe);
                    words[bit / Long.SIZE] |= 1L << bit;
                }
            }
        }

        boolean mayHold(long digest) {
            return mayContain(digest) || (hasUnhashed && mayContain(Digests.withoutHash(digest)));
        }

        private boolean mayContain(long digest) {
            long mixed = mix(digest);
            for (int probe = 0; probe < PROBES; probe++) {
                int bit = bitOf(mixed, probe);
                if ((words[bit / Long.SIZE] & (1L << bit)) == 0) {
                    return false;
                }
            }
            return true;
        }

        private int bitOf(long mixed, int probe) {
            long hash = Integer.toUnsignedLong((int) mixed + probe * (int) (mixed >>> Integer.SIZE));
            return (int) ((hash * words.length * Long.SIZE) >>> Integer.SIZE);
        }

        private static long mix(long digest) {
            long mixed = (digest ^ (digest >>> 32)) * 0x9E3779B97F4A7C15L;
            mixed = (mixed ^ (mixed >>> 32)) * 0x9E3779B97F4A7C15L;
            return mixed ^ (mixed >>> 32);
        }
    }

    /** In the order of their last use. */
    private final Map<BlobRef, Filter> byChunk = new LinkedHashMap<>(16, 0.75f, true);

    private long leftBytes;

    ChunkFilters(long maxBytes) {
        this.leftBytes = maxBytes;
    }

    @Nullable
    Filter find(BlobRef chunk, long uptimeMillis) {
        Filter filter = byChunk.get(chunk);
        if (filter != null) {
            filter.usedMillis = uptimeMillis;
        }
        return filter;
    }

    /** Makes the filter of a chunk that has none, and returns false if there is no room for it. */
    boolean add(BlobRef chunk, long[] digests, long uptimeMillis) {
        long sizeBytes = sizeOf(wordCount(digests));
        for (Iterator<Filter> oldest = byChunk.values().iterator(); leftBytes < sizeBytes; oldest.remove()) {
            Filter unused = oldest.hasNext() ? oldest.next() : null;
            if (unused == null || uptimeMillis - unused.usedMillis < KEPT_MILLIS) {
                return false;
            }
            leftBytes += sizeOf(unused.words.length);
        }
        Filter filter = new Filter(digests);
        filter.usedMillis = uptimeMillis;
        byChunk.put(chunk, filter);
        leftBytes -= sizeBytes;
        return true;
    }

    private static int wordCount(long[] digests) {
        return digests.length * BITS_PER_ITEM / Long.SIZE + 1;
    }

    private static long sizeOf(int wordCount) {
        return OVERHEAD_BYTES + (long) wordCount * Long.BYTES;
    }
}
