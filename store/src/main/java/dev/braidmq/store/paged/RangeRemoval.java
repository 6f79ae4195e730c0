package dev.braidmq.store.paged;

import org.jspecify.annotations.Nullable;

/**
 * Cuts a range of keys out of a tree. It copies the pages along the range's two edges, and drops the subtrees between them
 * unread. The tree changes only at the end, when nothing can fail.
 */
final class RangeRemoval {
    private final Tree tree;
    private final byte[] from;
    private final byte @Nullable [] to;
    private long dirtiedBytes;

    private RangeRemoval(Tree tree, byte[] from, byte @Nullable [] to) {
        this.tree = tree;
        this.from = from;
        this.to = to;
    }

    /** Returns how many entries went. */
    static long run(Tree tree, byte[] from, byte @Nullable [] to) {
        if (!Node.isBelow(from, to)) {
            return 0;
        }
        RangeRemoval removal = new RangeRemoval(tree, from, to);
        Subtree rest = removal.cut(tree.root, Node.LEAST_KEY, null);
        long removed = tree.root.count - (rest == null ? 0 : rest.count);
        if (removed > 0) {
            tree.version++;
            tree.dirtyBytes += removal.dirtiedBytes;
            tree.setRoot(rest == null ? new Leaf(0) : rest);
            tree.tidy(from);
            if (to != null) {
                tree.tidy(to);
            }
            tree.cache.trim();
        }
        return removed;
    }

    /** Returns what is left of a subtree that has the keys from {@code low} up to {@code high}, if anything is. */
    private @Nullable Subtree cut(Subtree subtree, byte[] low, byte @Nullable [] high) {
        if (Node.compare(from, low) <= 0 && (to == null || (high != null && Node.compare(high, to) <= 0))) {
            drop(subtree);
            return null;
        }
        Node node = tree.cache.get(subtree, low, high);
        Node rest = node instanceof Branch branch ? cutBranch(branch, low, high) : cutLeaf(node);
        if (rest == null) {
            return subtree;
        }
        dirtiedBytes -= tree.ownBytes(subtree);
        if (subtree instanceof StoredPage page) {
            tree.cache.remove(page);
        }
        if (rest.size == 0) {
            return null;
        }
        rest.generation = tree.generation;
        dirtiedBytes += rest.memoryBytes();
        return rest;
    }

    /** Returns a copy without the range, or null if that would be the same. */
    private @Nullable Node cutLeaf(Node leaf) {
        int first = leaf.slotsBelow(from);
        int end = leaf.slotsBelow(to);
        if (first == end) {
            return null;
        }
        Node rest = leaf.copy();
        rest.delete(first, end);
        return rest;
    }

    /** Does the same for a branch. */
    private @Nullable Node cutBranch(Branch branch, byte[] low, byte @Nullable [] high) {
        Branch rest = null;
        int first = branch.slotOf(from);
        for (int i = branch.slotsBelow(to) - 1; i >= first; i--) {
            Subtree child = branch.children[i];
            Subtree left = cut(child, branch.from(i, low), branch.to(i, high));
            if (left == child) {
                continue;
            }
            rest = rest == null ? branch.copy() : rest;
            if (left == null) {
                rest.delete(i, i + 1);
            } else {
                rest.addTotals(child, -1);
                rest.addTotals(left, 1);
                rest.children[i] = left;
            }
        }
        return rest;
    }

    private void drop(Subtree subtree) {
        dirtiedBytes -= tree.ownBytes(subtree);
        if (subtree instanceof Branch branch && branch.generation == tree.generation) {
            for (int i = 0; i < branch.size; i++) {
                drop(branch.children[i]);
            }
        }
    }
}
