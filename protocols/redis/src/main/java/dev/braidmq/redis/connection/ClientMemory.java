package dev.braidmq.redis.connection;

import dev.braidmq.engine.Engine;
import dev.braidmq.shares.FairShares;

/** What one client makes the broker keep for it: unfinished and blocked requests, queued commands and subscriptions. */
final class ClientMemory {
    /** Up to this, a reservation may always grow, so that even a hoarder can send the command that frees the rest. */
    private static final int TINY_BYTES = 4 << 10;

    private final FairShares.Share share;
    private final int maxEachBytes;

    ClientMemory(FairShares all, int maxEachBytes) {
        this.share = all.open();
        this.maxEachBytes = maxEachBytes;
    }

    /** Returns the total for all clients, which has room for a request of the largest size. */
    static FairShares total(Engine engine, int maxEachBytes) {
        long totalBytes = FairShares.totalToHold(
                Math.max(maxEachBytes, Runtime.getRuntime().maxMemory() / 5));
        return engine.openPool(totalBytes).share(Long.MAX_VALUE, 0);
    }

    Reservation open() {
        return new Reservation();
    }

    /** What it keeps for one purpose. */
    final class Reservation {
        private long sizeBytes;

        /** Returns false, and changes nothing, if it may not be so large. */
        boolean resize(long newSizeBytes) {
            long moreBytes = newSizeBytes - sizeBytes;
            boolean allowed = newSizeBytes <= Math.max(sizeBytes, TINY_BYTES)
                    || (newSizeBytes <= maxEachBytes && moreBytes <= share.room());
            if (allowed) {
                share.add(moreBytes);
                sizeBytes = newSizeBytes;
            }
            return allowed;
        }

        boolean add(long bytes) {
            return resize(sizeBytes + bytes);
        }

        void release() {
            share.add(-sizeBytes);
            sizeBytes = 0;
        }
    }
}
