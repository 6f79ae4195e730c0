package dev.braidmq.store.paged;

import dev.braidmq.store.format.Folder;
import dev.braidmq.store.log.Held;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Finds the blobs that the entries of an image hold, a page at a time. It passes over each subtree that holds none. */
public final class HeldScan implements Closeable {
    /** Hears of a page that cannot be read, by its file and the key at which it begins. It ends the scan by throwing. */
    public interface OnUnreadable {
        void handle(long file, byte[] from, IOException failure) throws IOException;
    }

    private final PageReader reader;
    private final OnUnreadable onUnreadable;
    private final ArrayDeque<Map.Entry<byte[], Subtree>> left = new ArrayDeque<>();

    public HeldScan(Folder folder, PagedImage image, OnUnreadable onUnreadable) {
        this.reader = new PageReader(folder);
        this.onUnreadable = onUnreadable;
        push(Node.LEAST_KEY, image.root);
    }

    public boolean hasNext() {
        return !left.isEmpty();
    }

    /** Reads the next page, and returns what its own entries hold. */
    public List<Held> next() throws IOException {
        byte[] from = left.element().getKey();
        Subtree top = left.pop().getValue();
        if (top instanceof StoredPage page) {
            try {
                top = reader.read(page);
            } catch (IOException e) {
                onUnreadable.handle(page.file, from, e);
            }
        }
        List<Held> held = new ArrayList<>();
        if (top instanceof Branch branch) {
            for (int i = branch.size - 1; i >= 0; i--) {
                push(branch.from(i, from), branch.children[i]);
            }
        } else if (top instanceof Leaf leaf) {
            for (int i = 0; i < leaf.size; i++) {
                held.addAll(leaf.held(i));
            }
        }
        return held;
    }

    /** Closes its files. It can go on afterwards. */
    @Override
    public void close() throws IOException {
        reader.close();
    }

    private void push(byte[] from, Subtree subtree) {
        if (subtree.heldBytes > 0) {
            left.push(Map.entry(from, subtree));
        }
    }
}
