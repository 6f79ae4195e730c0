package dev.braidmq.redis.connection;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.runtime.WorkPool;

/**
 * Bounds the memory that clients make the broker keep for them: unfinished requests, queued commands, watches and
 * subscriptions. Once the total is reached only small reservations may grow, so that hoarders cannot stop the others.
 */
final class ClientMemory {
    /** Up to this, a reservation may grow until the total is exceeded by half. */
    private static final int SMALL_BYTES = 128 << 10;

    /** Up to this, a reservation may always grow. */
    private static final int TINY_BYTES = 4 << 10;

    private final int maxEachBytes;
    private final WorkPool pool;

    ClientMemory(Engine engine, int maxEachBytes) {
        this.maxEachBytes = maxEachBytes;
        this.pool = engine.openPool(Math.max(maxEachBytes, Runtime.getRuntime().maxMemory() / 5));
    }

    Reservation open() {
        return new Reservation();
    }

    /** What one client keeps for one purpose. */
    final class Reservation {
        private long sizeBytes;

        /** Returns false, and changes nothing, if it may not be so large. */
        boolean resize(long newSizeBytes) {
            long newUsedBytes = pool.usedBytes() + newSizeBytes - sizeBytes;
            long totalBytes = pool.totalBytes();
            boolean allowed = newSizeBytes <= Math.max(sizeBytes, TINY_BYTES)
                    || (newSizeBytes <= maxEachBytes && newUsedBytes <= totalBytes)
                    || (newSizeBytes <= SMALL_BYTES && newUsedBytes <= totalBytes + totalBytes / 2);
            if (allowed) {
                pool.add(newSizeBytes - sizeBytes);
                sizeBytes = newSizeBytes;
            }
            return allowed;
        }

        boolean add(long bytes) {
            return resize(sizeBytes + bytes);
        }

        void release() {
            pool.add(-sizeBytes);
            sizeBytes = 0;
        }
    }
}
