package dev.braidmq.engine.session;

import dev.braidmq.engine.access.Token;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Task;
import org.jspecify.annotations.Nullable;

/** Ends a session when its token runs out, and counts the token's memory until then. */
final class TokenExpiry extends Task {
    private final Session session;
    private long memoryBytes;

    TokenExpiry(Scheduler scheduler, Session session) {
        super(scheduler);
        this.session = session;
    }

    /** Goes by a token in place of the one before. With none, it lets go. */
    void follow(@Nullable Token token) {
        long former = memoryBytes;
        memoryBytes = token == null ? 0 : token.scopes().memoryBytes();
        session.parts.memory().add(memoryBytes - former);
        cancelAlarm();
        if (token != null) {
            wakeAt(token.expiryMillis());
        }
    }

    /** A new token may have come since the alarm went off, and has then set another. */
    @Override
    protected void run() {
        if (!hasAlarm()) {
            session.terminate(Token.EXPIRED);
        }
    }
}
