package dev.braidmq.engine.deadletter;

import dev.braidmq.engine.deadletter.DeadLetterChanges.KeptLane;
import dev.braidmq.engine.message.Amendment;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.CursorProgress;
import dev.braidmq.engine.queue.DeadLetterHandler;
import dev.braidmq.engine.queue.DeathCause;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of a message that dies in a queue, and sends it there.
 *
 * <p>Sending needs the envelope, which may be on disk, and may have to wait for the target. So a message first becomes a
 * <i>pending</i> dead letter: an entry in a sequence of its queue's own, which a {@link DeadLetterSender} empties. Nothing
 * that happens to the queue touches those, and a {@link DeletedQueue} keeps them when it is deleted.
 */
public final class DeadLettering implements DeadLetterHandler {
    /** So much is still sent at once in the disk's reserve. Only a flood is made to wait. */
    private static final long RESERVE_ALLOWANCE_BYTES = 1 << 20;

    private static final int MIN_LETTER_BYTES = 1 << 10;

    final Recorder recorder;
    final Scheduler scheduler;
    private final EngineClock clock;
    final DestinationTable destinations;
    final MessageBlobs blobs;
    final CursorProgress progress;
    final Statistics statistics;
    final DeadLetterRouter router;

    /** For the queues that have pending dead letters. */
    private final Map<Queue, DeadLetterSender> senders = new LinkedHashMap<>();

    private long sentInReserveBytes;

    public DeadLettering(
            Recorder recorder,
            Scheduler scheduler,
            EngineClock clock,
            DestinationTable destinations,
            MessageBlobs blobs,
            CursorProgress progress,
            Statistics statistics,
            DeadLetterRouter router) {
        this.recorder = recorder;
        this.scheduler = scheduler;
        this.clock = clock;
        this.destinations = destinations;
        this.blobs = blobs;
        this.progress = progress;
        this.statistics = statistics;
        this.router = router;
    }

    @Override
    public void die(Cursor cursor, long offset, Entry entry, DeathCause cause) {
        Queue queue = cursor.queue();
        if (cause.isDroppedBy(queue)) {
            statistics.countDropped(queue.vhost(), cause.dropReason(), 1);
            return;
        }
        Sequence pending = queue.deadLetters();
        long end = pending == null ? 0 : pending.endOffset();
        Amendment amendment = cursor.amendmentOf(offset);
        boolean isAmended = !amendment.headers().isEmpty();
        long nowMillis = clock.nowMillis();
        recorder.record(new DeadLetterChanges.Held(
                queue, end, entry.moved(nowMillis, isAmended ? nowMillis : 0, cause.code())));
        if (isAmended) {
            recorder.record(new DeadLetterChanges.Amended(queue, end, amendment));
        }
        wake(queue);
    }

    @Override
    public boolean waitsForSpace(Queue queue) {
        DeadLetterSender sender = senders.get(queue);
        return hasSpentAllowance() || (sender != null && sender.metReserve);
    }

    @Override
    public @Nullable String send(Queue queue, Message message, DeathCause cause, long diedMillis) {
        int costBytes =
                Math.max(MIN_LETTER_BYTES, message.envelope().properties().remaining());
        sentInReserveBytes = router.reserve().applies() ? sentInReserveBytes + costBytes : 0;
        return router.send(queue, message, cause, diedMillis, router.reserve().newGate());
    }

    @Override
    public boolean deleteIfOwing(Queue queue, boolean withHeads) {
        boolean headsMayBeDead = withHeads
                && queue.settings().deadLetterExchange() != null
                && (queue.isOverLimitToDrop() || queue.cursors().stream().anyMatch(Cursor::headMayDie));
        if (!headsMayBeDead && queue.pendingDeadLetterCount() == 0) {
            return false;
        }
        List<KeptLane> lanes = queue.cursors().stream()
                .filter(cursor -> headsMayBeDead && cursor.readyCount() > 0)
                .map(cursor -> new KeptLane(
                        cursor.lane(),
                        cursor.ready().absentBelow(cursor.endOffset()),
                        cursor.sequence().bodyBytes() - cursor.readyBytes()))
                .toList();
        recorder.record(new DeadLetterChanges.DeletedOwing(
                destinations,
                queue.id(),
                queue.vhost(),
                queue.address(),
                queue.settings().forDeadLetters(),
                clock.exactMillis(),
                lanes));
        close(queue);
        wake(destinations.require(queue.id(), Queue.class));
        return true;
    }

    /** Keeps the dead letters of the queues that the next epoch is about to drop. */
    public void prepareForEpoch() {
        destinations.all(Queue.class).stream()
                .filter(queue -> !queue.survivesRestart())
                .forEach(queue -> deleteIfOwing(queue, false));
    }

    /** Goes on with the dead letters that were pending when the broker stopped. */
    public void resume() {
        destinations.all(Queue.class).stream()
                .filter(queue -> queue instanceof DeletedQueue || queue.pendingDeadLetterCount() > 0)
                .forEach(this::wake);
    }

    /** Goes over the pending dead letters of a queue from the start, those that were damaged included. */
    public void retry(Queue queue) {
        close(queue);
        wake(queue);
    }

    public List<WaitingDeadLetters> waiting() {
        return senders.values().stream()
                .map(DeadLetterSender::waiting)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Drops the pending dead letters of the queue or channel at an address and of deleted ones, and returns how many. */
    public long dropPending(Vhost vhost, Address address) {
        long count = 0;
        for (Queue queue : List.copyOf(senders.keySet())) {
            if (queue.vhost().equals(vhost)
                    && queue.address().equals(address)
                    && !queue.isDeleted()
                    && queue.pendingDeadLetterCount() > 0) {
                count += queue.pendingDeadLetterCount();
                recorder.record(new DeadLetterChanges.Dropped(queue));
                close(queue);
                wake(queue);
            }
        }
        return count;
    }

    /** Forgets a queue that has sent all its dead letters, or is gone. */
    void close(Queue queue) {
        DeadLetterSender sender = senders.remove(queue);
        if (sender != null) {
            sender.close();
        }
    }

    /** A pending dead letter has no use for a deadline, so one marks those that have an amendment. */
    static boolean isAmended(Entry pending) {
        return pending.deadlineMillis() != 0;
    }

    private boolean hasSpentAllowance() {
        return sentInReserveBytes >= RESERVE_ALLOWANCE_BYTES && router.reserve().applies();
    }

    private void wake(Queue queue) {
        DeadLetterSender sender = senders.computeIfAbsent(queue, absent -> new DeadLetterSender(this, queue));
        sender.metReserve |= hasSpentAllowance();
        sender.wake();
    }
}
