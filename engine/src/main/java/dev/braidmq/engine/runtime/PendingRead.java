package dev.braidmq.engine.runtime;

import dev.braidmq.engine.value.Refusal;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A session's command that may have to wait for the disk. Its future completes on the engine thread, at once if it can,
 * and fails with a {@link Refusal} or an IOException. Cancel it to spare the work.
 */
public final class PendingRead<T> extends Task {
    public interface Step<T> {
        /** Returns the result, or null after arranging for the read to be woken. */
        @Nullable
        T attempt(Task pending) throws IOException;
    }

    final CompletableFuture<T> result = new CompletableFuture<>();
    private final PendingReads owner;
    private final Step<T> step;

    PendingRead(Scheduler scheduler, PendingReads owner, Step<T> step) {
        super(scheduler);
        this.owner = owner;
        this.step = step;
    }

    @Override
    protected void run() {
        if (owner.isClosed()) {
            result.cancel(false);
        }
        if (result.isDone() || !beginStep()) {
            return;
        }
        try {
            T outcome = step.attempt(this);
            if (outcome != null) {
                result.complete(outcome);
            }
        } catch (IOException | Refusal e) {
            result.completeExceptionally(e);
        }
    }
}
