package dev.braidmq.store;

import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads blobs in no set order, for commands that are run again once what they lacked has come, and for those that cannot
 * pause. Owned by the engine thread. A blob is valid only until the current task ends.
 */
public final class Fetcher {
    private final ColdReads coldReads;

    /** Who waits for each load, by the first blob that it was asked for. */
    private final Map<BlobRef, List<Runnable>> loading = new HashMap<>();

    Fetcher(ColdReads coldReads) {
        this.coldReads = coldReads;
    }

    /** Returns a blob if it is in memory. */
    public @Nullable Blob peek(BlobRef ref) {
        return coldReads.peek(ref);
    }

    /**
     * Loads the first of some blobs, which is not in memory, and as many of the rest as fit in one window. It is only a
     * hint: a failure is left for {@link #readNow} to meet.
     */
    public void fetch(Iterator<BlobRef> refs, Runnable then) {
        fetch(refs, null, then);
    }

    /** Fetches for a reader that goes on in one direction, and will not want again what its trail has passed. */
    public void fetch(Iterator<BlobRef> refs, @Nullable Trail trail, Runnable then) {
        BlobRef first = refs.next();
        List<Runnable> waiting = loading.get(first);
        if (waiting != null) {
            waiting.add(then);
            return;
        }
        List<Runnable> all = new ArrayList<>(List.of(then));
        loading.put(first, all);
        long windowId = coldReads.load(window(first, refs), failure -> {
            loading.remove(first);
            all.forEach(Runnable::run);
        });
        if (trail != null) {
            trail.add(windowId, coldReads);
        }
    }

    /** Returns the first of some blobs, which is not in memory, and caches a window of the rest. It blocks. */
    public Blob readNow(Iterator<BlobRef> refs) throws IOException {
        return readNow(refs, null);
    }

    /** Does the same for a reader with a trail. */
    public Blob readNow(Iterator<BlobRef> refs, @Nullable Trail trail) throws IOException {
        BlobRef first = refs.next();
        Blob blob = coldReads.loadNow(first, window(first, refs));
        if (trail != null) {
            trail.add(coldReads.lastWindowId(), coldReads);
        }
        return blob;
    }

    /** Returns how many bytes {@link #readNow} has read in all. */
    public long blockingBytes() {
        return coldReads.blockingBytes();
    }

    /** In the order of the log, so that neighbours are read together. */
    private List<BlobRef> window(BlobRef first, Iterator<BlobRef> rest) {
        List<BlobRef> window = new ArrayList<>(List.of(first));
        for (long room = coldReads.maxWindowBytes() - (long) first.sizeBytes(); rest.hasNext(); ) {
            BlobRef next = rest.next();
            room -= ColdReads.OVERHEAD_BYTES + next.sizeBytes();
            if (room < 0) {
                break;
            }
            if (peek(next) == null) {
                window.add(next);
            }
        }
        window.sort(Comparator.comparingLong(BlobRef::address));
        return window;
    }
}
