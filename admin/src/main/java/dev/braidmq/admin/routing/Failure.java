package dev.braidmq.admin.routing;

import java.util.concurrent.CompletionException;

/** Ends a request with a status that none of the engine's refusals has. */
public final class Failure extends RuntimeException {
    private final int status;

    public Failure(int status, String reason) {
        super(reason, null, false, false);
        this.status = status;
    }

    /** Returns what a future failed with, without its wrapping. */
    public static Throwable causeOf(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }

    int status() {
        return status;
    }
}
