package dev.braidmq.engine.queue;

import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.value.Durations;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Drops or dead-letters the heads of a queue that have expired, have come back too often, or are over a limit. */
final class DeadHeads {
    /** What a look at the heads came to. */
    enum Outcome {
        DROPPED_ONE,
        WAITS_FOR_DISK,
        ALL_ALIVE
    }

    private final Queue queue;
    private final CursorProgress progress;
    private final DeadLetterHandler deadLetters;
    private final HeadReader reader;
    private final Task dispatcher;

    /** It passes from one of the queue's dispatchers to the next. */
    @Nullable
    FutureArrivals futureArrivals;

    DeadHeads(Queue queue, CursorProgress progress, DeadLetterHandler deadLetters, HeadReader reader, Task dispatcher) {
        this.queue = queue;
        this.progress = progress;
        this.deadLetters = deadLetters;
        this.reader = reader;
        this.dispatcher = dispatcher;
    }

    /** Drops the next message if the queue is over a limit, or else any dead head. It sets the alarm for the living ones. */
    Outcome dropOne(Cursor next) throws IOException {
        if (queue.isOverLimitToDrop()) {
            Entry entry = reader.entry(next);
            return outcomeOf(entry != null && drop(next, next.head(), entry, DeathCause.LENGTH_LIMIT));
        }
        for (Cursor cursor : queue.cursors()) {
            Outcome outcome = cursor.headMayDie() ? dropIfDead(cursor) : Outcome.ALL_ALIVE;
            if (outcome != Outcome.ALL_ALIVE) {
                return outcome;
            }
        }
        return Outcome.ALL_ALIVE;
    }

    private Outcome dropIfDead(Cursor cursor) throws IOException {
        noteFutureArrivals(cursor);
        Entry entry;
        try {
            entry = reader.entry(cursor);
        } catch (DamageException reported) {
            // The other lanes go on.
            dispatcher.wakeAfter(Task.RETRY_MILLIS);
            return Outcome.ALL_ALIVE;
        }
        if (entry == null) {
            return Outcome.WAITS_FOR_DISK;
        }
        DeathCause cause = causeOfDeath(cursor, cursor.head(), entry, dispatcher.nowMillis());
        if (cause != null) {
            return outcomeOf(drop(cursor, cursor.head(), entry, cause));
        }
        dispatcher.wakeAt(expiryOf(cursor, cursor.head(), entry));
        return Outcome.ALL_ALIVE;
    }

    private static Outcome outcomeOf(boolean dropped) {
        return dropped ? Outcome.DROPPED_ONE : Outcome.WAITS_FOR_DISK;
    }

    @Nullable
    DeathCause causeOfDeath(Cursor cursor, long offset, Entry entry, long atMillis) {
        if (cursor.isPastDeliveryLimit(offset)) {
            return DeathCause.DELIVERY_LIMIT;
        }
        return expiryOf(cursor, offset, entry) <= atMillis ? DeathCause.EXPIRED : null;
    }

    private void noteFutureArrivals(Cursor cursor) {
        if (cursor.sequence().lastTimeMillis() > dispatcher.nowMillis()) {
            futureArrivals = FutureArrivals.note(futureArrivals, cursor, dispatcher.nowMillis());
        }
    }

    private long expiryOf(Cursor cursor, long offset, Entry entry) {
        long millis = queue.expiryOf(entry);
        return futureArrivals == null || millis == Durations.NEVER
                ? millis
                : millis - futureArrivals.excessMillis(cursor, offset, entry);
    }

    /**
     * The dead letter and the settlement share a batch, so a crash neither loses nor doubles the message. One that waits for
     * no target is sent at once, which keeps a flood of them from piling up as pending. Returns false, having done nothing,
     * if it must wait for the disk.
     */
    boolean drop(Cursor cursor, long offset, Entry entry, DeathCause cause) throws IOException {
        if (cause.isDroppedBy(queue) || cause.waitsIn(queue) || deadLetters.waitsForSpace(queue)) {
            deadLetters.die(cursor, offset, entry, cause);
        } else if (!dispatcher.beginPublishStep() || !sendDeadLetter(cursor, offset, entry, cause)) {
            return false;
        }
        progress.takeAndSettle(cursor, offset, entry.bodyBytes());
        return true;
    }

    /** One that is damaged stays among the pending dead letters, where it holds up nothing. */
    private boolean sendDeadLetter(Cursor cursor, long offset, Entry entry, DeathCause cause) throws IOException {
        try {
            Message message = reader.message(cursor, offset, entry);
            if (message != null) {
                deadLetters.send(
                        queue,
                        message.withHeaders(cursor.amendmentOf(offset).headers()),
                        cause,
                        dispatcher.nowMillis());
            }
            return message != null;
        } catch (DamageException reported) {
            deadLetters.die(cursor, offset, entry, cause);
            return true;
        }
    }
}
