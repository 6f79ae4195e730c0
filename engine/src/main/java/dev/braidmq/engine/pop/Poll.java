package dev.braidmq.engine.pop;

import dev.braidmq.engine.runtime.Slice;
import java.util.concurrent.CompletableFuture;

/** A request that has yet to be answered. */
final class Poll {
    private static final int OWN_BYTES = 1024;

    final Pops owner;
    final PopRequest request;
    final PopReader reader;
    final CompletableFuture<Popped> result = new CompletableFuture<>();

    /** The uptime at which its wait is over. */
    final long deadlineMillis;

    Poll(Pops owner, PopRequest request, PopReader reader, long uptimeMillis) {
        this.owner = owner;
        this.request = request;
        this.reader = reader;
        this.deadlineMillis = uptimeMillis + Math.max(0, Math.min(request.waitMillis(), Pops.MAX_WAIT_MILLIS));
    }

    int maxCount() {
        return Math.min(request.maxCount(), Slice.MAX_DECISIONS);
    }

    /** Whether its leases get a {@link Holder}. */
    boolean isHeld() {
        return request.renewFor() != null || (request.inOrder() && request.attemptId() != null);
    }

    /** Returns the memory that it takes, with room for its holder. */
    long memoryBytes() {
        return OWN_BYTES + (isHeld() ? Holder.priceOf(request, maxCount()) : 0);
    }
}
