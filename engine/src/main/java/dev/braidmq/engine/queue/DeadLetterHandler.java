package dev.braidmq.engine.queue;

import dev.braidmq.engine.message.Message;
import dev.braidmq.store.index.Entry;
import org.jspecify.annotations.Nullable;

/** Takes over the messages that die in a queue. */
public interface DeadLetterHandler {
    /**
     * Drops a message or makes it a pending dead letter, without reading it. The caller settles it in the same batch.
     */
    void die(Cursor cursor, long offset, Entry entry, DeathCause cause);
    /** Whether a queue's dead letters may have to wait for disk space, so that none may be sent at once. */
    boolean waitsForSpace(Queue queue);

    /**
     * Sends a dead letter, or puts it in the undeliverable store. If it is to wait instead, nothing is done, and the
     * result says what it waits for.
     */
    @Nullable
    String send(Queue queue, Message message, DeathCause cause, long diedMillis);
    /**
     * Deletes a queue that owes dead letters, and leaves what it takes to send them. Returns false, having done
     * nothing, if it owes none.
     *
     * @param withHeads whether ready messages that are expired or over a limit count as owed
     */
    boolean deleteIfOwing(Queue queue, boolean withHeads);
}
