package dev.braidmq.store.paged;

import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A {@link PagedMap} at a batch boundary, on its way into a checkpoint. One other thread may write it. */
public final class FrozenPages {
    /** Small files are merged once there are more than this many. */
    private static final int MAX_SMALL_FILES = 16;

    /**
     * How hard to work for space.
     *
     * @param copyBytes about how much to copy out of files that are partly dead
     * @param spaceIsLow whether a file is worth that once a tenth of it is dead, rather than half
     * @param evenIfUnchanged whether to copy though no entry has changed. Copying leaves dead branches in other files, so an
     *     idle map could otherwise go on for ever.
     */
    public record Effort(long copyBytes, boolean spaceIsLow, boolean evenIfUnchanged) {}

    final Subtree root;
    final long nextFile;
    final Map<StoredPage, StoredPage> moved = new HashMap<>();

    /** The pages that it could not move, by the key at which each begins. */
    final Map<byte[], IOException> unreadable = new TreeMap<>(Node::compare);

    IdentityHashMap<Node, TreeWriter.Written> written = new IdentityHashMap<>();
    PagedImage image;

    private final PagedImage before;
    private final long keepFromFile;
    private final LongSupplier fileNumbers;
    private @Nullable PageAppender out;
    private boolean hasMoreToRetire;

    FrozenPages(Subtree root, PagedImage before, long nextFile, long keepFromFile, LongSupplier fileNumbers) {
        this.root = root;
        this.before = before;
        this.nextFile = nextFile;
        this.keepFromFile = keepFromFile;
        this.fileNumbers = fileNumbers;
        this.image = new PagedImage(root, before.files, before.isExact);
    }

    /** Returns the map as it was frozen. Only once it has been written can a checkpoint's file have that. */
    public PagedImage image() {
        return image;
    }

    /** Whether the running map may need a file, whatever the checkpoints do. */
    public boolean isInUse(long file) {
        return file >= keepFromFile;
    }

    /** Whether it left files that are worth retiring to the next checkpoint, and has made progress. Moving only branches may make none. */
    boolean hasMoreToRetire() {
        return hasMoreToRetire;
    }

    /** Writes and syncs the pages that have changed, and those of the emptiest files. */
    public void write(Folder folder, int fileBytes, Effort effort, Consumer<IOException> onUnreadable)
            throws IOException {
        if (root.count == 0) {
            image = PagedImage.EMPTY;
            return;
        }
        try (PageReader reader = new PageReader(folder);
                PageAppender appender = new PageAppender(folder, fileNumbers, fileBytes)) {
            out = appender;
            PageCensus census = new PageCensus(folder, reader, onUnreadable);
            census.take(root, before, nextFile);
            NavigableSet<Long> retired = isUnchanged() && !effort.evenIfUnchanged
                    ? new TreeSet<>()
                    : filesToRetire(census.files(), fileBytes, effort);
            long retiredBytes = census.files().entrySet().stream()
                    .filter(file -> retired.contains(file.getKey()))
                    .mapToLong(file -> file.getValue().sizeBytes())
                    .sum();
            long garbageBytes = census.files().values().stream()
                    .filter(use -> use.liveBytes() > 0)
                    .mapToLong(use -> use.sizeBytes() - use.liveBytes())
                    .sum();
            TreeWriter writer = new TreeWriter(appender, reader, retired, moved::put, (key, failure) -> {
                unreadable.put(key, failure);
                if (!(failure instanceof DamageException)) {
                    onUnreadable.accept(failure);
                }
            });
            StoredPage top = writer.write(root);
            moved.keySet().forEach(census::free);
            appender.finish().forEach(census::addFile);
            written = writer.written;
            image = census.imageOf(top);
            hasMoreToRetire &= moved.keySet().stream().anyMatch(page -> page.level == 0)
                    || image.garbageBytes < garbageBytes - retiredBytes / 32;
        }
    }

    boolean isUnchanged() {
        return root.equals(before.root);
    }

    /** Deletes what {@link #write} wrote, as the checkpoint found no room. */
    public void abandon() throws IOException {
        if (out != null) {
            out.abandon();
        }
    }

    /** Writes every page to another folder, and returns what the map is there. */
    public PagedImage copy(Folder source, Folder target, int fileBytes) throws IOException {
        if (root.count == 0) {
            return PagedImage.EMPTY;
        }
        Consumer<IOException> stop = failure -> {
            throw new UncheckedIOException(failure);
        };
        try (PageReader reader = new PageReader(source);
                PageAppender copy = new PageAppender(target, fileNumbers, fileBytes)) {
            NavigableSet<Long> all = new TreeSet<>(before.files());
            StoredPage top = new TreeWriter(
                            copy, reader, all, (page, moved) -> {}, (key, failure) -> stop.accept(failure))
                    .write(root);
            PageCensus census = new PageCensus(target, reader, stop);
            copy.finish().forEach(census::addFile);
            return census.imageOf(top);
        } catch (UncheckedIOException e) {
            throw Objects.requireNonNull(e.getCause());
        }
    }

    /** Picks the emptiest files first. */
    private NavigableSet<Long> filesToRetire(Map<Long, PagedImage.FileUse> files, int fileBytes, Effort effort) {
        List<Map.Entry<Long, PagedImage.FileUse>> inUse = files.entrySet().stream()
                .filter(file -> file.getValue().liveBytes() > 0)
                .sorted(Comparator.comparingDouble(file -> liveShare(file.getValue())))
                .toList();
        long smallBytes = fileBytes / 16;
        boolean mergeSmall = inUse.stream()
                        .filter(file -> file.getValue().sizeBytes() < smallBytes)
                        .count()
                > MAX_SMALL_FILES;
        NavigableSet<Long> retired = new TreeSet<>();
        long budgetBytes = effort.copyBytes;
        for (Map.Entry<Long, PagedImage.FileUse> file : inUse) {
            PagedImage.FileUse use = file.getValue();
            boolean isSmall = use.sizeBytes() < smallBytes;
            boolean isSparse = liveShare(use) < (effort.spaceIsLow ? 0.9 : 0.5);
            if (budgetBytes <= 0) {
                hasMoreToRetire |= isSparse;
            } else if (isSparse || (mergeSmall && isSmall)) {
                retired.add(file.getKey());
                budgetBytes -= use.liveBytes();
            }
        }
        return retired;
    }

    private static double liveShare(PagedImage.FileUse use) {
        return (double) use.liveBytes() / Math.max(1, use.sizeBytes() - FileHeader.BYTES);
    }
}
