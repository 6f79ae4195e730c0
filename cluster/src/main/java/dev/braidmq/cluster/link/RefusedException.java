package dev.braidmq.cluster.link;

import java.io.IOException;

/** The other node understood, and said no. */
public final class RefusedException extends IOException {
    public RefusedException(String reason) {
        super(reason);
    }
}
