package dev.braidmq.store;

import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Page;
import dev.braidmq.store.index.Sequence;
import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the kept entries of a sequence, and their blobs, on the engine thread without blocking: what is not in memory
 * comes back as null, and the reader's callback says when to ask again.
 *
 * <p>It reads ahead by a window that doubles while all of it gets used and halves when some is evicted first, so a
 * fast consumer gets long reads and ten thousand slow ones do not thrash.
 */
public final class SequenceReader {

    private static final int MIN_WINDOW_BYTES = 2 << 10;

    /** An entry's blob, with the one that it links to if it links to just one. Valid until the current task ends. */
    public record Item(Blob blob, @Nullable Blob linked) {}

    private final Sequence sequence;
    private final ColdReads coldReads;
    private final BlobReader blobs;
    private final Runnable onLoaded;
    private @Nullable Page lastPage;
    private @Nullable Page pageBeforeLast;
    private boolean loadingPage;
    private ColdReads.@Nullable Failure pageFailure;

    /** Remembered so that the entry outlasts its page in the cache while its blob loads. */
    private @Nullable Entry lastEntry;

    private long lastOffset = -1;
    /** How far the unordered entries have been searched for a time. */
    private long searchedTo;

    private long searchedMillis;

    private int windowBytes = MIN_WINDOW_BYTES;
    private long windowFrom;
    private long windowTo;

    SequenceReader(Sequence sequence, ColdReads coldReads, Runnable onLoaded) {
        this.sequence = sequence;
        this.coldReads = coldReads;
        this.blobs = new BlobReader(coldReads, onLoaded);
        this.onLoaded = onLoaded;
    }

    /** Starts with the largest window, for a caller that will read everything without a pause. Returns this. */
    public SequenceReader eager() {
        windowBytes = coldReads.maxWindowBytes();
        return this;
    }

    /** Returns the entry at a kept offset. */
    public @Nullable Entry entry(long offset) throws IOException {
        if (offset == lastOffset) {
            return lastEntry;
        }
        Entry entry = sequence.tailEntry(offset);
        if (entry == null) {
            Page.Resident page = load(sequence.pageOf(offset));
            if (page == null) {
                return null;
            }
            entry = page.entry(offset);
        }
        lastOffset = offset;
        lastEntry = entry;
        return entry;
    }

    /** Returns the entry at a kept offset, waiting for the disk if need be. No client may be waiting meanwhile. */
    public Entry entryNow(long offset) throws IOException {
        return coldReads.loadNow(sequence.id(), sequence.pageOf(offset)).entry(offset);
    }

    /** Returns what the entry at a kept offset points to. */
    public @Nullable Item item(long offset, Entry entry) throws IOException {
        Blob blob = coldReads.peek(entry.blob());
        if (blob == null) {
            return miss(offset, entry, entry.blob());
        }
        BlobRef link = soleLink(entry, blob);
        Blob linked = link == null ? null : coldReads.peek(link);
        if (link != null && linked == null) {
            return miss(offset, entry, link);
        }
        if (offset > windowFrom && offset < windowTo && !blobs.isLoading()) {
            readOn();
        }
        return new Item(blob, linked);
    }

    /** Returns the first kept offset appended at or after a time, or the end; -1 while that is being found out. */
    public long offsetAt(long timeMillis) throws IOException {
        searchedTo = timeMillis == searchedMillis ? searchedTo : 0;
        searchedMillis = timeMillis;
        for (; (searchedTo = sequence.nextKept(searchedTo)) < sequence.unorderedBelow(); searchedTo++) {
            Entry entry = entry(searchedTo);
            if (entry == null || entry.timeMillis() >= timeMillis) {
                return entry == null ? -1 : searchedTo;
            }
        }
        Page found = sequence.pageReaching(timeMillis);
        if (found == null) {
            return sequence.endOffset();
        }
        Page.Resident page = load(found);
        if (page == null) {
            return -1;
        }
        long offset = Math.max(page.firstOffset(), sequence.unorderedBelow());
        while (offset < page.endOffset() && page.entry(offset).timeMillis() < timeMillis) {
            offset++;
        }
        return sequence.nextKept(offset);
    }

    private static @Nullable BlobRef soleLink(Entry entry, Blob blob) {
        List<BlobRef> links = entry.hasLinks() ? blob.links() : List.of();
        return links.size() == 1 ? links.get(0) : null;
    }

    private @Nullable Item miss(long offset, Entry entry, BlobRef missing) throws IOException {
        try {
            request(offset, entry, missing);
            return null;
        } catch (DamageException e) {
            coldReads.damage.reached(new Damaged.InBlob(missing), sequence, offset, entry);
            throw e;
        }
    }

    private void request(long offset, Entry entry, BlobRef missing) throws IOException {
        blobs.request(missing, () -> {
            boolean evictedUnused = offset > windowFrom && offset < windowTo && missing.equals(entry.blob());
            resizeWindow(evictedUnused ? windowBytes / 2 : windowBytes * 2);
            List<BlobRef> window = new ArrayList<>();
            window.add(missing);
            // The envelope is loaded again with its body, or it might be the next thing to be evicted.
            if (!missing.equals(entry.blob()) && !coldReads.isHot(entry.blob())) {
                window.add(entry.blob());
            }
            windowFrom = offset;
            extend(window, offset + 1, windowBytes - missing.sizeBytes());
            return window;
        });
    }

    /** Loads the next window while this one is being consumed. */
    private void readOn() {
        resizeWindow(windowBytes * 2);
        List<BlobRef> window = new ArrayList<>();
        windowFrom = windowTo;
        extend(window, windowFrom, windowBytes);
        if (!window.isEmpty()) {
            blobs.load(window);
        }
    }

    private void resizeWindow(int sizeBytes) {
        windowBytes = Math.min(coldReads.maxWindowBytes(), Math.max(MIN_WINDOW_BYTES, sizeBytes));
    }

    /** Adds what the entries from an offset lack, as far as the room and the pages at hand go. */
    private void extend(List<BlobRef> window, long from, int roomBytes) {
        long offset = sequence.nextKept(from);
        Page.Resident page = null;
        for (int room = roomBytes; offset < sequence.endOffset(); offset = sequence.nextKept(offset + 1)) {
            if (page == null || offset >= page.endOffset()) {
                page = peekOrRequest(sequence.pageOf(offset));
                if (page == null) {
                    break;
                }
            }
            Entry entry = page.entry(offset);
            Blob blob = coldReads.peek(entry.blob());
            BlobRef needed = blob == null ? entry.blob() : soleLink(entry, blob);
            room -= ColdReads.OVERHEAD_BYTES + (needed == null ? entry.blob() : needed).sizeBytes();
            if (room < 0) {
                break;
            }
            if (needed != null && coldReads.peek(needed) == null) {
                window.add(needed);
            }
        }
        windowTo = offset;
    }

    private Page.@Nullable Resident load(Page page) throws IOException {
        Page.Resident resident = coldReads.peek(page);
        if (resident == null) {
            // A caller that passes over this page may have yet to hear that the load of a later one has failed.
            coldReads.damage.requireNot(new Damaged.InPage(sequence.id(), (Page.Stored) page));
        }
        ColdReads.Failure last = pageFailure;
        pageFailure = null;
        if (resident != null) {
            return resident;
        }
        coldReads.requireReadable(sequence.id(), (Page.Stored) page, last);
        return peekOrRequest(page);
    }

    private Page.@Nullable Resident peekOrRequest(Page page) {
        Page.Resident resident = coldReads.peek(page);
        if (resident == null && !loadingPage) {
            loadingPage = true;
            if (pageBeforeLast != null) {
                coldReads.discard(pageBeforeLast);
            }
            pageBeforeLast = lastPage;
            lastPage = page;
            coldReads.load(page, failure -> {
                loadingPage = false;
                pageFailure = failure;
                onLoaded.run();
            });
        }
        return resident;
    }
}
