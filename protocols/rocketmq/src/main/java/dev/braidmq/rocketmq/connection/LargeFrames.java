package dev.braidmq.rocketmq.connection;

import dev.braidmq.shares.FairShares;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Bounds the memory of large frames that are arriving. Each gets room for all of itself, in turn, so each can finish. A
 * modest frame passes the line through a reserve of its own, so it neither waits for those who send the most nor delays them.
 */
public final class LargeFrames {
    /** One frame's room, or its place in the line. */
    public final class Claim {
        private final int sizeBytes;
        private final Runnable onGranted;
        private final FairShares.Share ofReserve = reserve.open();

        private Claim(int sizeBytes, Runnable onGranted) {
            this.sizeBytes = sizeBytes;
            this.onGranted = onGranted;
        }

        public void release() {
            if (ofReserve.held() > 0) {
                ofReserve.release();
            } else if (!waiting.remove(this)) {
                freeBytes += sizeBytes;
            }
            grant();
        }
    }

    final int totalBytes;

    private final Set<Claim> waiting = new LinkedHashSet<>();
    private final FairShares reserve;
    private int freeBytes;

    public LargeFrames(int totalBytes) {
        this.totalBytes = totalBytes;
        this.freeBytes = totalBytes;
        this.reserve = new FairShares(totalBytes / 4, totalBytes / 32, 0);
    }

    /** Asks for room. The callback runs once there is some, which may be before this returns. */
    public Claim claim(int sizeBytes, Runnable onGranted) {
        Claim claim = new Claim(sizeBytes, onGranted);
        if ((!waiting.isEmpty() || sizeBytes > freeBytes) && claim.ofReserve.tryAdd(sizeBytes)) {
            onGranted.run();
        } else {
            waiting.add(claim);
            grant();
        }
        return claim;
    }

    private void grant() {
        while (!waiting.isEmpty() && waiting.iterator().next().sizeBytes <= freeBytes) {
            Claim first = waiting.iterator().next();
            waiting.remove(first);
            freeBytes -= first.sizeBytes;
            first.onGranted.run();
        }
    }
}
