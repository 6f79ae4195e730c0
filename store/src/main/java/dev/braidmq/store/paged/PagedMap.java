package dev.braidmq.store.paged;

import dev.braidmq.store.log.Held;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An ordered map of bytes that pages to disk, for state that can outgrow memory. A store has one, and each feature takes
 * the keys that begin with a byte of its own. Owned by the engine thread.
 *
 * <p>It is derived from the log like all other state: only applying a record changes it, a checkpoint has it as of that
 * checkpoint's batch, and recovery replays the log over that. A snapshot therefore does not list what is in it.
 *
 * <ul>
 *   <li>Keys compare as unsigned bytes. A range includes its start and not its end, and null ends it with the map.
 *   <li>Arrays and lists are not copied on the way in or out, so nobody may change one.
 *   <li>A call that needs a page which is not in memory reads it, and blocks meanwhile. {@link #load} avoids that.
 *   <li>A call that needs a page which cannot be read throws {@link UnreadablePageException}, and has changed nothing.
 * </ul>
 */
public final class PagedMap {
    private static final Logger LOG = LoggerFactory.getLogger(PagedMap.class);

    /** The most that a key and its value may have together. */
    public static final int MAX_ENTRY_BYTES = 1 << 30;

    final Tree tree = new Tree();

    private final Paging paging = new Paging(tree);

    /** The one that is under way, which hears of every change. */
    @Nullable
    Survey survey;

    /** Returns the least key above all that begin with a prefix, or null if there is none. */
    public static byte @Nullable [] after(byte[] prefix) {
        for (int i = prefix.length - 1; i >= 0; i--) {
            if (prefix[i] != (byte) 0xFF) {
                byte[] end = Arrays.copyOf(prefix, i + 1);
                end[i]++;
                return end;
            }
        }
        return null;
    }

    /** Returns the store's side of it. */
    public Paging paging() {
        return paging;
    }

    public PageDamage damage() {
        return tree.damage;
    }

    /** Says whose the keys are that begin with some bytes, for when a page of them is damaged. */
    public void own(int firstByte, int lastByte, PageOwner owner) {
        OwnedRange range = new OwnedRange(firstByte, lastByte, owner);
        tree.damage.owners.add(range);
        tree.damage.mendWith(range::menderFor);
    }

    /**
     * Does something that is safe to do twice, for a record that cannot be refused. If it meets a damaged page, that is repaired
     * at once, whatever is lost by it. It still throws for an I/O error and for a missing file, which someone can put right.
     */
    public <T extends @Nullable Object> T despiteDamage(Supplier<T> work) {
        while (true) {
            try {
                return work.get();
            } catch (UnreadablePageException page) {
                if (!page.isDamage()) {
                    throw page;
                }
                PageRepair repair = new PageRepair(this, page);
                List<PageLoss> losses = Objects.requireNonNull(repair.survey(() -> true));
                for (UnreadablePageException each : repair.pages()) {
                    if (each.isOfMissingFile()) {
                        throw each;
                    }
                }
                repair.finish();
                losses.stream()
                        .map(PageLoss::cause)
                        .distinct()
                        .forEach(cause ->
                                LOG.error("{}; a change needed the page, so this node goes on without it", cause));
            }
        }
    }

    /** Sets how much memory cached and changed pages take together. */
    public void limitMemory(long sizeBytes) {
        tree.limitBytes = sizeBytes;
        tree.cache.trim();
    }

    public long memoryBytes() {
        return tree.cache.memoryBytes() + tree.dirtyBytes + tree.frozenBytes;
    }

    /** Returns how many bytes its calls have read from the disk in all. */
    public long blockingBytes() {
        return tree.cache.blockingBytes();
    }

    public long size() {
        return tree.root.count;
    }

    public byte @Nullable [] get(byte[] key) {
        Leaf leaf = tree.seek(key);
        int slot = leaf.search(key);
        return slot < 0 ? null : leaf.values[slot];
    }

    /** Returns the blobs that an entry holds, or none if there is no such entry. */
    public List<Held> held(byte[] key) {
        Leaf leaf = tree.seek(key);
        int slot = leaf.search(key);
        return slot < 0 ? List.of() : leaf.held(slot);
    }

    /** Returns the value that it replaces. */
    public byte @Nullable [] put(byte[] key, byte[] value) {
        return put(key, value, List.of());
    }

    /** Puts an entry that keeps some blobs alive for as long as it is there. Returns the value that it replaces. */
    public byte @Nullable [] put(byte[] key, byte[] value, List<Held> held) {
        if ((long) key.length + value.length > MAX_ENTRY_BYTES) {
            throw new IllegalArgumentException("an entry cannot be larger than " + MAX_ENTRY_BYTES + " bytes");
        }
        byte[] old = tree.put(key, value, held);
        if (survey != null) {
            survey.changed(key, old, value);
        }
        paging.changed();
        return old;
    }

    /** Returns the value that it removes. */
    public byte @Nullable [] remove(byte[] key) {
        byte[] old = tree.remove(key);
        if (survey != null) {
            survey.changed(key, old, null);
        }
        paging.changed();
        return old;
    }

    /** Removes a range in logarithmic time, and returns how many entries that was. Only the pages at its edges are read. */
    public long removeRange(byte[] from, byte @Nullable [] to) {
        long removed = RangeRemoval.run(tree, from, to);
        if (survey != null && removed > 0) {
            survey.removed(from, to);
        }
        paging.changed();
        return removed;
    }

    /** Returns how many keys are below one, which need not be there. */
    public long rank(byte[] key) {
        return totalsBelow(key).count();
    }

    public long count(byte[] from, byte @Nullable [] to) {
        return totals(from, to).count();
    }

    /** Adds up a range in logarithmic time. */
    public Totals totals(byte[] from, byte @Nullable [] to) {
        return Node.isBelow(from, to) ? totalsBelow(to).minus(totalsBelow(from)) : Totals.NONE;
    }

    public PagedCursor ascending(byte[] from, byte @Nullable [] to) {
        return new PagedCursor(tree, true, from, to);
    }

    public PagedCursor descending(byte[] from, byte @Nullable [] to) {
        return new PagedCursor(tree, false, from, to);
    }

    /** Starts at the entry that has so many below it in the whole map. It is empty if there is none. */
    public PagedCursor ascendingFromRank(long rank, byte @Nullable [] to) {
        return rank < 0 || rank >= size() ? nothing() : ascending(keyAt(rank), to);
    }

    /** Does the same downwards. */
    public PagedCursor descendingFromRank(long rank, byte[] from) {
        return rank < 0 || rank >= size() ? nothing() : descending(from, PagedCursor.justAbove(keyAt(rank)));
    }

    /** Whether a key can be read or changed without the disk. */
    public boolean isLoaded(byte[] key) {
        Node node = tree.cache.peek(tree.root);
        while (node instanceof Branch branch) {
            node = tree.cache.peek(branch.children[branch.slotOf(key)]);
        }
        return node != null;
    }

    /** Does what {@link #load(byte[], byte[], Runnable)} does for one key. */
    public boolean load(byte[] key, Runnable then) {
        return isLoaded(key) || load(key, PagedCursor.justAbove(key), then);
    }

    /**
     * Returns true if the start of a range is in memory. Otherwise that is read on another thread, with some of what
     * follows it, and {@code then} runs in a later task. It is only a hint: a failure is left for the next call to meet, and a
     * small cache may have dropped the page again by then.
     */
    public boolean load(byte[] from, byte @Nullable [] to, Runnable then) {
        return paging.load(from, to, then);
    }

    private PagedCursor nothing() {
        return ascending(Node.LEAST_KEY, Node.LEAST_KEY);
    }

    private Totals totalsBelow(byte @Nullable [] key) {
        Subtree at = tree.root;
        if (key == null) {
            return new Totals(at.count, at.bytes, at.heldBytes);
        }
        long count = 0;
        long bytes = 0;
        long heldBytes = 0;
        byte[] from = Node.LEAST_KEY;
        byte[] to = null;
        while (Node.compare(from, key) < 0) {
            Node node = tree.cache.get(at, from, to);
            if (node instanceof Leaf leaf) {
                for (int i = leaf.slotsBelow(key) - 1; i >= 0; i--) {
                    count++;
                    bytes += leaf.keys[i].length + leaf.values[i].length;
                    heldBytes += leaf.heldBytes == 0 ? 0 : leaf.heldBytes(i);
                }
                break;
            }
            Branch branch = (Branch) node;
            int slot = branch.slotOf(key);
            for (int i = 0; i < slot; i++) {
                count += branch.children[i].count;
                bytes += branch.children[i].bytes;
                heldBytes += branch.children[i].heldBytes;
            }
            at = branch.children[slot];
            from = branch.from(slot, from);
            to = branch.to(slot, to);
        }
        return new Totals(count, bytes, heldBytes);
    }

    private byte[] keyAt(long rank) {
        long left = rank;
        byte[] from = Node.LEAST_KEY;
        byte[] to = null;
        Node node = tree.cache.get(tree.root, from, to);
        while (node instanceof Branch branch) {
            int slot = 0;
            while (left >= branch.children[slot].count) {
                left -= branch.children[slot++].count;
            }
            from = branch.from(slot, from);
            to = branch.to(slot, to);
            node = tree.cache.get(branch.children[slot], from, to);
        }
        return node.keys[(int) left];
    }
}
