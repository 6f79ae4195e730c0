package dev.braidmq.store;

import dev.braidmq.store.disk.DiskFullException;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.format.Recordable;
import dev.braidmq.store.index.IndexWriter;
import dev.braidmq.store.index.Page;
import dev.braidmq.store.paged.FrozenPages;
import dev.braidmq.store.space.CheckpointRoom;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes checkpoints and keeps the last two, with the index and page files that they need. Owned by the maintenance thread. */
final class Checkpoints {
    /** Small index files are merged once there are more than this many. */
    private static final int MAX_SMALL_FILES = 16;

    /** What is remembered of a checkpoint on disk. */
    record Kept(String fileName, long address, Set<Long> indexFiles, Set<Long> pageFiles) {
        static Kept of(Checkpoint checkpoint) {
            return new Kept(
                    checkpoint.fileName(),
                    checkpoint.position().address(),
                    checkpoint.indexFileUse().keySet(),
                    checkpoint.paged().files());
        }
    }

    /**
     * The result of a checkpoint.
     *
     * @param older the checkpoint before it, which is now the oldest that recovery may need
     * @param retiredFiles whether pages left their files, which only a later checkpoint can delete, or may yet at another try
     */
    record Written(
            List<IndexWriter.Written> pages, @Nullable Kept older, long sizeBytes, boolean retiredFiles) {}

    private final Folder folder;
    private final StoreOptions options;
    private final Damaged.Handler onDamage;
    private final Problems problems;

    private @Nullable Kept newest;
    private @Nullable Kept held;
    private boolean metPassingError;

    Checkpoints(
            Folder folder, StoreOptions options, Damaged.Handler onDamage, Problems problems, @Nullable Kept newest) {
        this.folder = folder;
        this.options = options;
        this.onDamage = onDamage;
        this.problems = problems;
        this.newest = newest;
    }

    /** Returns the newest checkpoint, and keeps it with its files until it is released. */
    @Nullable
    Kept holdNewest() {
        held = newest;
        return held;
    }

    void release() {
        held = null;
    }

    /** Writes a checkpoint at a durable position, then deletes what is needed neither by it, the one before, nor a mark. */
    Written write(
            Checkpoint frozen,
            List<? extends Recordable> records,
            FrozenPages pages,
            FrozenPages.Effort effort,
            @Nullable Kept beingMarked)
            throws IOException {
        Set<Long> retired = filesToRetire(frozen);
        metPassingError = false;
        IndexWriter.Result index = new IndexWriter(folder, frozen.number(), retired::contains, this::report)
                .write(folder, frozen.sequences());
        Checkpoint checkpoint;
        try {
            pages.write(folder, options.segmentBytes(), effort, problems::report);
            checkpoint = frozen.withSequences(index.images())
                    .withPaged(pages.image())
                    .holding(records);
            checkpoint.write(folder, records);
        } catch (DiskFullException full) {
            // Each retry writes its own files, so any that stayed would take the space that the next needs.
            folder.disk().delete(FileKind.INDEX.fileName(frozen.number()));
            pages.abandon();
            throw full;
        }

        Kept older = newest;
        Kept written = Kept.of(checkpoint);
        newest = written;
        // A damaged page stays in its file. It is tried again by later checkpoints, but is no reason for one.
        boolean retiredFiles = metPassingError || !written.indexFiles.containsAll(retired);
        List<Kept> needed = Stream.of(written, older, held, beingMarked)
                .filter(Objects::nonNull)
                .toList();
        List<String> names = folder.disk().list();
        for (String name : FileKind.CHECKPOINT.among(names)) {
            if (Stream.of(written, older, held).noneMatch(kept -> kept != null && kept.fileName.equals(name))) {
                folder.disk().delete(name);
            }
        }
        for (String name : FileKind.INDEX.among(names)) {
            if (needed.stream().noneMatch(kept -> kept.indexFiles.contains(FileKind.number(name)))) {
                folder.disk().delete(name);
            }
        }
        retiredFiles |= deletePageFiles(names, needed, pages, written);
        return new Written(index.written(), older, folder.disk().sizeBytes(written.fileName), retiredFiles);
    }

    /**
     * Deletes the older checkpoint if it is larger than a spare, and returns whether it did. On a disk that something
     * else has filled, only that makes room for a large state's next one, without which nothing is ever reclaimed.
     */
    boolean sacrificeOlder() throws IOException {
        boolean deleted = false;
        for (String name : FileKind.CHECKPOINT.among(folder.disk().list())) {
            if (Stream.of(newest, held).noneMatch(kept -> kept != null && kept.fileName.equals(name))
                    && folder.disk().sizeBytes(name) > options.segmentBytes()) {
                folder.disk().delete(name);
                deleted = true;
            }
        }
        return deleted;
    }

    /** Measures the checkpoints that a folder has, and what the next will add. */
    static CheckpointRoom roomIn(Recovery recovered) throws IOException {
        Folder folder = recovered.folder();
        long newestBytes = 0;
        long olderBytes = 0;
        for (String name : FileKind.CHECKPOINT.among(folder.disk().list())) {
            olderBytes = newestBytes;
            newestBytes = folder.disk().sizeBytes(name);
        }
        CheckpointRoom room = new CheckpointRoom(recovered.index(), newestBytes, olderBytes);
        room.recorded(recovered.replayedBytes());
        return room;
    }

    /** Returns whether it had to keep any that the newest checkpoint does not need. */
    private boolean deletePageFiles(List<String> names, List<Kept> needed, FrozenPages pages, Kept written)
            throws IOException {
        List<String> dead = new ArrayList<>();
        boolean anyWaits = false;
        for (String name : FileKind.PAGES.among(names)) {
            long file = FileKind.number(name);
            if (pages.isInUse(file) || needed.stream().anyMatch(kept -> kept.pageFiles.contains(file))) {
                anyWaits |= !written.pageFiles.contains(file);
            } else {
                dead.add(name);
            }
        }
        if (!dead.isEmpty()) {
            // No power cut may bring back a deleted checkpoint without its pages.
            folder.disk().syncFolder();
        }
        for (String name : dead) {
            folder.disk().delete(name);
        }
        return anyWaits;
    }

    private void report(long sequenceId, Page.Stored page, IOException failure) {
        Damaged what = new Damaged.InPage(sequenceId, page);
        try {
            onDamage.handle(what, onDamage.asDamage(what, failure));
        } catch (IOException passing) {
            metPassingError = true;
            problems.report(passing);
        }
    }

    /** Picks index files that are mostly dead, or small and many, up to a bound on the bytes to copy. */
    private Set<Long> filesToRetire(Checkpoint frozen) throws IOException {
        Map<Long, Long> use = frozen.indexFileUse();

        Map<Long, Long> waste = frozen.indexFileWaste();
        long smallBytes = options.segmentBytes() / 16;
        boolean mergeSmall =
                use.values().stream().filter(bytes -> bytes < smallBytes).count() > MAX_SMALL_FILES;
        Set<String> present = new HashSet<>(folder.disk().list());
        Set<Long> retired = new HashSet<>();
        long budgetBytes = options.segmentBytes() / 2;
        for (Map.Entry<Long, Long> file : use.entrySet()) {
            String name = FileKind.INDEX.fileName(file.getKey());
            long liveBytes = file.getValue();
            if (budgetBytes > 0
                    && present.contains(name)
                    && ((mergeSmall && liveBytes < smallBytes)
                            || 2 * (liveBytes - waste.getOrDefault(file.getKey(), 0L))
                                    < folder.disk().sizeBytes(name) - FileHeader.BYTES)) {
                retired.add(file.getKey());
                budgetBytes -= liveBytes;
            }
        }
        return retired;
    }
}
