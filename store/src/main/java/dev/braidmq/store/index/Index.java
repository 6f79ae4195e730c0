package dev.braidmq.store.index;

import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.paged.PagedMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Everything that keeps blobs alive: all sequences, the paged map, and the pins on blobs that are in neither. Owned by the engine thread. */
public final class Index {

    /** Hears that offsets were never appended, because the records that appended them are lost. */
    public interface GapListener {
        void skipped(long sequenceId, long from, long to);
    }

    private final KeyedSet<Long, Sequence> sequences = new KeyedSet<>(Sequence::id);
    private final Map<BlobRef, Integer> pins = new LinkedHashMap<>();
    private final PagedMap paged = new PagedMap();
    private final GapListener onGap;
    private long residentEntries;
    private long deferredEntries;

    /** Makes an index that takes a gap for a fault in the record that reveals it. */
    public Index() {
        this((id, from, to) -> {
            throw new IllegalArgumentException("sequence " + id + " ends at offset " + from + ", short of " + to);
        });
    }

    public Index(GapListener onGap) {
        this.onGap = onGap;
    }

    public PagedMap paged() {
        return paged;
    }

    public @Nullable Sequence find(long id) {
        return sequences.get(id);
    }

    public List<Sequence> all() {
        return List.copyOf(sequences);
    }

    /** Returns the sequence with an id, which starts empty if there was none. */
    public Sequence open(long id) {
        Sequence sequence = sequences.get(id);
        if (sequence == null) {
            sequence = new Sequence(this, SequenceImage.empty(id));
            sequences.add(sequence);
        }
        return sequence;
    }

    public void delete(Sequence sequence) {
        if (sequence.equals(sequences.get(sequence.id()))) {
            sequences.removeKey(sequence.id());
            residentEntries -= sequence.residentEntries();
        }
    }

    /** Keeps a blob, but not those that it links to, until as many unpins. */
    public void pin(BlobRef blob) {
        pins.merge(blob, 1, Integer::sum);
    }

    public void unpin(BlobRef blob) {
        pins.computeIfPresent(blob, (pinned, count) -> count > 1 ? count - 1 : null);
    }

    public void unpinAll() {
        pins.clear();
    }

    public long pinnedBytes() {
        return pins.keySet().stream().mapToLong(BlobRef::sizeBytes).sum();
    }

    /** Lists a blob once for each pin, since a follower that starts from a checkpoint goes on counting. */
    public List<BlobRef> pinned() {
        List<BlobRef> all = new ArrayList<>();
        pins.forEach((blob, count) -> all.addAll(Collections.nCopies(count, blob)));
        return all;
    }

    /** Returns the number of entries that are held in memory because no index file has them. */
    public long residentEntries() {
        return residentEntries;
    }

    /** Returns how many entries the last {@link #freeze} left in tails only because it had sealed enough. */
    public long deferredEntries() {
        return deferredEntries;
    }

    /** Whether there are more sequences than one checkpoint seals. Their entries then take twice the memory, and leave it slowly. */
    public boolean isCrowded(long maxTailEntries) {
        return sequences.size() > TailSealing.quotaFor(maxTailEntries);
    }

    /** Takes an image of every sequence, first turning tails into pages if it is crowded or they hold more than a limit. */
    public List<SequenceImage> freeze(long maxTailEntries) {
        long keptEntries = isCrowded(maxTailEntries) ? 0 : maxTailEntries;
        deferredEntries = residentEntries > keptEntries
                ? TailSealing.seal(sequences, keptEntries, TailSealing.quotaFor(maxTailEntries))
                : 0;
        int plainCount = 0;
        for (Sequence sequence : sequences) {
            plainCount += sequence.isPlain() ? 1 : 0;
        }
        FrozenSequences images = new FrozenSequences(plainCount);
        for (Sequence sequence : sequences) {
            sequence.freezeInto(images);
        }
        return images;
    }

    public void restore(SequenceImage image) {
        sequences.removeKey(image.id());
        sequences.add(new Sequence(this, image));
    }

    /** Lets sequences use the pages that a checkpoint wrote, and drop their copies in memory. */
    public void install(List<IndexWriter.Written> pages) {
        for (IndexWriter.Written written : pages) {
            Sequence sequence = sequences.get(written.sequenceId());
            if (sequence != null) {
                sequence.install(written.pieces());
            }
        }
    }

    void addResidentEntries(long count) {
        residentEntries += count;
    }

    void skipped(long sequenceId, long from, long to) {
        onGap.skipped(sequenceId, from, to);
    }
}
