package dev.braidmq.engine.damage;

import dev.braidmq.engine.keyspace.DamagedValues;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.store.BlobReader;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One walk over every sequence and key, in slices, for whatever holds some damaged blobs. Nothing records who holds a blob,
 * since that would cost every message. It changes nothing, so a cluster's follower runs it too.
 *
 * <p>It can miss a message that moves meanwhile. That one is found again when it is next read.
 */
final class HolderSearch extends Task implements DamagedValues.Visitor {
    private static final Logger LOG = LoggerFactory.getLogger(HolderSearch.class);

    private final Map<BlobRef, Finding> wanted;
    private final long lowestAddress;
    private final Iterator<Sequence> sequences;
    private final DamagedValues.Walk keys;
    private final BlobReader blobs;
    private final Runnable onEnded;

    // The blobs that have to be read for their links, and what to do with each.
    private final List<BlobRef> linking = new ArrayList<>();
    private final List<Consumer<Blob>> inspections = new ArrayList<>();
    private int inspectedCount;

    private @Nullable Sequence sequence;
    private @Nullable SequenceReader reader;
    private long offset;
    private long endOffset;
    private boolean isRunning;
    private boolean hasEnded;
    private boolean hasGaps;

    @SuppressWarnings("this-escape") // The callbacks run later.
    HolderSearch(DamageServices services, Map<BlobRef, Finding> wanted, Runnable onEnded) {
        super(services.scheduler());
        this.wanted = wanted;
        this.lowestAddress =
                wanted.keySet().stream().mapToLong(BlobRef::address).min().orElseThrow();
        this.sequences = services.destinations().index().all().iterator();
        this.keys = services.values().walk(this);
        this.blobs = services.store().blobReader(this::wake);
        this.onEnded = onEnded;
    }

    /** Whether the reads that are being made are its own. They may be of what has been released meanwhile. */
    boolean isRunning() {
        return isRunning;
    }

    boolean hasEnded() {
        return hasEnded;
    }

    /** Whether an I/O error has hidden anything from it. */
    boolean hasGaps() {
        return hasGaps;
    }

    @Override
    public boolean isWanted(BlobRef blob) {
        return wanted.containsKey(blob);
    }

    @Override
    public void found(DamagedValues.Place place) {
        add(place.damaged(), new Holder.OfKey(place));
    }

    /** A blob links only to earlier ones. */
    @Override
    public void inspect(BlobRef blob, Consumer<Blob> inspection) {
        if (blob.address() > lowestAddress) {
            linking.add(blob);
            inspections.add(inspection);
        }
    }

    @Override
    protected void run() {
        isRunning = true;
        if (!hasEnded && inspectSome() && walkOn()) {
            postpone();
        }
        isRunning = false;
    }

    /** Returns whether all have been inspected. If not, it will be woken. */
    private boolean inspectSome() {
        for (Slice slice = Slice.counted(); inspectedCount < linking.size(); inspectedCount++) {
            if (slice.isOverAfter(Slice.DECISION)) {
                postpone();
                return false;
            }
            try {
                Blob blob = blobs.read(linking, inspectedCount);
                if (blob == null) {
                    return false;
                }
                inspections.get(inspectedCount).accept(blob);
            } catch (IOException e) {
                passOver(e);
            }
        }
        linking.clear();
        inspections.clear();
        inspectedCount = 0;
        return true;
    }

    /** Takes a slice, and returns whether it can take another without waiting. */
    private boolean walkOn() {
        for (Slice slice = Slice.counted(); !slice.isOver(); slice.spend(Slice.LOOK)) {
            if (sequence != null && (offset = sequence.nextKept(offset)) < endOffset) {
                if (!visitEntry(sequence)) {
                    return false;
                }
            } else if (sequences.hasNext()) {
                sequence = sequences.next();
                reader = null;
                offset = 0;
                endOffset = sequence.endOffset();
            } else if (keys.visit(Slice.MAX_DECISIONS) || !linking.isEmpty()) {
                return true;
            } else {
                hasEnded = true;
                onEnded.run();
                return false;
            }
        }
        return true;
    }

    /** Returns false if it must wait for the disk. */
    private boolean visitEntry(Sequence of) {
        if (!of.isListed()) {
            endOffset = 0;
            return true;
        }
        if (reader == null) {
            reader = newReader(of);
        }
        try {
            Entry entry = reader.entry(offset);
            if (entry == null) {
                return false;
            }
            Holder holder = new Holder.OfEntry(of, offset++, entry);
            add(entry.blob(), holder);
            if (entry.hasLinks()) {
                inspect(entry.blob(), blob -> blob.links().forEach(link -> add(link, holder)));
            }
        } catch (IOException e) {
            passOver(e);
            offset = of.pageOf(offset).endOffset();
        }
        return true;
    }

    private void add(BlobRef blob, Holder holder) {
        Finding finding = wanted.get(blob);
        if (finding != null) {
            finding.add(holder);
        }
    }

    /** The store has reported it, and damage is a finding of its own. */
    private void passOver(IOException cause) {
        LOG.debug("The search for who holds damage passes over what cannot be read", cause);
        hasGaps |= !(cause instanceof DamageException);
    }
}
