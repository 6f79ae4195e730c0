package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.runtime.Durable;
import org.jspecify.annotations.Nullable;

/**
 * Chooses which key the cache evicts. That is the one used least recently, but a long list or stream is read and filed whole. So
 * one of those stays until others of some times its size have gone in its place, which keeps its cost a small share of theirs.
 */
final class Reprieve {
    private static final long LONG_BYTES = 256 << 10;
    private static final int TIMES_ITS_SIZE = 4;

    private long othersBytes;

    /** Returns null if the oldest key stays and no other may go. */
    @Nullable
    CachedKey choose(CachedKey oldest, boolean mayEvictNext) {
        CachedKey next = oldest.newer;
        if (!isLong(oldest) || next == null || isLong(next) || othersBytes / TIMES_ITS_SIZE > oldest.residentBytes) {
            othersBytes = 0;
            return oldest;
        }
        othersBytes += mayEvictNext ? next.residentBytes : 0;
        return mayEvictNext ? next : null;
    }

    /** Has the next choice spare no key. */
    void end() {
        othersBytes = Long.MAX_VALUE;
    }

    static boolean isLong(CachedKey key) {
        return key.residentBytes >= LONG_BYTES && key.value instanceof ChunkedList;
    }
}
