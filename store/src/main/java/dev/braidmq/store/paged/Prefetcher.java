package dev.braidmq.store.paged;

import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Brings pages into the cache by way of the read thread. Owned by the engine thread. */
final class Prefetcher {
    private static final int MAX_WINDOW_BYTES = 128 << 10;

    private final Tree tree;
    private final Folder folder;
    private final Consumer<Supplier<Runnable>> reads;

    /** For each load that has not ended, in order, the tree's generation when it began. */
    private final List<Long> generations = new ArrayList<>();

    /** @param reads runs a task on the read thread, and what that returns on the engine thread */
    Prefetcher(Tree tree, Folder folder, Consumer<Supplier<Runnable>> reads) {
        this.tree = tree;
        this.folder = folder;
        this.reads = reads;
    }

    /** Returns the generation of the oldest tree whose files may be being read. */
    long oldestGeneration() {
        return generations.isEmpty() ? Long.MAX_VALUE : generations.get(0);
    }

    boolean load(byte[] from, byte @Nullable [] to, Runnable then) {
        long windowBytes = Math.min(MAX_WINDOW_BYTES, tree.limitBytes / 64);
        Branch parent = null;
        Subtree missing = tree.root;
        for (Node node = tree.cache.peek(missing); node != null; node = tree.cache.peek(missing)) {
            if (!(node instanceof Branch branch)) {
                return true;
            }
            parent = branch;
            missing = branch.children[branch.slotOf(from)];
        }
        List<StoredPage> wanted = parent == null
                ? List.of((StoredPage) missing)
                : window(parent, from, to, windowBytes, page -> tree.cache.peek(page) == null);
        Long generation = tree.generation;
        generations.add(generation);
        reads.accept(() -> {
            Map<StoredPage, Node> loaded = read(wanted, from, to, windowBytes);
            return () -> {
                generations.remove(generation);
                loaded.forEach(tree.cache::put);
                then.run();
            };
        });
        return false;
    }

    /** Returns the subtree that a range begins in and, if that is a leaf, some of the range's next. */
    private static List<StoredPage> window(
            Branch parent, byte[] from, byte @Nullable [] to, long windowBytes, Predicate<StoredPage> isMissing) {
        int first = parent.slotOf(from);
        List<StoredPage> pages = new ArrayList<>(List.of((StoredPage) parent.children[first]));
        long room = windowBytes;
        for (int i = first + 1, end = parent.level > 1 ? 0 : parent.slotsBelow(to); i < end; i++) {
            if (parent.children[i] instanceof StoredPage page) {
                room -= page.bytes + Leaf.SLOT_BYTES * page.count;
                if (room < 0) {
                    break;
                } else if (isMissing.test(page)) {
                    pages.add(page);
                }
            }
        }
        return pages;
    }

    private Map<StoredPage, Node> read(List<StoredPage> wanted, byte[] from, byte @Nullable [] to, long windowBytes) {
        Map<StoredPage, Node> loaded = new LinkedHashMap<>();
        try (PageReader reader = new PageReader(folder)) {
            ArrayDeque<StoredPage> left = new ArrayDeque<>(wanted);
            for (StoredPage page = left.poll(); page != null; page = left.poll()) {
                Node node = reader.read(page);
                loaded.put(page, node);
                if (node instanceof Branch branch) {
                    left.addAll(window(branch, from, to, windowBytes, child -> true));
                }
            }
        } catch (IOException metAgainByWhoeverNeedsThePage) {
            // What was read before it is still of use.
        }
        return loaded;
    }
}
