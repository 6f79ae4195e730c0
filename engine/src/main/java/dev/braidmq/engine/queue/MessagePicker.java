package dev.braidmq.engine.queue;

import org.jspecify.annotations.Nullable;

/** Chooses which of a queue's ready messages goes to a consumer next. Volatile. */
public interface MessagePicker {
    /** Returns the cursor whose head is the next message, or null if there is none to deliver now. */
    @Nullable
    Cursor next();
    /** Hears that a consumer has been given the head of a cursor. */
    default void served(Cursor cursor) {}
    /** Hears that messages which had been delivered are ready again. */
    default void messagesCameBack() {}
}
