package dev.braidmq.store.paged;

import dev.braidmq.store.format.FieldReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.IdentityHashMap;
import java.util.NavigableSet;
import java.util.function.BiConsumer;

/**
 * Writes the changed pages of a tree, each after those below it, and moves the pages that are in files to be retired. It
 * changes no page, and remembers what each has become.
 */
final class TreeWriter {
    /** A page as it was written. A branch refers only to stored pages now. */
    record Written(StoredPage page, Node node) {}

    final IdentityHashMap<Node, Written> written = new IdentityHashMap<>();

    private final PageAppender out;
    private final PageReader reader;
    private final NavigableSet<Long> retired;
    private final BiConsumer<StoredPage, StoredPage> onMoved;
    private final BiConsumer<byte[], IOException> onUnreadable;

    /** A page that cannot be read is reported with the key at which it begins, and stays where it is. */
    TreeWriter(
            PageAppender out,
            PageReader reader,
            NavigableSet<Long> retired,
            BiConsumer<StoredPage, StoredPage> onMoved,
            BiConsumer<byte[], IOException> onUnreadable) {
        this.out = out;
        this.reader = reader;
        this.retired = retired;
        this.onMoved = onMoved;
        this.onUnreadable = onUnreadable;
    }

    StoredPage write(Subtree subtree) throws IOException {
        return write(subtree, Node.LEAST_KEY);
    }

    private StoredPage write(Subtree subtree, byte[] from) throws IOException {
        if (subtree instanceof StoredPage page) {
            Long first = retired.ceiling(page.oldestFile);
            return first != null && first <= page.newestFile ? move(page, from) : page;
        }
        Node node = (Node) subtree;
        Node stored = node;
        if (node instanceof Branch branch) {
            Branch copy = branch.copy();
            writeChildren(copy, from);
            stored = copy;
        }
        StoredPage page = out.append(stored);
        written.put(node, new Written(page, stored));
        return page;
    }

    /** Returns whether any of them is now elsewhere. */
    private boolean writeChildren(Branch branch, byte[] from) throws IOException {
        boolean changed = false;
        for (int i = 0; i < branch.size; i++) {
            StoredPage child = write(branch.children[i], branch.from(i, from));
            changed |= child != branch.children[i];
            branch.children[i] = child;
        }
        return changed;
    }

    private StoredPage move(StoredPage page, byte[] from) throws IOException {
        ByteBuffer bytes;
        try {
            bytes = reader.readBytes(page);
        } catch (IOException e) {
            onUnreadable.accept(from, e);
            return page;
        }
        StoredPage copy;
        if (page.level == 0) {
            copy = out.appendLeaf(page, bytes);
        } else {
            Branch branch = (Branch) Node.read(new FieldReader(bytes));
            if (!writeChildren(branch, from) && !retired.contains(page.file)) {
                return page;
            }
            copy = out.append(branch);
        }
        onMoved.accept(page, copy);
        return copy;
    }
}
