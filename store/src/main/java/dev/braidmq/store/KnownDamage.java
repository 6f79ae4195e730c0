package dev.braidmq.store;

import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import dev.braidmq.store.log.BlobRef;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The blobs and pages that a running store has found damaged, up to a bound. A reader that wants one of them fails at once,
 * without the disk. Owned by the engine thread.
 *
 * <p>The store cannot tell who holds a blob. Its listener works that out, and says when one is to be forgotten.
 */
public final class KnownDamage {
    /** What a checkpoint or reclamation finds takes half of this at most, so there is room for what stops a client. */
    public static final int MAX_KEPT = 128;

    /** Hears of damage in the middle of a read, so it may only take note. */
    public interface Listener {
        /** Hears of new damage. It is live if a reader needed it just now, and not only an earlier checkpoint. */
        void found(Damaged what, boolean isLive);

        /** An entry has turned out to lead to a blob that was found before. */
        void reached(Damaged what, Sequence sequence, long offset, Entry entry);
    }

    /** Unlike the rest, any thread may use it. */
    final BadSectors badSectors = new BadSectors();

    private final Map<Damaged, DamageException> known = new HashMap<>();
    private @Nullable Listener listener;
    private boolean overflowed;

    KnownDamage() {}

    public void listen(Listener newListener) {
        listener = newListener;
    }

    public boolean isEmpty() {
        return known.isEmpty();
    }

    /** Whether damage has been left out for want of room, since any was last forgotten. */
    public boolean hasOverflowed() {
        return overflowed;
    }

    public @Nullable DamageException causeOf(Damaged what) {
        return known.get(what);
    }

    /** Lets it be read again, and so be found again. */
    public void forget(Damaged what) {
        overflowed &= known.remove(what) == null;
    }

    /** Throws if any of some blobs is known to be damaged. */
    public void requireNoneOf(List<BlobRef> blobs) throws DamageException {
        for (int i = 0; !known.isEmpty() && i < blobs.size(); i++) {
            requireNot(new Damaged.InBlob(blobs.get(i)));
        }
    }

    /** Returns the handler for work on another thread, which reports what it meets and goes on. */
    Damaged.Handler reporter(Executor engineThread) {
        return new Damaged.Handler() {
            @Override
            public void handle(Damaged what, DamageException cause) {
                engineThread.execute(() -> add(what, cause, false));
            }

            @Override
            public DamageException asDamage(Damaged what, IOException failure) throws IOException {
                return Damaged.Handler.super.asDamage(what, badSectors.failed(what, failure));
            }
        };
    }

    void requireNot(Damaged what) throws DamageException {
        DamageException cause = known.get(what);
        if (cause != null) {
            throw cause;
        }
    }

    void add(Damaged what, DamageException cause, boolean isLive) {
        if (known.replace(what, cause) != null) {
            return;
        }
        if (known.size() >= (isLive ? MAX_KEPT : MAX_KEPT / 2)) {
            overflowed = true;
            return;
        }
        known.put(what, cause);
        if (listener != null) {
            listener.found(what, isLive);
        }
    }

    /** Takes what a second read found, which may name another file, as the blob may have been packed since. */
    void confirm(Damaged what, DamageException cause) {
        known.replace(what, cause);
    }

    void reached(Damaged what, Sequence sequence, long offset, Entry entry) {
        if (listener != null && known.containsKey(what)) {
            listener.reached(what, sequence, offset, entry);
        }
    }
}
