package dev.braidmq.engine.deadletter;

import dev.braidmq.engine.message.Amendment;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.DeathCause;
import dev.braidmq.engine.queue.PriorityPicker;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.routing.MovesInReserve;
import dev.braidmq.engine.runtime.Backoff;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends one queue's pending dead letters, in the order that they died. Each leaves in the batch in which it arrives. A few
 * that must wait are passed over, so that one routing key does not hold up the others.
 */
final class DeadLetterSender extends Task {

    private static final Logger LOG = LoggerFactory.getLogger(DeadLetterSender.class);

    /** How many it passes over. Their envelopes are in memory. */
    private static final int MAX_WAITING = 32;

    private record Waiting(long offset, Entry entry, Message message) {}

    private final DeadLettering owner;
    private final Queue queue;
    private final List<Waiting> waiting = new ArrayList<>(0);
    private final Backoff backoff = new Backoff();
    private final MovesInReserve.Gate gate;

    /** All pending dead letters below it are waiting or damaged. */
    private long nextOffset;

    private @Nullable String obstacle;
    private boolean closed;

    /** Whether it may have dead letters that would have been sent at once but for the disk, which none may overtake. */
    boolean metReserve;

    DeadLetterSender(DeadLettering owner, Queue queue) {
        super(owner.scheduler);
        this.owner = owner;
        this.queue = queue;
        this.gate = owner.router.reserve().newGate();
    }

    /** Returns what its dead letters wait for, or null if they do not. */
    @Nullable
    WaitingDeadLetters waiting() {
        return obstacle == null || queue.isDeleted()
                ? null
                : new WaitingDeadLetters(
                        queue.vhost().name(),
                        queue.name(),
                        queue instanceof DeletedQueue,
                        queue.pendingDeadLetterCount(),
                        obstacle);
    }

    /** A read that is under way may still wake it, when another has taken its place. */
    void close() {
        closed = true;
        cancelAlarm();
    }

    @Override
    protected void run() {
        if (queue.isDeleted()) {
            owner.close(queue);
        }
        if (closed || !retryWaiting()) {
            return;
        }
        try {
            for (Slice slice = Slice.counted(); beginPublishStep() && step(); ) {
                if (slice.isOverAfter(Slice.DECISION)) {
                    postpone();
                    break;
                }
            }
        } catch (IOException e) {
            // The store has reported it.
            LOG.debug("Dead letters wait at one that cannot be read", e);
            wakeAfter(RETRY_MILLIS);
        }
        if (!waiting.isEmpty() && !closed) {
            wakeAfter(backoff.nextMillis());
        }
    }

    /** Returns false if the disk is too far behind to try them all. */
    private boolean retryWaiting() {
        String first = null;
        for (Iterator<Waiting> all = waiting.iterator(); all.hasNext(); ) {
            if (!beginPublishStep()) {
                return false;
            }
            Waiting one = all.next();
            String found = send(one.offset, one.entry, one.message);
            if (found == null) {
                all.remove();
            }
            first = first != null ? first : found;
        }
        obstacle = first;
        return true;
    }

    /** Does one thing, and returns whether there may be another to do now. */
    private boolean step() throws IOException {
        Cursor left = queue instanceof DeletedQueue ? new PriorityPicker(queue).next() : null;
        if (left != null) {
            return lookAtHead((DeletedQueue) queue, left);
        }
        Sequence pending = queue.deadLetters();
        long offset = pending == null ? 0 : pending.nextKept(nextOffset);
        if (pending == null || offset >= pending.endOffset()) {
            if (waiting.isEmpty()) {
                finish();
            }
            return false;
        }
        return waiting.size() < MAX_WAITING && sendNext(pending, offset);
    }

    private boolean sendNext(Sequence pending, long offset) throws IOException {
        SequenceReader reader = readerOf(pending);
        Entry entry = null;
        SequenceReader.Item item;
        try {
            entry = reader.entry(offset);
            item = entry == null ? null : reader.item(offset, entry);
        } catch (DamageException reported) {
            // It stays until it is given up or its queue is deleted, and the others go on.
            nextOffset = entry == null ? pending.pageOf(offset).endOffset() : offset + 1;
            return true;
        }
        if (entry == null || item == null) {
            return false;
        }
        Message message = owner.blobs.read(entry, item);
        if (DeadLettering.isAmended(entry)) {
            message = owner.blobs
                    .withOrigin(message)
                    .withHeaders(queue.letterAmendments().of(offset).headers());
        }
        String found = send(offset, entry, message);
        if (found != null) {
            waiting.add(new Waiting(offset, entry, message.detached()));
            obstacle = obstacle != null ? obstacle : found;
        }
        nextOffset = offset + 1;
        return true;
    }

    private @Nullable String send(long offset, Entry entry, Message message) {
        String found = gate.obstacle();
        if (found == null) {
            found = owner.router.send(queue, message, DeathCause.of(entry), entry.timeMillis(), gate);
        }
        if (found == null) {
            owner.recorder.record(new DeadLetterChanges.Sent(queue, offset, entry.bodyBytes()));
            if (DeadLettering.isAmended(entry)) {
                owner.recorder.record(new DeadLetterChanges.Amended(queue, offset, Amendment.NONE));
            }
            backoff.reset();
        }
        return found;
    }

    /** Dead-letters a head that was dead when its queue was deleted. At the first that was not, or that is damaged, the lane is dropped. */
    private boolean lookAtHead(DeletedQueue deleted, Cursor cursor) throws IOException {
        Entry entry;
        try {
            entry = readerOf(cursor.sequence()).entry(cursor.head());
        } catch (DamageException reported) {
            owner.progress.dropReady(cursor, DropReason.DELETED);
            return true;
        }
        if (entry == null) {
            return false;
        }
        boolean overLimit = deleted.isOverLimitToDrop();
        if (overLimit || deleted.expiryOf(entry) <= deleted.deletedMillis) {
            owner.die(cursor, cursor.head(), entry, overLimit ? DeathCause.LENGTH_LIMIT : DeathCause.EXPIRED);
            owner.progress.takeAndSettle(cursor, cursor.head(), entry.bodyBytes());
        } else {
            owner.progress.dropReady(cursor, DropReason.DELETED);
        }
        return true;
    }

    private void finish() {
        if (queue instanceof DeletedQueue) {
            owner.statistics.countDropped(
                    queue.vhost(), DropReason.DELETED, queue.messageCount() + queue.pendingDeadLetterCount());
            owner.recorder.record(owner.destinations.deletionOf(queue));
        } else if (queue.pendingDeadLetterCount() > 0) {
            // Only damaged ones are left. It stays, so that a purge finds them.
            nextOffset = 0;
            metReserve = false;
            wakeAfter(RETRY_MILLIS);
            return;
        }
        owner.close(queue);
    }
}
