package dev.braidmq.store.paged;

import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Works out how much of each file a frozen tree uses, from how it differs from the tree of the checkpoint before. So the
 * engine keeps no list of what it has freed, and a dropped range costs only the reading of its branches, here. It may count
 * too much where a branch cannot be read, and never too little.
 */
final class PageCensus {
    private final Folder folder;
    private final PageReader reader;
    private final Consumer<IOException> onUnreadable;

    private final Map<Long, PagedImage.FileUse> files = new TreeMap<>();

    /** The tops of the subtrees that both trees have. */
    private final Set<StoredPage> shared = new HashSet<>();

    private boolean isExact = true;

    PageCensus(Folder folder, PageReader reader, Consumer<IOException> onUnreadable) {
        this.folder = folder;
        this.reader = reader;
        this.onUnreadable = onUnreadable;
    }

    /** Counts the stored pages of a tree, all of which are in files below a number. */
    void take(Subtree root, PagedImage before, long nextFile) throws IOException {
        boolean counted = before.isExact
                ? compare(root, before) || compare(root, PagedImage.EMPTY)
                : compare(root, PagedImage.EMPTY) || compare(root, before);
        if (!counted) {
            assumeNothingFreed(before, nextFile);
        }
        shared.clear();
    }

    Map<Long, PagedImage.FileUse> files() {
        return files;
    }

    /** Takes note of a new file, all of whose pages are alive. */
    void addFile(long file, long sizeBytes) {
        files.put(file, new PagedImage.FileUse(sizeBytes, Math.max(0, sizeBytes - FileHeader.BYTES)));
    }

    void free(StoredPage page) {
        count(page, -1);
    }

    PagedImage imageOf(Subtree root) {
        files.values().removeIf(use -> use.liveBytes() == 0);
        return new PagedImage(root, files, isExact);
    }

    /** Returns whether it could read all that it needed. */
    private boolean compare(Subtree root, PagedImage before) {
        files.clear();
        files.putAll(before.files);
        shared.clear();
        isExact = before.isExact;
        try {
            addNew(root, before);
            if (before.root instanceof StoredPage top) {
                freeUnshared(top);
            }
            return true;
        } catch (IOException e) {
            onUnreadable.accept(e);
            return false;
        }
    }

    /** A page in a file that the checkpoint before does not have was written since, for want of memory. */
    private void addNew(Subtree subtree, PagedImage before) throws IOException {
        Subtree top = subtree;
        if (subtree instanceof StoredPage page) {
            if (before.files.containsKey(page.file)) {
                shared.add(page);
                return;
            }
            if (!files.containsKey(page.file)) {
                files.put(page.file, new PagedImage.FileUse(sizeOf(page.file), 0));
            }
            count(page, 1);
            top = page.level > 0 ? reader.read(page) : page;
        }
        if (top instanceof Branch branch) {
            for (int i = 0; i < branch.size; i++) {
                addNew(branch.children[i], before);
            }
        }
    }

    private void freeUnshared(StoredPage page) throws IOException {
        if (shared.contains(page)) {
            return;
        }
        free(page);
        if (page.level > 0) {
            Branch branch = (Branch) reader.read(page);
            for (int i = 0; i < branch.size; i++) {
                freeUnshared((StoredPage) branch.children[i]);
            }
        }
    }

    private void assumeNothingFreed(PagedImage before, long nextFile) throws IOException {
        files.clear();
        files.putAll(before.files);
        isExact = false;
        for (String name : FileKind.PAGES.among(folder.disk().list())) {
            long file = FileKind.number(name);
            if (file < nextFile && !files.containsKey(file)) {
                addFile(file, sizeOf(file));
            }
        }
    }

    private void count(StoredPage page, int sign) {
        files.computeIfPresent(
                page.file,
                (file, use) -> new PagedImage.FileUse(use.sizeBytes(), use.liveBytes() + (long) sign * page.sizeBytes));
    }

    private long sizeOf(long file) throws IOException {
        return folder.disk().sizeBytes(FileKind.PAGES.fileName(file));
    }
}
