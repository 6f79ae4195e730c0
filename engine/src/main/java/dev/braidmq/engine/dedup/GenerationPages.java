package dev.braidmq.engine.dedup;

import dev.braidmq.store.paged.PagedCursor;
import dev.braidmq.store.paged.PagedMap;
import dev.braidmq.store.paged.UnreadablePageException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One generation's range of the paged map. Sightings are numbered as they come and kept in rows, so they fill one page after
 * another. Only the index by digest is changed at random, and at 8 bytes for each sighting its pages are few.
 *
 * <pre>
 * 32, id (u48), 0, highest hash (u32)  a bucket: for each sighting, its hash (u32) and its number (u32)
 * 32, id (u48), 1, row (u32)           up to 16 sightings
 * </pre>
 *
 * <p>Any entry may be missing, as after damage. The keys that it had are then forgotten, and the rest are still found.
 */
final class GenerationPages {
    static final int OWNER = 32;
    static final int NONE = -1;

    private static final int BUCKETS = 0;
    private static final int ROWS = 1;
    private static final int END = 2;
    private static final int ROW_SIGHTINGS = 16;
    private static final int MAX_BUCKET_BYTES = 48 * Long.BYTES;
    private static final int HIGHEST_HASH = -1;
    private static final byte[] EMPTY = {};

    /** A sighting and its number. */
    record Found(int number, Sighting sighting) {}

    private final PagedMap map;
    private final long id;

    /** Unknown to publishers, so that they cannot choose keys that share a bucket. */
    private final long salt;

    private final byte[] endOfBuckets;

    GenerationPages(PagedMap map, long id, long salt) {
        this.map = map;
        this.id = id;
        this.salt = salt;
        this.endOfBuckets = key(ROWS, 0);
    }

    /** Returns the sighting of a digest, unless there is none or its page cannot be read. */
    @Nullable
    Found find(Digest digest) {
        int hash = hashOf(digest);
        try {
            PagedCursor bucket = bucketsFrom(hash);
            ByteBuffer slots = ByteBuffer.wrap(bucket.next() ? bucket.value() : EMPTY);
            for (int at = 0; at < slots.limit(); at += Long.BYTES) {
                if (slots.getInt(at) == hash) {
                    int number = slots.getInt(at + Integer.BYTES);
                    Sighting sighting = get(number);
                    if (sighting != null && sighting.digest().equals(digest)) {
                        return new Found(number, sighting);
                    }
                }
            }
            return null;
        } catch (UnreadablePageException reported) {
            return null;
        }
    }

    /** Returns a sighting by its number, unless it is missing or its page cannot be read. */
    @Nullable
    Sighting get(int number) {
        try {
            byte[] row = map.get(key(ROWS, number / ROW_SIGHTINGS));
            int at = number % ROW_SIGHTINGS * Sighting.BYTES;
            return row == null || row.length <= at ? null : Sighting.read(row, at);
        } catch (UnreadablePageException reported) {
            return null;
        }
    }

    /**
     * Adds a sighting, and returns false if a page that it belongs in cannot be read.
     *
     * @param replaced the number of the last one of the same digest, or {@link #NONE}
     */
    boolean add(int number, Sighting sighting, int replaced) {
        try {
            byte[] rowKey = key(ROWS, number / ROW_SIGHTINGS);
            int at = number % ROW_SIGHTINGS * Sighting.BYTES;
            byte[] row = at == 0 ? null : map.get(rowKey);
            map.put(rowKey, sighting.writeTo(Arrays.copyOf(row == null ? EMPTY : row, at + Sighting.BYTES), at));
            index(hashOf(sighting.digest()), number, replaced);
            return true;
        } catch (UnreadablePageException reported) {
            return false;
        }
    }

    boolean overlaps(byte[] from, byte[] to) {
        return Arrays.compareUnsigned(from, key(END, 0)) < 0 && Arrays.compareUnsigned(key(BUCKETS, 0), to) < 0;
    }

    /** Removes it all, but for what shares an unreadable page with its neighbours. */
    void clear() {
        remove(key(BUCKETS, 0), key(END, 0));
    }

    private void remove(byte[] from, byte[] to) {
        try {
            map.removeRange(from, to);
        } catch (UnreadablePageException reported) {
            byte[] pageEnd = reported.to();
            if (isInside(reported.from(), from, to)) {
                remove(from, reported.from());
            }
            if (pageEnd != null && isInside(pageEnd, from, to)) {
                remove(pageEnd, to);
            }
        }
    }

    private static boolean isInside(byte[] key, byte[] from, byte[] to) {
        return Arrays.compareUnsigned(from, key) < 0 && Arrays.compareUnsigned(key, to) < 0;
    }

    private void index(int hash, int number, int replaced) {
        PagedCursor bucket = bucketsFrom(hash);
        boolean exists = bucket.next();
        byte[] key = exists ? bucket.key() : key(BUCKETS, HIGHEST_HASH);
        byte[] old = exists ? bucket.value() : EMPTY;
        int at = replaced == NONE ? old.length : positionOf(replaced, old);
        byte[] slots = Arrays.copyOf(old, Math.max(old.length, at + Long.BYTES));
        ByteBuffer.wrap(slots).putInt(at, hash).putInt(at + Integer.BYTES, number);
        map.put(key, slots.length > MAX_BUCKET_BYTES ? splitOffLowerHalf(slots) : slots);
    }

    /** Returns where a bucket has a number, or its end. */
    private static int positionOf(int number, byte[] bucket) {
        ByteBuffer slots = ByteBuffer.wrap(bucket);
        int at = 0;
        while (at < bucket.length && slots.getInt(at + Integer.BYTES) != number) {
            at += Long.BYTES;
        }
        return at;
    }

    /** Moves the lower hashes of a bucket to a new one, and returns the rest. Equal hashes stay together. */
    private byte[] splitOffLowerHalf(byte[] bucket) {
        long[] slots = new long[bucket.length / Long.BYTES];
        ByteBuffer.wrap(bucket).asLongBuffer().get(slots);
        Arrays.sort(slots);
        int half = slots.length / 2;
        while (half > 0 && hashIn(slots[half - 1]) == hashIn(slots[half])) {
            half--;
        }
        if (half > 0) {
            map.put(key(BUCKETS, hashIn(slots[half - 1])), bytesOf(slots, 0, half));
        }
        return bytesOf(slots, half, slots.length);
    }

    private static int hashIn(long slot) {
        return (int) (slot >>> Integer.SIZE);
    }

    private static byte[] bytesOf(long[] slots, int from, int to) {
        ByteBuffer bytes = ByteBuffer.allocate((to - from) * Long.BYTES);
        bytes.asLongBuffer().put(slots, from, to - from);
        return bytes.array();
    }

    /** It has 31 bits, so that slots sort alike as numbers and as bytes. */
    private int hashOf(Digest digest) {
        return (int) ((digest.high() * (salt | 1)) >>> (Integer.SIZE + 1));
    }

    private PagedCursor bucketsFrom(int hash) {
        return map.ascending(key(BUCKETS, hash), endOfBuckets);
    }

    private byte[] key(int part, int position) {
        return ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
                .putLong(((long) OWNER << 56) | (id << 8) | part)
                .putInt(position)
                .array();
    }
}
