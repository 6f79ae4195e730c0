package dev.braidmq.redis.key;

/** The positions from one up to, but without, another. */
public record IndexRange(long from, long to) {
    static final IndexRange EMPTY = new IndexRange(0, 0);

    /** Turns Redis's two indexes, which are both included and count from the end if negative, into what exists. */
    public static IndexRange of(long start, long stop, long size) {
        long from = start < 0 ? Math.max(0, size + start) : start;
        long last = stop < 0 ? size + stop : Math.min(stop, size - 1);
        return from > last ? EMPTY : new IndexRange(from, last + 1);
    }

    public long length() {
        return to - from;
    }

    /** Returns what is left after passing over some from one end, and then taking some, or all if that is negative. */
    public IndexRange page(long offset, long count, boolean fromEnd) {
        if (offset < 0 || offset >= length()) {
            return EMPTY;
        }
        long taken = count < 0 ? length() - offset : Math.min(count, length() - offset);
        return fromEnd
                ? new IndexRange(to - offset - taken, to - offset)
                : new IndexRange(from + offset, from + offset + taken);
    }
}
