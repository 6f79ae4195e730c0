package dev.braidmq.store.paged;

import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The unchanged pages that were used last, and the way to the others. Owned by the engine thread. */
final class PageCache {
    private final Map<StoredPage, Node> nodes = new LinkedHashMap<>(16, 0.75f, true);
    private final LongSupplier capacityBytes;
    private final PageDamage damage;
    private @Nullable PageReader reader;
    private @Nullable ReadAhead readAhead;
    private long memoryBytes;
    private long blockingBytes;

    PageCache(LongSupplier capacityBytes, PageDamage damage) {
        this.damage = damage;
        this.capacityBytes = capacityBytes;
    }

    void readFrom(Folder folder) {
        reader = new PageReader(folder);
        readAhead = new ReadAhead(folder);
    }

    long memoryBytes() {
        return memoryBytes;
    }

    long blockingBytes() {
        return blockingBytes;
    }

    /** Returns the top page of a subtree if it is in memory. */
    @Nullable
    Node peek(Subtree subtree) {
        return subtree instanceof Node node ? node : nodes.get((StoredPage) subtree);
    }

    /** Returns the top page of a subtree that has some range of keys, reading it if need be. */
    Node get(Subtree subtree, byte[] from, byte @Nullable [] to) {
        Node node = peek(subtree);
        if (node != null) {
            return node;
        }
        StoredPage page = (StoredPage) subtree;
        try {
            node = Objects.requireNonNull(reader).read(page);
        } catch (IOException e) {
            throw damage.failed(page, e, from, to);
        }
        damage.forget(page);
        blockingBytes += page.sizeBytes;
        Objects.requireNonNull(readAhead).missed(page);
        put(page, node);
        return node;
    }

    void put(StoredPage page, Node node) {
        if (nodes.putIfAbsent(page, node) == null) {
            memoryBytes += node.memoryBytes();
            trim();
        }
    }

    void remove(StoredPage page) {
        Node node = nodes.remove(page);
        if (node != null) {
            memoryBytes -= node.memoryBytes();
        }
    }

    void clear() {
        nodes.clear();
        memoryBytes = 0;
    }

    /** The newest page stays, however large it is. */
    void trim() {
        while (memoryBytes > capacityBytes.getAsLong() && nodes.size() > 1) {
            remove(nodes.keySet().iterator().next());
        }
    }

    /** Lets go of the files, which may then be deleted. */
    void closeFiles() {
        for (boolean closed = reader == null; !closed; ) {
            try {
                Objects.requireNonNull(reader).close();
                closed = true;
            } catch (IOException e) {
                damage.report(e);
            }
        }
    }
}
