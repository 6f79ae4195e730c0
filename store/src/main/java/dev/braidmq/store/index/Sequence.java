package dev.braidmq.store.index;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An append-only index into the log. Offsets count from 0 and are never reused. An entry keeps its blob alive until
 * it is released, and a page is dropped once all its entries are.
 *
 * <p>Owned by the engine thread. Entries are written once and arrays are never reused, so a checkpoint can share them.
 */
public final class Sequence {
    private static final long[] NO_WORDS = {};

    /** A shorter tail takes less memory than a list with one stored page would. */
    private static final int MIN_ENTRIES_TO_SEAL = 3;

    private final long id;
    private final Index index;

    // An idle sequence has no objects but itself and its tail, since there may be millions.
    private List<Page> pages = List.of();

    /** The released offsets, if they are not just those below {@link #releasedCount}. */
    private @Nullable OffsetSet scattered;

    private long releasedCount;

    private long[] tail = NO_WORDS;
    private int tailCount;
    private long endOffset;
    private long bodyBytes;
    private long unorderedBelow;

    Sequence(Index index, SequenceImage image) {
        this.index = index;
        this.id = image.id();
        addReleased(image.released());
        this.endOffset = image.endOffset();
        this.bodyBytes = image.bodyBytes();
        image.pages().forEach(this::addPage);
        if (image.tail() != null) {
            tail = image.tail().copyOfWords();
            tailCount = image.tail().count();
        }
        index.addResidentEntries(residentEntries());
    }

    public long id() {
        return id;
    }

    /** Whether its index still has it. */
    public boolean isListed() {
        return equals(index.find(id));
    }

    /** Returns the offset that the next entry will get. */
    public long endOffset() {
        return endOffset;
    }

    /** Returns the number of entries that have not been released. */
    public long size() {
        return endOffset - releasedCount;
    }

    /** Returns the total body size of the entries that have not been released. */
    public long bodyBytes() {
        return bodyBytes;
    }

    /** Returns the first offset at or after the given one that has not been released. */
    public long nextKept(long offset) {
        return scattered != null ? scattered.nextAbsent(offset) : offset < 0 ? offset : Math.max(offset, releasedCount);
    }

    /** Returns the time of the newest entry that is still in a page, or 0. */
    public long lastTimeMillis() {
        if (tailCount > 0) {
            return tail[(tailCount - 1) * Entry.WORDS + Entry.TIME_WORD];
        }
        return pages.isEmpty() ? 0 : pages.get(pages.size() - 1).lastTimeMillis();
    }

    public OffsetSet copyOfReleased() {
        return scattered != null ? scattered.copy() : OffsetSet.of(0, releasedCount);
    }

    /** Returns the offset below which times may go back, so that a search by time must look at every entry. */
    public long unorderedBelow() {
        return unorderedBelow;
    }

    /** Says how far times may go back. No image holds that, so the owner says it again after a restore. */
    public void setUnorderedBelow(long offset) {
        unorderedBelow = offset;
    }

    /**
     * Appends an entry, with the time of the one before if its own is earlier: a search by time needs times that never
     * go back, whatever the clock has done. Its offset lies beyond the end only when salvaging a log with a hole in it.
     */
    public void append(long offset, Entry entry) {
        long lastMillis = lastTimeMillis();
        appendUnordered(
                offset,
                entry.timeMillis() < lastMillis ? entry.moved(lastMillis, entry.deadlineMillis(), entry.tag()) : entry);
    }

    /** Appends an entry with the time that it has, to a sequence that is never searched by time. */
    public void appendUnordered(long offset, Entry entry) {
        if (offset < endOffset) {
            throw new IllegalArgumentException("sequence " + id + " already has offset " + offset);
        }
        skipTo(offset);
        if (tailCount * Entry.WORDS == tail.length) {
            tail = Arrays.copyOf(
                    tail, Math.min(tailCount < 4 ? tailCount + 1 : 2 * tailCount, Page.MAX_ENTRIES) * Entry.WORDS);
        }
        entry.pack(tail, tailCount++);
        endOffset++;
        bodyBytes += entry.bodyBytes();
        index.addResidentEntries(1);
        if (tailCount == Page.MAX_ENTRIES) {
            sealTail();
        }
    }

    /** Gives up entries, whose bodies have the given total size. */
    public void release(OffsetSet offsets, long releasedBodyBytes) {
        skipTo(offsets.end());
        addReleased(offsets);
        bodyBytes -= releasedBodyBytes;
        for (long from = offsets.nextPresent(0); from != Long.MAX_VALUE && !pages.isEmpty(); ) {
            from = dropReleasedPages(offsets, from);
        }
        if (nextKept(tailOffset()) >= endOffset) {
            index.addResidentEntries(-tailCount);
            clearTail();
        }
    }

    /** Returns the entry at a kept offset if it is in the tail, without making a page for it. */
    public @Nullable Entry tailEntry(long offset) {
        return offset >= tailOffset() ? Entry.unpack(tail, (int) (offset - tailOffset())) : null;
    }

    /** Returns the page that holds a kept offset. */
    public Page pageOf(long offset) {
        return offset >= tailOffset() ? tailPage() : pages.get(firstPageEndingAfter(offset));
    }

    /** Returns the offsets of a page that have not been released. */
    public OffsetSet keptIn(Page page) {
        OffsetSet kept = new OffsetSet();
        for (long from = nextKept(page.firstOffset()); from < page.endOffset(); ) {
            long to = scattered == null ? page.endOffset() : Math.min(scattered.nextPresent(from), page.endOffset());
            kept.add(from, to);
            from = nextKept(to);
        }
        return kept;
    }

    /** Returns the body size of the kept entries of a page that cannot be read, as if all were of the same size. */
    public long estimateBodyBytes(Page page) {
        return bodyBytes / Math.max(1, size()) * keptIn(page).size();
    }

    /** Returns the first page with an ordered entry of the given time or later, or null if there is none. */
    public @Nullable Page pageReaching(long timeMillis) {
        int low = firstPageEndingAfter(unorderedBelow);
        for (int high = pages.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (pages.get(middle).lastTimeMillis() < timeMillis) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        if (low < pages.size()) {
            return pages.get(low);
        }
        return tailCount > 0 && tailPage().lastTimeMillis() >= timeMillis ? tailPage() : null;
    }

    int tailCount() {
        return tailCount;
    }

    long residentEntries() {
        long count = tailCount;
        for (Page page : pages) {
            count += page instanceof Page.Resident ? page.count() : 0;
        }
        return count;
    }

    /** A short tail after a page is joined with that. */
    boolean shrinksBySealing() {
        return tailCount >= (pages.isEmpty() ? MIN_ENTRIES_TO_SEAL : 1);
    }

    /** Whether it has no page and no gap. */
    boolean isPlain() {
        return pages.isEmpty() && scattered == null;
    }

    void sealTail() {
        if (tailCount > 0) {
            addPage(tailPage());
            clearTail();
        }
    }

    void freezeInto(FrozenSequences images) {
        if (isPlain()) {
            images.addPlain(id, endOffset, bodyBytes, releasedCount, tail, tailCount);
        } else {
            images.add(new SequenceImage(
                    id, endOffset, bodyBytes, copyOfReleased(), List.copyOf(pages), tailCount > 0 ? tailPage() : null));
        }
    }

    /** Takes a page that a checkpoint wrote, or the pieces of one, in place of the pages that it covers. */
    void install(List<Page.Stored> pieces) {
        int at = firstPageEndingAfter(pieces.get(0).firstOffset());
        int end = at;
        while (end < pages.size()
                && pages.get(end).firstOffset() < pieces.get(pieces.size() - 1).endOffset()) {
            forget(pages.get(end++));
        }
        if (end == at + 1 && pieces.size() == 1) {
            pages.set(at, pieces.get(0));
        } else if (end > at) {
            pages.subList(at, end).clear();
            pages.addAll(
                    at,
                    pieces.stream()
                            .filter(piece -> nextKept(piece.firstOffset()) < piece.endOffset())
                            .toList());
        }
    }

    private void addPage(Page page) {
        if (pages.isEmpty()) {
            pages = new ArrayList<>(1);
        }
        pages.add(page);
    }

    private void addReleased(OffsetSet offsets) {
        if (scattered == null && offsets.containsAll(releasedCount, releasedCount + offsets.size())) {
            releasedCount += offsets.size();
            return;
        }
        OffsetSet all = scattered != null ? scattered : OffsetSet.of(0, releasedCount);
        all.addAll(offsets);
        releasedCount = all.size();
        scattered = all.containsAll(0, releasedCount) ? null : all;
    }

    private void skipTo(long offset) {
        if (offset > endOffset) {
            sealTail();
            index.skipped(id, endOffset, offset);
            addReleased(OffsetSet.of(endOffset, offset));
            endOffset = offset;
        }
    }

    /** Goes through one run of pages that hold some of the offsets, and returns the first offset after it. */
    private long dropReleasedPages(OffsetSet offsets, long from) {
        int kept = firstPageEndingAfter(from);
        int at = kept;
        long next = Long.MAX_VALUE;
        for (; at < pages.size(); at++) {
            Page page = pages.get(at);
            long offset = offsets.nextPresent(page.firstOffset());
            if (offset >= page.endOffset()) {
                next = offset;
                break;
            }
            if (nextKept(page.firstOffset()) >= page.endOffset()) {
                forget(page);
            } else {
                pages.set(kept++, page);
            }
        }
        if (kept < at) {
            pages.subList(kept, at).clear();
            if (pages.isEmpty()) {
                pages = List.of();
            }
        }
        return next;
    }

    private void forget(Page page) {
        if (page instanceof Page.Resident) {
            index.addResidentEntries(-page.count());
        }
    }

    private int firstPageEndingAfter(long offset) {
        int low = 0;
        for (int high = pages.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (pages.get(middle).endOffset() <= offset) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private long tailOffset() {
        return endOffset - tailCount;
    }

    private Page.Resident tailPage() {
        return new Page.Resident(tailOffset(), tailCount, tail);
    }

    private void clearTail() {
        tail = NO_WORDS;
        tailCount = 0;
    }
}
