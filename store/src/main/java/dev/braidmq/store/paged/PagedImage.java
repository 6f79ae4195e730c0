package dev.braidmq.store.paged;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * A {@link PagedMap} as a checkpoint has it. Nothing changes it, so any thread may read it.
 *
 * <pre>
 * flag    whether it has entries; if so the level of its root, and that as a {@link StoredPage}
 * flag    whether the counts of live bytes are exact, and not too high
 * number  count of files, each a number, its size and how many of its bytes are alive
 * </pre>
 */
public final class PagedImage {
    public static final PagedImage EMPTY = new PagedImage(new Leaf(0), Map.of(), true);

    record FileUse(long sizeBytes, long liveBytes) {}

    /** It is stored or empty, unless the image has yet to be written. */
    final Subtree root;

    final Map<Long, FileUse> files;
    final boolean isExact;
    final long liveBytes;
    final long garbageBytes;

    PagedImage(Subtree root, Map<Long, FileUse> files, boolean isExact) {
        this.root = root;
        this.files = files;
        this.isExact = isExact;
        long live = 0;
        long all = 0;
        for (FileUse use : files.values()) {
            live += use.liveBytes;
            all += use.sizeBytes;
        }
        this.liveBytes = live;
        this.garbageBytes = all - live;
    }

    public static PagedImage read(FieldReader in) {
        Subtree root = in.flag() ? StoredPage.read(in, in.integer()) : EMPTY.root;
        boolean isExact = in.flag();
        Map<Long, FileUse> files = new TreeMap<>();
        for (int left = in.count(); left > 0; left--) {
            files.put(in.number(), new FileUse(in.number(), in.number()));
        }
        return new PagedImage(root, files, isExact);
    }

    public void writeTo(FieldWriter out) {
        out.flag(root.count > 0);
        if (root.count > 0) {
            ((StoredPage) root).writeTo(out.number(root.level));
        }
        out.flag(isExact).number(files.size());
        files.forEach((file, use) -> out.number(file).number(use.sizeBytes).number(use.liveBytes));
    }

    /** Returns the numbers of the files that it needs. */
    public Set<Long> files() {
        return files.keySet();
    }
}
