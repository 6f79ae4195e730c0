package dev.braidmq.store.index;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.BlobRef;

/**
 * One item of a sequence: where its blob is, and what its owner needs to know without reading the blob.
 *
 * <pre>
 *  0  u64  address of the blob
 *  8  u32  size of the body; then u8 1 if the blob has links, else 0; then u24 size of the blob
 * 16  u64  time at which the entry was appended, in milliseconds since 1970; see {@link Sequence#append}
 * 24  u64  a deadline, such as the time to expire or to fire, or 0
 * 32  u64  a tag for the owner to use, or 0
 * </pre>
 */
public record Entry(BlobRef blob, boolean hasLinks, int bodyBytes, long timeMillis, long deadlineMillis, long tag) {
    static final int WORDS = 5;
    public static final int BYTES = WORDS * Long.BYTES;
    static final int TIME_WORD = 2;

    private static final int LINKS_BIT = 1 << 24;

    /** Does what {@link #equals} does, and is quick before the JVM has compiled its caller fully. */
    public boolean isSameAs(Entry other) {
        return blob.equals(other.blob)
                && hasLinks == other.hasLinks
                && bodyBytes == other.bodyBytes
                && timeMillis == other.timeMillis
                && deadlineMillis == other.deadlineMillis
                && tag == other.tag;
    }

    static Entry unpack(long[] words, int index) {
        int at = index * WORDS;
        long sizes = words[at + 1];
        BlobRef blob = new BlobRef(words[at], (int) sizes & (LINKS_BIT - 1));
        return new Entry(
                blob, (sizes & LINKS_BIT) != 0, (int) (sizes >>> 32), words[at + 2], words[at + 3], words[at + 4]);
    }

    void pack(long[] words, int index) {
        int at = index * WORDS;
        words[at] = blob.address();
        words[at + 1] = (long) bodyBytes << 32 | (hasLinks ? LINKS_BIT : 0) | blob.sizeBytes();
        words[at + 2] = timeMillis;
        words[at + 3] = deadlineMillis;
        words[at + 4] = tag;
    }

    /** Returns an entry for the same blob, to be appended elsewhere. */
    public Entry moved(long newTimeMillis, long newDeadlineMillis, long newTag) {
        return new Entry(blob, hasLinks, bodyBytes, newTimeMillis, newDeadlineMillis, newTag);
    }

    public void writeTo(FieldWriter out) {
        out.number(blob.address()).number(blob.sizeBytes()).flag(hasLinks).number(bodyBytes);
        out.number(timeMillis).number(deadlineMillis).number(tag);
    }

    public static Entry read(FieldReader in) {
        BlobRef blob = new BlobRef(in.number(), in.integer());
        return new Entry(blob, in.flag(), in.integer(), in.number(), in.number(), in.number());
    }
}
