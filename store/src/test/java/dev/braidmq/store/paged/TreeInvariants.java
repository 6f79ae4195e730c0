package dev.braidmq.store.paged;

import static org.assertj.core.api.Assertions.assertThat;

/** What must hold of the pages in memory after every call. */
final class TreeInvariants {
    private TreeInvariants() {}

    static void check(PagedMap map) {
        Tree tree = map.tree;
        assertThat(tree.dirtyBytes).isEqualTo(tree.root.count == 0 ? 0 : check(tree, tree.root));
    }

    /** Returns the memory of the subtree's pages that belong to this generation. */
    private static long check(Tree tree, Subtree subtree) {
        long ownBytes = tree.ownBytes(subtree);
        if (subtree.count == 0) {
            throw new AssertionError("a subtree is empty");
        }
        if (subtree instanceof Branch branch) {
            Totals rest = new Totals(branch.count, branch.bytes, branch.heldBytes);
            for (int i = 0; i < branch.size; i++) {
                Subtree child = branch.children[i];
                rest = rest.minus(new Totals(child.count, child.bytes, child.heldBytes));
                ownBytes += check(tree, child);
            }
            if (!rest.equals(Totals.NONE)) {
                throw new AssertionError("a branch's totals are off by " + rest);
            }
        }
        return ownBytes;
    }
}
