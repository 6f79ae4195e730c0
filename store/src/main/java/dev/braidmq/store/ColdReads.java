package dev.braidmq.store;

import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.index.IndexReader;
import dev.braidmq.store.index.Page;
import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.log.LogFiles;
import dev.braidmq.store.log.LogReader;
import dev.braidmq.store.log.LogTail;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Brings blobs and index pages from the disk into two bounded caches. Owned by the engine thread.
 *
 * <p>Readers discard what they have passed. A full cache of dead blobs would be copied at every garbage collection.
 */
final class ColdReads {
    /** Few enough that what they load cannot push one another's results out of the caches. */
    private static final int MAX_LOADS = 4;

    /** About what a cached blob or page takes besides its bytes. */
    static final int OVERHEAD_BYTES = 160;

    /** What could not be read: a {@link BlobRef} or a {@link Page}. */
    record Failure(Object item, IOException cause) {}

    final KnownDamage damage;

    private final Folder folder;
    private final LogFiles files;
    private final LogTail tail;
    private final StoreThreads threads;
    private final Problems problems;
    private final int maxWindowBytes;
    private final Windows windows;
    private final BoundedCache<Page, Page.Resident> pages;

    /** At most two for each reader. Each runs on the read thread and returns what to do on the engine thread. */
    private final ArrayDeque<Supplier<Runnable>> waiting = new ArrayDeque<>();

    private int running;
    private boolean probing;
    private long lastWindowId;
    private long blockingBytes;

    ColdReads(
            Folder folder,
            LogFiles files,
            LogTail tail,
            StoreOptions options,
            StoreThreads threads,
            Problems problems,
            KnownDamage damage) {
        this.damage = damage;
        this.folder = folder;
        this.files = files;
        this.tail = tail;
        this.threads = threads;
        this.problems = problems;
        this.maxWindowBytes = options.cacheBytes() / (4 * MAX_LOADS);
        this.windows = new Windows(options.cacheBytes());
        this.pages = new BoundedCache<>(options.cacheBytes(), page -> OVERHEAD_BYTES + page.sizeBytes(), page -> {});
    }

    /** Returns how much one load should ask for at most. */
    int maxWindowBytes() {
        return maxWindowBytes;
    }

    boolean isHot(BlobRef ref) {
        return tail.holds(ref.address());
    }

    @Nullable
    Blob peek(BlobRef ref) {
        return isHot(ref) ? tail.blob(ref.address()) : windows.blobAt(ref.address());
    }

    Page.@Nullable Resident peek(Page page) {
        return page instanceof Page.Resident resident ? resident : pages.get(page);
    }

    /** Loads blobs that have left the tail, in order, up to the first that fails. Returns the window's id. */
    long load(List<BlobRef> refs, Consumer<@Nullable Failure> then) {
        long id = ++lastWindowId;
        submit(() -> {
            List<Blob> loaded = new ArrayList<>(refs.size());
            Failure failure = readInto(loaded, refs);
            Windows.Window window = new Windows.Window(refs, loaded);
            return () -> {
                windows.add(id, window);
                then.accept(failure);
            };
        });
        return id;
    }

    /** Reads a window on the engine thread, and returns one blob of it. Damage to the others does not matter yet. */
    Blob loadNow(BlobRef wanted, List<BlobRef> refs) throws IOException {
        List<Blob> loaded = new ArrayList<>(refs.size());
        Failure failure = readInto(loaded, refs);
        Windows.Window window = new Windows.Window(refs, loaded);
        blockingBytes += window.sizeBytes;
        windows.add(++lastWindowId, window);
        throwIfFailed(new Damaged.InBlob(wanted), wanted, failure);
        int at = refs.indexOf(wanted);
        return at < loaded.size() ? loaded.get(at) : loadNow(wanted, List.of(wanted));
    }

    /** Reads a page on the engine thread, unless it is in memory. */
    Page.Resident loadNow(long sequenceId, Page page) throws IOException {
        Page.Resident resident = peek(page);
        if (resident != null) {
            return resident;
        }
        try (IndexReader reader = new IndexReader(folder)) {
            Page.Resident loaded = reader.read(page);
            pages.put(page, loaded);
            return loaded;
        } catch (IOException e) {
            throw report(new Damaged.InPage(sequenceId, (Page.Stored) page), e);
        }
    }

    long lastWindowId() {
        return lastWindowId;
    }

    long blockingBytes() {
        return blockingBytes;
    }

    void discard(long windowId) {
        windows.remove(windowId);
    }

    void discard(Page page) {
        pages.remove(page);
    }

    void load(Page page, Consumer<@Nullable Failure> then) {
        submit(() -> {
            try (IndexReader reader = new IndexReader(folder)) {
                Page.Resident loaded = reader.read(page);
                return () -> {
                    pages.put(page, loaded);
                    then.accept(null);
                };
            } catch (IOException e) {
                return () -> then.accept(new Failure(page, e));
            }
        });
    }

    /** Reads again, one at a time, what has given I/O errors. Whoever needs it finds it damaged if they have not passed. */
    void tick() {
        List<Damaged> suspects = damage.badSectors.tick();
        if (!probing && !suspects.isEmpty()) {
            probe(suspects.iterator());
        }
    }

    private void probe(Iterator<Damaged> suspects) {
        probing = suspects.hasNext();
        if (probing) {
            readAgain(suspects.next(), judged -> probe(suspects));
        }
    }

    void readAgain(Damaged what, Consumer<@Nullable IOException> then) {
        Consumer<@Nullable Failure> done = failure -> {
            IOException judged = failure == null ? null : damage.badSectors.failed(what, failure.cause);
            if (judged == null) {
                damage.badSectors.wasRead(what);
            } else if (judged instanceof DamageException cause) {
                damage.confirm(what, cause);
            }
            then.accept(judged);
        };
        if (what instanceof Damaged.InPage in) {
            load(in.page(), done);
        } else {
            load(List.of(((Damaged.InBlob) what).blob()), done);
        }
    }

    /** Throws if a blob that is not in memory is known to be damaged, or if the reader's last load failed at it. */
    void requireReadable(BlobRef wanted, @Nullable Failure last) throws IOException {
        Damaged what = new Damaged.InBlob(wanted);
        damage.requireNot(what);
        throwIfFailed(what, wanted, last);
    }

    /** Does the same for a page. */
    void requireReadable(long sequenceId, Page.Stored wanted, @Nullable Failure last) throws IOException {
        Damaged what = new Damaged.InPage(sequenceId, wanted);
        damage.requireNot(what);
        throwIfFailed(what, wanted, last);
    }

    /**
     * Throws a load's failure if it was for an item that is still wanted. Any other was for something that was
     * released, and perhaps reclaimed, while the load waited.
     */
    private void throwIfFailed(Damaged what, Object wanted, @Nullable Failure failure) throws IOException {
        if (failure != null && failure.item.equals(wanted)) {
            throw report(what, failure.cause);
        }
    }

    /** Returns what the reader is to be told. */
    private IOException report(Damaged what, IOException failure) {
        IOException judged = damage.badSectors.failed(what, failure);
        if (judged instanceof DamageException cause) {
            damage.add(what, cause, true);
        } else {
            problems.report(failure);
        }
        return judged;
    }

    private @Nullable Failure readInto(List<Blob> loaded, List<BlobRef> refs) {
        try (LogReader reader = files.openReader()) {
            while (loaded.size() < refs.size()) {
                loaded.add(reader.read(refs, loaded.size()));
            }
            return null;
        } catch (IOException e) {
            return new Failure(refs.get(Math.min(loaded.size(), refs.size() - 1)), e);
        }
    }

    /** Runs a load on the read thread, and what it returns on the engine thread. */
    void submit(Supplier<Runnable> load) {
        waiting.add(load);
        startLoads();
    }

    private void startLoads() {
        for (; running < MAX_LOADS && !waiting.isEmpty(); running++) {
            Supplier<Runnable> load = waiting.remove();
            threads.reads().execute(() -> {
                Runnable then = load.get();
                threads.engine().execute(() -> {
                    running--;
                    then.run();
                    startLoads();
                });
            });
        }
    }
}
