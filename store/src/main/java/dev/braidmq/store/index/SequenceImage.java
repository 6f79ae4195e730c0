package dev.braidmq.store.index;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A sequence at one moment. Nothing changes it, so any thread may read it. */
public record SequenceImage(
        long id, long endOffset, long bodyBytes, OffsetSet released, List<Page> pages, Page.@Nullable Resident tail) {

    /** Each page costs memory, so one is cut up only if at most this many entries are left, and one in {@link #FEW_IN}. */
    private static final int MAX_FEW = 32;

    private static final int FEW_IN = 8;
    private static final long[] NO_OFFSETS = {};

    static SequenceImage empty(long id) {
        return new SequenceImage(id, 0, 0, new OffsetSet(), List.of(), null);
    }

    public List<Page> pagesAndTail() {
        List<Page> all = new ArrayList<>(pages);
        if (tail != null) {
            all.add(tail);
        }
        return all;
    }

    /**
     * Returns the offsets that are kept in a page if they are few enough to be pages of their own, and otherwise nothing. The
     * last page stays whole, since it has the sequence's last time.
     */
    public long[] fewKeptIn(Page page) {
        if (page.endOffset() == pages.get(pages.size() - 1).endOffset()
                || released.nextPresent(page.firstOffset()) >= page.endOffset()) {
            return NO_OFFSETS;
        }
        long[] kept = new long[Math.min(MAX_FEW, page.count() / FEW_IN)];
        int count = 0;
        for (long offset = released.nextAbsent(page.firstOffset());
                offset < page.endOffset();
                offset = released.nextAbsent(offset + 1)) {
            if (count == kept.length) {
                return NO_OFFSETS;
            }
            kept[count++] = offset;
        }
        return Arrays.copyOf(kept, count);
    }

    /** Returns it with its pages alone, for a reader that has dealt with the tail. */
    public SequenceImage withoutTail() {
        return new SequenceImage(id, endOffset, bodyBytes, released, pages, null);
    }

    SequenceImage withPages(List<Page> newPages) {
        return new SequenceImage(id, endOffset, bodyBytes, released, newPages, tail);
    }

    /** Writes an image whose pages are all stored. The tail goes with it. */
    public void writeTo(FieldWriter out) {
        out.number(id).number(endOffset).number(bodyBytes);
        released.writeTo(out);
        out.number(pages.size());
        for (Page page : pages) {
            Page.Stored stored = (Page.Stored) page;
            out.number(stored.firstOffset()).number(stored.count()).number(stored.lastTimeMillis());
            out.number(stored.fileNumber()).number(stored.position()).number(Integer.toUnsignedLong(stored.crc()));
        }
        out.flag(tail != null);
        if (tail != null) {
            out.number(tail.firstOffset()).bytes(tail.encode());
        }
    }

    public static SequenceImage read(FieldReader in) {
        SequenceImage image = readUnchecked(in);
        if (!image.isConsistent()) {
            throw new IllegalArgumentException("the pages of sequence " + image.id + " disagree with its offsets");
        }
        return image;
    }

    static SequenceImage readUnchecked(FieldReader in) {
        return new SequenceImage(
                in.number(),
                in.number(),
                in.number(),
                OffsetSet.read(in),
                in.list(SequenceImage::readPage),
                in.flag() ? Page.Resident.decode(in.number(), in.view()) : null);
    }

    /** Whether each kept offset is in exactly one page, and nothing lies beyond the end. */
    private boolean isConsistent() {
        long at = 0;
        for (Page page : pagesAndTail()) {
            if (page.firstOffset() < at
                    || page.endOffset() < page.firstOffset()
                    || !released.containsAll(at, page.firstOffset())) {
                return false;
            }
            at = page.endOffset();
        }
        return (tail == null ? at <= endOffset : at == endOffset)
                && released.containsAll(at, endOffset)
                && released.end() <= endOffset;
    }

    private static Page readPage(FieldReader in) {
        Page.Stored page =
                new Page.Stored(in.number(), in.integer(), in.number(), in.number(), in.number(), (int) in.number());
        if (page.count() == 0 || page.count() > Page.MAX_ENTRIES || page.fileNumber() < 0 || page.position() < 0) {
            throw new IllegalArgumentException("there can be no such page as " + page);
        }
        return page;
    }
}
