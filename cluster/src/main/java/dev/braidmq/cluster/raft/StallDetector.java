package dev.braidmq.cluster.raft;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices that a leader's own log has stopped syncing. One thread uses it. */
final class StallDetector {
    private static final Logger LOG = LoggerFactory.getLogger(StallDetector.class);

    private long awaitedIndex = -1;
    private long sinceNanos;
    private boolean wasStalled;

    /** Says whether an entry has been the next to be synced for too long. */
    boolean check(long syncedIndex, long lastIndex, long nowNanos) {
        if (syncedIndex < lastIndex && awaitedIndex != syncedIndex + 1) {
            awaitedIndex = syncedIndex + 1;
            sinceNanos = nowNanos;
        }
        boolean isStalled = syncedIndex < awaitedIndex && nowNanos - sinceNanos > RatisSettings.STALL_TIMEOUT.toNanos();
        if (isStalled && !wasStalled) {
            LOG.warn(
                    "The disk has synced nothing for {} s; giving up the lead",
                    RatisSettings.STALL_TIMEOUT.toSeconds());
        }
        wasStalled = isStalled;
        return isStalled;
    }
}
