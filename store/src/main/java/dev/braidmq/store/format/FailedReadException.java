package dev.braidmq.store.format;

import java.io.IOException;

/** A read failed in work that also writes. Unlike a failed write, that leaves nothing in doubt, and may be tried again. */
public final class FailedReadException extends IOException {
    public FailedReadException(IOException cause) {
        super(cause.getMessage(), cause);
    }
}
