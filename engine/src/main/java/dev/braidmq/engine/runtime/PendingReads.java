package dev.braidmq.engine.runtime;

import java.util.concurrent.CompletableFuture;

/** Starts one session's {@link PendingRead}s, and cancels those that outlast the session. */
public final class PendingReads {
    private final Scheduler scheduler;
    private final EngineClock clock;

    private boolean closed;

    public PendingReads(Scheduler scheduler, EngineClock clock) {
        this.scheduler = scheduler;
        this.clock = clock;
    }

    public <T> CompletableFuture<T> start(PendingRead.Step<T> step) {
        PendingRead<T> pending = new PendingRead<>(scheduler, this, step);
        clock.refresh();
        pending.run();
        return pending.result;
    }

    public void close() {
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }
}
