package dev.braidmq.store;

import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads live blobs on the engine thread without blocking: what is not in memory comes back as null, and the reader's
 * callback says when to ask again. A blob is valid only until the current task on the engine thread ends.
 */
public final class BlobReader {
    private final ColdReads coldReads;
    private final Runnable onLoaded;
    /** Its last windows: one being consumed, one of the bodies that go with that, and one ahead. */
    private final Trail trail = new Trail(3);

    private boolean loading;
    private ColdReads.@Nullable Failure failure;

    BlobReader(ColdReads coldReads, Runnable onLoaded) {
        this.coldReads = coldReads;
        this.onLoaded = onLoaded;
    }

    /** Returns one of a list of blobs that the caller reads in order. */
    public @Nullable Blob read(List<BlobRef> refs, int index) throws IOException {
        Blob blob = coldReads.peek(refs.get(index));
        if (blob == null) {
            request(refs.get(index), () -> windowFrom(refs, index));
        }
        return blob;
    }

    boolean isLoading() {
        return loading;
    }

    /** Loads a window that starts with what a missing blob's message needs, unless that blob has just failed. */
    void request(BlobRef missing, Supplier<List<BlobRef>> window) throws IOException {
        if (!loading) {
            ColdReads.Failure last = failure;
            failure = null;
            coldReads.requireReadable(missing, last);
            load(window.get());
        }
    }

    void load(List<BlobRef> window) {
        loading = true;
        long windowId = coldReads.load(window, result -> {
            loading = false;
            failure = result;
            onLoaded.run();
        });
        trail.add(windowId, coldReads);
    }

    private List<BlobRef> windowFrom(List<BlobRef> refs, int index) {
        List<BlobRef> window = new ArrayList<>();
        long room = coldReads.maxWindowBytes();
        for (int i = index; i < refs.size() && !coldReads.isHot(refs.get(i)); i++) {
            room -= refs.get(i).sizeBytes();
            if (room < 0 && i > index) {
                break;
            }
            window.add(refs.get(i));
        }
        return window;
    }
}
