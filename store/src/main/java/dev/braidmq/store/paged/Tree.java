package dev.braidmq.store.paged;

import dev.braidmq.store.log.Held;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A copy-on-write B+tree that counts what is below each page. Owned by the engine thread.
 *
 * <p>The pages that have changed since they were written are in memory, and so are all above them. Those of an earlier
 * generation are being written by a checkpoint, and are copied before they change. Every change first reads all that it
 * needs, so one that meets an unreadable page has done nothing.
 */
final class Tree {
    private static final int MAX_HEIGHT = 64;
    private static final int MIN_PAGE_BYTES = 128;
    private static final int MAX_BRANCH_BYTES = 8 << 10;

    /** A change of one entry rewrites its whole leaf. */
    private static final int MAX_LEAF_BYTES = 4 << 10;

    private static final int MIN_PAGES_IN_MEMORY = 256;

    final PageDamage damage = new PageDamage(this);
    final PageCache cache = new PageCache(this::cacheBytes, damage);

    Subtree root = new Leaf(0);
    long generation = 1;
    long limitBytes = 32 << 20;

    /** The memory of the changed pages of this generation, and of the one before while that is being written. */
    long dirtyBytes;

    long frozenBytes;

    /** Counts changes, so that a cursor can tell whether its leaf is still good. */
    long version;

    // The way to the leaf that was sought last, by level, and that leaf's range.
    private final Node[] path = new Node[MAX_HEIGHT];
    private final int[] slots = new int[MAX_HEIGHT];
    byte[] leafFrom = Node.LEAST_KEY;
    byte @Nullable [] leafTo;

    /** Returns the leaf that a key belongs in. */
    Leaf seek(byte[] key) {
        return descend(key, false);
    }

    /** Returns the leaf that the keys just below one belong in, or the last for null. */
    Leaf seekBelow(byte @Nullable [] key) {
        return descend(key, true);
    }

    byte @Nullable [] put(byte[] key, byte[] value, List<Held> held) {
        int found = seek(key).search(key);
        Leaf leaf = beginChange();
        byte[] old = found >= 0 ? leaf.values[found] : null;
        long count = leaf.count;
        long bytes = leaf.bytes;
        long heldBytes = leaf.heldBytes;
        dirtyBytes -= leaf.memoryBytes();
        if (found >= 0) {
            leaf.replace(found, value, held);
        } else {
            leaf.insert(~found, key, value, held);
        }
        dirtyBytes += leaf.memoryBytes();
        addAbove(leaf.count - count, leaf.bytes - bytes, leaf.heldBytes - heldBytes);
        slots[0] = found >= 0 ? 0 : ~found;
        splitUpwards();
        return old;
    }

    byte @Nullable [] remove(byte[] key) {
        int found = seek(key).search(key);
        if (found < 0) {
            return null;
        }
        Leaf leaf = beginChange();
        byte[] old = leaf.values[found];
        addAbove(-1, -(long) key.length - old.length, -leaf.heldBytes(found));
        dirtyBytes -= leaf.memoryBytes();
        leaf.delete(found, found + 1);
        dirtyBytes += leaf.memoryBytes();
        mergeUpwards();
        return old;
    }

    /** Joins the pages on the way to a key with their neighbours, if they have changed and are small. */
    void tidy(byte[] key) {
        Subtree at = root;
        while (at instanceof Branch branch) {
            at = branch.children[branch.slotOf(key)];
        }
        if (at instanceof Leaf && root.count > 0) {
            seek(key);
            beginChange();
            mergeUpwards();
        }
    }

    /** Has the next checkpoint write anew the leaf that was sought last. */
    void rewriteLastSought() {
        beginChange();
    }

    /** Takes a new root, without the branches at its top that have only one subtree. */
    void setRoot(Subtree top) {
        root = top;
        while (root instanceof Branch branch && branch.size == 1) {
            dirtyBytes -= ownBytes(branch);
            root = branch.children[0];
        }
        if (root.count == 0) {
            root = new Leaf(0);
            dirtyBytes = 0;
        }
    }

    /** Returns what one page adds to {@link #dirtyBytes}. */
    long ownBytes(Subtree page) {
        return page instanceof Node node && node.generation == generation ? node.memoryBytes() : 0;
    }

    /** Forgets the way to the last leaf, which would keep pages in memory that have left the tree. */
    void forgetPath() {
        Arrays.fill(path, null);
    }

    /** A small cache gets small pages, so that it still holds many. */
    private int pageBytes(int level) {
        int maxBytes = level == 0 ? MAX_LEAF_BYTES : MAX_BRANCH_BYTES;
        return (int) Math.max(MIN_PAGE_BYTES, Math.min(maxBytes, limitBytes / MIN_PAGES_IN_MEMORY));
    }

    private long cacheBytes() {
        return Math.max(limitBytes / 8, limitBytes - dirtyBytes - frozenBytes);
    }

    private Leaf descend(byte @Nullable [] key, boolean below) {
        byte[] from = Node.LEAST_KEY;
        byte[] to = null;
        Node node = cache.get(root, from, to);
        while (node instanceof Branch branch) {
            int slot = below || key == null ? Math.max(0, branch.slotsBelow(key) - 1) : branch.slotOf(key);
            path[branch.level] = branch;
            slots[branch.level] = slot;
            from = branch.from(slot, from);
            to = branch.to(slot, to);
            node = cache.get(branch.children[slot], from, to);
        }
        path[0] = node;
        leafFrom = from;
        leafTo = to;
        return (Leaf) node;
    }

    /** Makes the pages on the way to the last leaf this generation's own. */
    private Leaf beginChange() {
        version++;
        path[root.level] = own(root, path[root.level]);
        root = path[root.level];
        for (int level = root.level; level > 0; level--) {
            Subtree[] children = ((Branch) path[level]).children;
            Node child = own(children[slots[level]], path[level - 1]);
            if (child != children[slots[level]]) {
                children[slots[level]] = child;
                path[level - 1] = child;
            }
        }
        return (Leaf) path[0];
    }

    private Node own(Subtree subtree, Node top) {
        Node owned = top;
        if (subtree instanceof StoredPage page) {
            cache.remove(page);
        } else if (top.generation == generation) {
            return top;
        } else {
            owned = top.copy();
        }
        adopt(owned);
        return owned;
    }

    private void adopt(Node node) {
        node.generation = generation;
        dirtyBytes += node.memoryBytes();
        cache.trim();
    }

    private void addAbove(long count, long bytes, long heldBytes) {
        for (int level = root.level; level > 0; level--) {
            path[level].addTotals(count, bytes, heldBytes);
        }
    }

    private void splitUpwards() {
        for (int level = 0; level <= root.level && path[level].wantsSplit(pageBytes(level)); level++) {
            Node node = path[level];
            if (level == root.level) {
                Branch top = new Branch(level + 1, Node.SPARE_SLOTS);
                top.insert(0, Node.LEAST_KEY, node);
                adopt(top);
                root = top;
                path[level + 1] = top;
                slots[level + 1] = 0;
            }
            Branch parent = (Branch) path[level + 1];
            dirtyBytes -= node.memoryBytes() + parent.memoryBytes();
            Node.Split split = node.split(slots[level]);
            parent.addTotals(split.right, -1);
            parent.insert(slots[level + 1] + 1, split.separator, split.right);
            dirtyBytes += node.memoryBytes() + parent.memoryBytes();
            adopt(split.right);
        }
    }

    private void mergeUpwards() {
        for (int level = 0; level < root.level; level++) {
            Node node = path[level];
            Branch parent = (Branch) path[level + 1];
            int slot = slots[level + 1];
            if (node.size == 0) {
                dirtyBytes -= node.memoryBytes() + parent.memoryBytes();
                parent.delete(slot, slot + 1);
                dirtyBytes += parent.memoryBytes();
            } else if (node.weight < pageBytes(level) / 4 || (level > 0 && node.size == 1)) {
                if (!join(parent, slot, node.weight, slot + 1)) {
                    join(parent, slot, node.weight, slot - 1);
                }
            }
        }
        setRoot(root);
    }

    /** Joins a small page with a neighbour, unless that is too large or cannot be read. */
    private boolean join(Branch parent, int slot, int weight, int neighbour) {
        if (neighbour < 0
                || neighbour == parent.size
                || weight + weightOf(parent.children[neighbour]) > 3L * pageBytes(parent.level - 1) / 4) {
            return false;
        }
        Node other;
        try {
            other = childOnPath(parent, neighbour);
        } catch (UnreadablePageException reported) {
            return false;
        }
        Node small = (Node) parent.children[slot];
        int first = Math.min(slot, neighbour);
        Node left = own(parent.children[first], first == slot ? small : other);
        Subtree gone = parent.children[first + 1];
        dirtyBytes -= left.memoryBytes() + parent.memoryBytes() + ownBytes(gone);
        left.absorb(parent.keys[first + 1], first == slot ? other : small);
        parent.children[first] = left;
        parent.delete(first + 1, first + 2);
        parent.addTotals(gone, 1);
        dirtyBytes += left.memoryBytes() + parent.memoryBytes();
        return true;
    }

    /** Reads a child of a branch that is on the way to the last leaf. */
    private Node childOnPath(Branch parent, int slot) {
        byte[] from = Node.LEAST_KEY;
        byte[] to = null;
        for (int level = root.level; level > parent.level; level--) {
            from = ((Branch) path[level]).from(slots[level], from);
            to = ((Branch) path[level]).to(slots[level], to);
        }
        return cache.get(parent.children[slot], parent.from(slot, from), parent.to(slot, to));
    }

    private static long weightOf(Subtree page) {
        if (page instanceof Node node) {
            return node.weight;
        }
        return page.level == 0 ? page.bytes + Leaf.SLOT_BYTES * page.count : Parity.pageBytes((StoredPage) page);
    }
}
