package dev.braidmq.store;

import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The blobs that have been read from the disk, in a bounded cache of whole loads. Owned by the engine thread.
 *
 * <p>They are found by blocks of addresses, so a backlog of small messages costs a map one entry for many.
 */
final class Windows {
    /** Small enough that few windows can have a blob in one block. */
    private static final int BLOCK_BITS = 12;

    /** What a window takes besides its blobs, which is most of it where many queues each read one small message. */
    private static final int WINDOW_BYTES = 256;

    /** The blobs of one load. Any thread may make it. */
    static final class Window {
        final int sizeBytes;

        private final long[] addresses;
        private final Blob[] blobs;
        private final List<Run> runs = new ArrayList<>();

        /** @param loaded the blobs of as many of the references as could be read */
        Window(List<BlobRef> refs, List<Blob> loaded) {
            addresses = new long[loaded.size()];
            blobs = loaded.toArray(new Blob[0]);
            int bytes = WINDOW_BYTES;
            int from = 0;
            for (int i = 0; i < blobs.length; i++) {
                addresses[i] = refs.get(i).address();
                bytes += ColdReads.OVERHEAD_BYTES + blobs[i].sizeBytes();
                if (i + 1 == blobs.length
                        || !goesOn(addresses[i], refs.get(i + 1).address())) {
                    runs.add(new Run(this, from, i + 1));
                    from = i + 1;
                }
            }
            sizeBytes = bytes;
        }

        private static boolean goesOn(long address, long next) {
            return next > address && blockOf(next) == blockOf(address);
        }
    }

    /** Blobs of a window that lie in one block, in ascending order. Those of a block are a list, newest first. */
    private static final class Run {
        final Window window;
        final int from;
        final int to;

        @Nullable
        Run newer;

        @Nullable
        Run older;

        Run(Window window, int from, int to) {
            this.window = window;
            this.from = from;
            this.to = to;
        }

        long block() {
            return blockOf(window.addresses[from]);
        }
    }

    private final Map<Long, Run> byBlock = new HashMap<>();
    private final BoundedCache<Long, Window> byId;

    Windows(long maxBytes) {
        this.byId = new BoundedCache<>(maxBytes, window -> window.sizeBytes, this::forget);
    }

    @Nullable
    Blob blobAt(long address) {
        for (Run run = byBlock.get(blockOf(address)); run != null; run = run.older) {
            int at = Arrays.binarySearch(run.window.addresses, run.from, run.to, address);
            if (at >= 0) {
                return run.window.blobs[at];
            }
        }
        return null;
    }

    void add(long id, Window window) {
        if (window.runs.isEmpty()) {
            // It would weigh nothing, and so never be evicted.
            return;
        }
        for (Run run : window.runs) {
            run.older = byBlock.put(run.block(), run);
            if (run.older != null) {
                run.older.newer = run;
            }
        }
        byId.put(id, window);
    }

    void remove(long id) {
        byId.remove(id);
    }

    private void forget(Window window) {
        for (Run run : window.runs) {
            if (run.older != null) {
                run.older.newer = run.newer;
            }
            if (run.newer != null) {
                run.newer.older = run.older;
            } else if (run.older != null) {
                byBlock.put(run.block(), run.older);
            } else {
                byBlock.remove(run.block());
            }
            // A dead run in the old generation would keep its neighbours' windows alive.
            run.older = null;
            run.newer = null;
        }
    }

    private static long blockOf(long address) {
        return address >>> BLOCK_BITS;
    }
}
