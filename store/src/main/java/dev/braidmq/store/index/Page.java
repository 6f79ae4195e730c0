package dev.braidmq.store.index;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Consecutive entries of one sequence, either in memory or in an index file. A page never changes. */
public sealed interface Page {
    int MAX_ENTRIES = 1024;

    long firstOffset();

    int count();

    /** Returns the time of the last entry, so that a lookup by time reads one page. */
    long lastTimeMillis();

    default long endOffset() {
        return firstOffset() + count();
    }

    default int sizeBytes() {
        return count() * Entry.BYTES;
    }

    /** A page in an index file. Its checksum is kept here, and so in the checkpoint. */
    record Stored(long firstOffset, int count, long lastTimeMillis, long fileNumber, long position, int crc)
            implements Page {}

    /** A page in memory. The array may be longer than the page, and a sequence may still be filling the rest. */
    final class Resident implements Page {
        private final long firstOffset;
        private final int count;
        private final long[] words;

        Resident(long firstOffset, int count, long[] words) {
            this.firstOffset = firstOffset;
            this.count = count;
            this.words = words;
        }

        static Resident decode(long firstOffset, ByteBuffer bytes) {
            int count = bytes.remaining() / Entry.BYTES;
            if (count == 0 || count > MAX_ENTRIES) {
                throw new IllegalArgumentException("a page cannot hold " + count + " entries");
            }
            long[] words = new long[count * Entry.WORDS];
            bytes.asLongBuffer().get(words);
            return new Resident(firstOffset, count, words);
        }

        ByteBuffer encode() {
            ByteBuffer bytes = ByteBuffer.allocate(sizeBytes());
            bytes.asLongBuffer().put(words, 0, count * Entry.WORDS);
            return bytes;
        }

        Resident followedBy(Resident next) {
            long[] joined = Arrays.copyOf(words, (count + next.count) * Entry.WORDS);
            System.arraycopy(next.words, 0, joined, count * Entry.WORDS, next.count * Entry.WORDS);
            return new Resident(firstOffset, count + next.count, joined);
        }

        Resident slice(long from, long to) {
            int start = (int) (from - firstOffset) * Entry.WORDS;
            int length = (int) (to - from);
            return new Resident(from, length, Arrays.copyOfRange(words, start, start + length * Entry.WORDS));
        }

        public Entry entry(long offset) {
            return Entry.unpack(words, (int) (offset - firstOffset));
        }

        @Override
        public long firstOffset() {
            return firstOffset;
        }

        @Override
        public int count() {
            return count;
        }

        @Override
        public long lastTimeMillis() {
            return words[(count - 1) * Entry.WORDS + Entry.TIME_WORD];
        }

        long[] copyOfWords() {
            return Arrays.copyOf(words, count * Entry.WORDS);
        }
    }
}
