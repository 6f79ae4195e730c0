package dev.braidmq.embed;

import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import org.jspecify.annotations.Nullable;

/**
 * Holds publishes from the call until the commit, and makes callers wait while it is full. Any thread may call it.
 *
 * <p>Futures complete in a pool of their own. It is a fork-join pool because that adds a thread when a callback waits for
 * another future, where a plain one would wait for ever.
 */
final class Outbox {
    private static final long MAX_BYTES = 8 << 20;

    /** How many futures may wait behind a slow callback before callers wait too. */
    private static final int MAX_UNREPORTED = 1 << 16;

    private final Bridge bridge;
    private final Sender sender;
    private final Threads threads = new Threads("futures");
    private final ForkJoinPool futures = new ForkJoinPool(1, threads::inPool, null, true);

    // Guarded by this.

    private final ArrayDeque<PendingPublish> waiting = new ArrayDeque<>();

    /** Those that the sender has taken, oldest first. */
    private final ArrayDeque<PendingPublish> taken = new ArrayDeque<>();

    private long heldBytes;
    private int unreported;
    private boolean senderAwake;
    private boolean closing;
    private @Nullable String closedBecause;

    Outbox(Bridge bridge, int maxBodyBytes) {
        this.bridge = bridge;
        this.sender = new Sender(bridge, this, maxBodyBytes);
    }

    synchronized CompletableFuture<Void> add(PendingPublish publish) {
        try {
            while (closedBecause == null && !hasRoom(publish)) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return CompletableFuture.failedFuture(error(publish.address, "interrupted while waiting for the disk"));
        }
        if (closedBecause != null) {
            return CompletableFuture.failedFuture(error(publish.address, closedBecause));
        }
        heldBytes += publish.costBytes;
        waiting.add(publish);
        if (!senderAwake) {
            senderAwake = true;
            bridge.execute(sender::send);
        }
        return publish.future;
    }

    /** From now on a full disk fails publishes and rates do not hold them back, since either would hold up the close. */
    void beginClosing() {
        synchronized (this) {
            closing = true;
        }
        bridge.execute(sender::send);
    }

    /** Takes no more, and waits until all that it has taken is committed or has failed. */
    synchronized void drain(String reason) {
        refuseMore(reason);
        boolean interrupted = false;
        while (heldBytes > 0) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Fails all that is left, once the engine thread has ended. */
    synchronized void abandon(String reason) {
        refuseMore(reason);
        taken.addAll(waiting);
        waiting.clear();
        taken.forEach(publish -> publish.refusal = reason);
        finish(taken.size());
    }

    /** Runs a task that completes one of the application's futures. */
    void report(Runnable task) {
        futures.execute(task);
    }

    /** Waits for the callbacks, unless one of them calls it. */
    void close() {
        futures.shutdown();
        if (!threads.includeCurrent()) {
            threads.awaitEnd();
        }
    }

    synchronized boolean isClosing() {
        return closing;
    }

    /** Gives the sender its next publish. After a null, it is woken for the one that follows. */
    synchronized @Nullable PendingPublish next() {
        PendingPublish publish = waiting.poll();
        senderAwake = publish != null;
        if (publish != null) {
            taken.add(publish);
        }
        return publish;
    }

    /** Reports the outcomes of so many of the oldest publishes. */
    synchronized void finish(int count) {
        for (int i = 0; i < count && !taken.isEmpty(); i++) {
            PendingPublish publish = taken.remove();
            heldBytes -= publish.costBytes;
            unreported++;
            futures.execute(reportOf(publish.future, publish.address, publish.refusal));
        }
        notifyAll();
    }

    /** It holds no body, so that the memory is free however slow the callbacks are. */
    private Runnable reportOf(CompletableFuture<Void> future, Address address, @Nullable String refusal) {
        return () -> {
            countReported();
            if (refusal == null) {
                future.complete(null);
            } else {
                future.completeExceptionally(error(address, refusal));
            }
        };
    }

    private RuntimeException error(Address address, String reason) {
        return bridge.error("publish to " + address, reason);
    }

    private synchronized void countReported() {
        if (unreported-- == MAX_UNREPORTED) {
            notifyAll();
        }
    }

    /** A callback never waits for callbacks, and a message larger than the whole goes alone. */
    private boolean hasRoom(PendingPublish publish) {
        return (heldBytes == 0 || heldBytes + publish.costBytes <= MAX_BYTES)
                && (unreported < MAX_UNREPORTED || threads.includeCurrent());
    }

    private void refuseMore(String reason) {
        closedBecause = closedBecause == null ? reason : closedBecause;
        notifyAll();
    }
}
