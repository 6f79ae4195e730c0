package dev.braidmq.store.paged;

import dev.braidmq.store.disk.DiskFullException;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The store's side of a {@link PagedMap}: it ties the map to a folder, and to the checkpoints. Owned by the engine thread.
 *
 * <p>A checkpoint is wanted once changed pages take a quarter of the map's memory, and writers wait from a half. Where
 * that cannot help, as in recovery or within one command, pages are <b>spilled</b> once they take it all: the engine
 * thread writes them to files of their own, which the next checkpoint takes over and a crash makes garbage.
 */
public final class Paging {
    private static final long MAX_CHECKPOINT_BYTES = 256 << 20;
    private static final int FILES_OF_ROOM = 4;

    /** Retiring one file leaves dead branches in others, so a few files can make each other worth retiring for ever. */
    private static final int MAX_FRUITLESS_ROUNDS = 8;

    private final Tree tree;
    private final AtomicLong nextFile = new AtomicLong(1);
    private PagedImage newest = PagedImage.EMPTY;
    private @Nullable Folder folder;
    private @Nullable Prefetcher prefetcher;

    /** The size of a spill's files, or 0 if the folder is only to be read. */
    private int fileBytes;

    private Consumer<IOException> onFailedWrite = failure -> {
        throw new UncheckedIOException(failure);
    };

    private boolean isFrozen;
    private long firstOwnFile = nextFile.get();

    // Since the last checkpoint was installed, the map has used only its files and those from this one on.
    private long installedNextFile;
    private long installedGeneration;

    /** What the last spill had to leave in memory. */
    private long unspilledBytes;

    private boolean spillLackedRoom;

    // Of the checkpoints in a row that have only retired files.
    private boolean hasMoreToRetire;
    private long leastGarbageBytes;
    private int fruitlessRounds;

    Paging(Tree tree) {
        this.tree = tree;
    }

    /** Ties the map to a folder that has some files. With a size of 0 for new files, it never writes there. */
    public void open(Folder opened, List<String> names, int newFileBytes) {
        folder = opened;
        fileBytes = newFileBytes;
        tree.cache.readFrom(opened);
        for (String name : FileKind.PAGES.among(names)) {
            nextFile.set(FileKind.number(name) + 1);
        }
        firstOwnFile = nextFile.get();
        installedNextFile = firstOwnFile;
    }

    public void restore(PagedImage image) {
        newest = image;
        tree.root = image.root;
        image.files().forEach(file -> nextFile.accumulateAndGet(file + 1, Math::max));
        firstOwnFile = nextFile.get();
    }

    /**
     * Hears that recovery has ended.
     *
     * @param reads runs a task on the read thread, and what that returns on the engine thread
     */
    public void start(
            Consumer<Supplier<Runnable>> reads, Consumer<IOException> onUnreadable, Consumer<IOException> onFailure) {
        prefetcher = new Prefetcher(tree, Objects.requireNonNull(folder), reads);
        tree.damage.reportTo(onUnreadable);
        onFailedWrite = onFailure;
    }

    /** Deletes what a recovery has spilled, as the folder is refused. */
    public void abandon() throws IOException {
        closeFiles();
        for (long file = firstOwnFile; file < nextFile.get(); file++) {
            Objects.requireNonNull(folder).disk().delete(FileKind.PAGES.fileName(file));
        }
    }

    public void closeFiles() {
        tree.cache.closeFiles();
    }

    public boolean wantsCheckpoint() {
        return tree.dirtyBytes > checkpointBytes() || tree.damage.wantsCheckpoint();
    }

    /** Whether pages change faster than checkpoints write them. */
    public boolean isBehind() {
        return tree.dirtyBytes > 2 * checkpointBytes();
    }

    /** Whether changed pages fill the map's memory, and the disk has no room for them. */
    public boolean isStuck() {
        return spillLackedRoom && unwrittenBytes() > tree.limitBytes;
    }

    /** Returns the memory of the pages that are in no file, which is more than they will take there. */
    public long unwrittenBytes() {
        return tree.dirtyBytes + tree.frozenBytes;
    }

    /**
     * Returns the free space that it needs. Even deleting writes pages anew, and may spread an eighth of their size in
     * garbage over the files before any one is worth retiring. Retiring then needs room of its own, since a file
     * goes only two checkpoints after it was copied.
     */
    public long neededBytes() {
        long retiringBytes = Math.min(newest.liveBytes, (long) FILES_OF_ROOM * fileBytes);
        return unwrittenBytes() + retiringBytes + Math.max(0, newest.liveBytes / 8 - newest.garbageBytes);
    }

    /** Takes the map as it is now. One of {@link #install} and {@link #thaw} must follow before the next. */
    public FrozenPages freeze() {
        closeFiles();
        long next = nextFile.get();
        long oldestRead = prefetcher == null ? Long.MAX_VALUE : prefetcher.oldestGeneration();
        long keepFromFile = oldestRead < installedGeneration ? 0 : installedNextFile;
        FrozenPages frozen = new FrozenPages(tree.root, newest, next, keepFromFile, nextFile::getAndIncrement);
        isFrozen = true;
        tree.damage.frozen();
        tree.generation++;
        tree.frozenBytes = tree.dirtyBytes;
        tree.dirtyBytes = 0;
        unspilledBytes = 0;
        return frozen;
    }

    /** Lets the map use the pages that a checkpoint wrote, in place of those that have not changed since. */
    public void install(FrozenPages frozen) {
        newest = frozen.image;
        frozen.unreadable.forEach(tree.damage::suspect);
        tree.frozenBytes = 0;
        spillLackedRoom = false;
        tree.root = replaced(tree.root, frozen.written, frozen.moved);
        endFreeze();
        installedGeneration = tree.generation;
        installedNextFile = frozen.nextFile;
        if (hasMoreToRetire && frozen.isUnchanged() && newest.garbageBytes >= leastGarbageBytes) {
            fruitlessRounds++;
        } else {
            leastGarbageBytes = newest.garbageBytes;
            fruitlessRounds = 0;
        }
        hasMoreToRetire = frozen.hasMoreToRetire() && fruitlessRounds < MAX_FRUITLESS_ROUNDS;
    }

    /** Whether another checkpoint would give space back, even if nothing changes. */
    public boolean hasMoreToRetire() {
        return hasMoreToRetire;
    }

    /** Hears that the checkpoint has failed, so that its pages are left to the next. */
    public void thaw() {
        hasMoreToRetire = false;
        tree.frozenBytes = 0;
        endFreeze();
    }

    /** Looks after damage, and spills again if the disk was full, since a follower may be unable to take a checkpoint. */
    public void secondPassed() {
        tree.damage.secondPassed();
        if (isStuck()) {
            spill();
        }
    }

    /** Reads every page, and removes the entries of those that are damaged. */
    public void dropUnreadable(Consumer<UnreadablePageException> onDropped) throws IOException {
        for (byte[] from = Node.LEAST_KEY; from != null; ) {
            try {
                tree.seek(from);
                from = tree.leafTo;
            } catch (UnreadablePageException e) {
                if (!(e.getCause() instanceof DamageException)) {
                    throw e.getCause();
                }
                RangeRemoval.run(tree, e.from(), e.to());
                onDropped.accept(e);
                from = e.to();
            }
        }
    }

    /** Tells the owners of a page that {@link #dropUnreadable} took, once their state has been restored. */
    public void tellOwners(UnreadablePageException dropped) {
        tree.damage.owners.forEach(owner -> owner.dropped(dropped));
    }

    boolean load(byte[] from, byte @Nullable [] to, Runnable then) {
        return prefetcher == null || prefetcher.load(from, to, then);
    }

    void changed() {
        if (unwrittenBytes() > tree.limitBytes
                && tree.dirtyBytes > unspilledBytes + tree.limitBytes / 4
                && fileBytes > 0) {
            spill();
        }
    }

    private long checkpointBytes() {
        return Math.min(tree.limitBytes / 4, MAX_CHECKPOINT_BYTES);
    }

    /** Every page in memory joins a new generation, which also tells the loads that began before. */
    private void endFreeze() {
        isFrozen = false;
        tree.generation++;
        tree.dirtyBytes = tree.root.count == 0 ? 0 : adopt(tree.root);
        tree.forgetPath();
        closeFiles();
    }

    private long adopt(Subtree subtree) {
        if (!(subtree instanceof Node node)) {
            return 0;
        }
        node.generation = tree.generation;
        long sizeBytes = node.memoryBytes();
        if (node instanceof Branch branch) {
            for (int i = 0; i < branch.size; i++) {
                sizeBytes += adopt(branch.children[i]);
            }
        }
        return sizeBytes;
    }

    private void spill() {
        Folder target = Objects.requireNonNull(folder);
        PageAppender out = new PageAppender(target, nextFile::getAndIncrement, fileBytes);
        TreeWriter writer = new TreeWriter(
                out,
                new PageReader(target),
                new TreeSet<>(),
                (page, moved) -> {},
                (key, failure) -> onFailedWrite.accept(failure));
        try (out) {
            try {
                spill(tree.root, writer);
                out.finish();
                spillLackedRoom = false;
                writer.written.keySet().forEach(node -> tree.dirtyBytes -= node.memoryBytes());
                tree.root = replaced(tree.root, writer.written, Map.of());
                tree.forgetPath();
            } catch (DiskFullException full) {
                spillLackedRoom = true;
                out.abandon();
            }
        } catch (IOException e) {
            fileBytes = 0;
            spillLackedRoom = false;
            onFailedWrite.accept(e);
        }
        unspilledBytes = tree.dirtyBytes;
    }

    /** While a checkpoint is written, branches stay in memory: it may move the pages that they refer to. */
    private void spill(Subtree subtree, TreeWriter writer) throws IOException {
        if (tree.ownBytes(subtree) == 0) {
            return;
        }
        if (isFrozen && subtree instanceof Branch branch) {
            for (int i = 0; i < branch.size; i++) {
                spill(branch.children[i], writer);
            }
        } else {
            writer.write(subtree);
        }
    }

    private Subtree replaced(
            Subtree subtree, IdentityHashMap<Node, TreeWriter.Written> written, Map<StoredPage, StoredPage> moved) {
        if (subtree instanceof StoredPage page) {
            return moved.isEmpty() ? page : moved.getOrDefault(page, page);
        }
        TreeWriter.Written stored = written.get(subtree);
        if (stored != null) {
            cache(subtree, written);
            return stored.page();
        }
        if (subtree instanceof Branch branch && branch.generation == tree.generation) {
            for (int i = 0; i < branch.size; i++) {
                branch.children[i] = replaced(branch.children[i], written, moved);
            }
        }
        return subtree;
    }

    private void cache(Subtree subtree, IdentityHashMap<Node, TreeWriter.Written> written) {
        if (subtree instanceof Branch branch) {
            for (int i = 0; i < branch.size; i++) {
                cache(branch.children[i], written);
            }
        }
        if (subtree instanceof Node node) {
            TreeWriter.Written stored = Objects.requireNonNull(written.get(node));
            tree.cache.put(stored.page(), stored.node());
        }
    }
}
