package dev.braidmq.rocketmq.connection;

import java.util.LinkedHashSet;
import java.util.Set;

/** Bounds the memory of large frames that are arriving. Each gets room for all of itself, in turn, so each can finish. */
final class LargeFrames {
    /** One frame's room, or its place in the line. */
    final class Claim {
        private final int sizeBytes;
        private final Runnable onGranted;

        private Claim(int sizeBytes, Runnable onGranted) {
            this.sizeBytes = sizeBytes;
            this.onGranted = onGranted;
        }

        void release() {
            if (!waiting.remove(this)) {
                freeBytes += sizeBytes;
            }
            grant();
        }
    }

    final int totalBytes;

    private final Set<Claim> waiting = new LinkedHashSet<>();
    private int freeBytes;

    LargeFrames(int totalBytes) {
        this.totalBytes = totalBytes;
        this.freeBytes = totalBytes;
    }

    /** Asks for room. The callback runs once there is some, which may be before this returns. */
    Claim claim(int sizeBytes, Runnable onGranted) {
        Claim claim = new Claim(sizeBytes, onGranted);
        waiting.add(claim);
        grant();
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
