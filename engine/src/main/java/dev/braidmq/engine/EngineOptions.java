package dev.braidmq.engine;

import dev.braidmq.engine.access.AccessOptions;
import dev.braidmq.engine.group.GroupTopics;
import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.runtime.ExtraFeature;
import dev.braidmq.engine.runtime.HeapPlan;
import dev.braidmq.engine.undeliverable.UndeliverableLimits;
import dev.braidmq.store.StoreOptions;
import java.util.List;
import java.util.function.Supplier;

/**
 * How an engine behaves.
 *
 * @param dialects one for each protocol whose messages the log may hold
 * @param leaseTimeoutMillis how long a consumer may keep a message unacknowledged, or 0 for ever
 * @param partBytes the size above which a body is logged and sent in parts of that size
 * @param keyspaceBytes the size of the cache of Redis keys
 * @param heap how much memory all that clients create and hold may take
 * @param undeliverable how long and how much each vhost's undeliverable store keeps
 * @param extras each makes a feature for one engine; only tests of upgrades have any
 */
public record EngineOptions(
        StoreOptions store,
        List<Dialect> dialects,
        GroupTopics groupTopics,
        AccessOptions access,
        long leaseTimeoutMillis,
        int partBytes,
        long keyspaceBytes,
        HeapPlan heap,
        UndeliverableLimits undeliverable,
        List<Supplier<ExtraFeature>> extras) {

    public static final int DEFAULT_PART_BYTES = 128 << 10;

    /** Returns the memory for the keys of all queues with an ordering. That is 8 MiB, and 2 KiB with the simulator's sizes. */
    long keyedCacheBytes() {
        return Math.min((long) partBytes * partBytes / 2048, heap.workBytes() / 4);
    }

    /** With less memory than this, the paged map would write and sync a file for every few changes. */
    long leastPageBytes() {
        return store.segmentBytes() / 256;
    }
}
