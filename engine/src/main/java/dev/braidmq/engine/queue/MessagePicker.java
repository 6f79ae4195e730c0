package dev.braidmq.engine.queue;

import dev.braidmq.store.index.OffsetSet;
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

    /** Hears which they are, before that. Like the three below, it is called only if the queue has an ordering. */
    default void readyAgain(Cursor cursor, OffsetSet offsets) {}

    /** Hears that a message which a consumer held now waits in its place. */
    default void deferred(Cursor cursor, long offset) {}

    /** Hears that a message is settled, before that is recorded. */
    default void settled(Cursor cursor, long offset) {}

    /** Hears that any number of a cursor's messages have been dropped. */
    default void settledMany(Cursor cursor) {}
}
