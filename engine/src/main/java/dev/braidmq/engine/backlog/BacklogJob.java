package dev.braidmq.engine.backlog;

import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.runtime.PendingRead;
import dev.braidmq.engine.runtime.PendingReads;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.value.Refusal;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Long work that an operator asked for, done as a {@link PendingRead} in slices between the clients' commands. */
abstract class BacklogJob<T> implements PendingRead.Step<T> {
    final BacklogServices services;
    private @Nullable Task task;
    private @Nullable T result;
    private Slice slice = Slice.counted();

    BacklogJob(BacklogServices services) {
        this.services = services;
    }

    /** Does a bounded amount. Unless it calls {@link #finish}, it sees to it that it will be woken. */
    abstract void work() throws IOException;

    /** It is about to do its first work. */
    void acquire() {}

    /** It has ended, however that came about. */
    void release() {}

    @SuppressWarnings("FutureReturnValueIgnored") // The caller has the outcome.
    final CompletableFuture<T> start(PendingReads reads, Rights rights) {
        String user = rights.principal().name();
        services.budget().totals().beginJob(user);
        try {
            acquire();
        } catch (Refusal busy) {
            services.budget().totals().endJob(user);
            throw busy;
        }
        CompletableFuture<T> outcome = reads.start(this);
        outcome.whenComplete((value, failure) -> {
            services.budget().totals().endJob(user);
            release();
        });
        return outcome;
    }

    /** Returns what the run at hand may do. */
    final Slice slice() {
        return slice;
    }

    final void wake() {
        Objects.requireNonNull(task).wake();
    }
    /** Goes on once the clients have had their turn. */
    final void postpone() {
        Objects.requireNonNull(task).postpone();
    }
    /** Starts a step that adds a message. If the disk is too far behind it returns false, and the job goes on later. */
    final boolean beginStep() {
        return Objects.requireNonNull(task).beginPublishStep();
    }

    final void finish(T value) {
        result = value;
    }

    @Override
    public final @Nullable T attempt(Task pending) throws IOException {
        task = pending;
        slice = Slice.counted();
        work();
        return result;
    }
}
