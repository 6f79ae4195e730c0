package dev.braidmq.engine.queue;

import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.delivery.Dispatcher;
import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.delivery.Lease;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.mailbox.QueueEntries;
import dev.braidmq.engine.message.BodyReader;
import dev.braidmq.engine.message.BodyVerifier;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.runtime.Backoff;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.engine.value.Durations;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Works at the head of a queue, one message a step: serves consumers, drops what is over a limit or too old, and answers
 * gets, in that order of preference. A step that needs the disk ends the run, and the reader wakes it again.
 */
public class QueueDispatcher extends Dispatcher {
    /** What the dispatchers of all queues and channels work with. */
    public record Services(
            Scheduler scheduler,
            Recorder recorder,
            EngineClock clock,
            MessageBlobs blobs,
            Statistics statistics,
            Dispatchers dispatchers,
            CursorProgress progress,
            Verdicts verdicts,
            DeadLetterHandler deadLetters) {}
    /** A compressed message that a consumer could not take once it was inflated. */
    private record Declined(Cursor cursor, long offset, int inflatedBytes) {}

    protected final Services services;
    private final Queue queue;
    private final MessagePicker picker;
    private final Runnable deleteQueue;
    private final ActiveConsumers consumers;

    private final ArrayDeque<Subscription> gets = new ArrayDeque<>(0);

    /** The consumer whose next message is being read. */
    private @Nullable Subscription readingFor;

    /** While somebody waits for it, no consumer is served. */
    private @Nullable CompletableFuture<Void> deadHeadsGone;

    private @Nullable BodyReader bodies;
    private @Nullable BodyVerifier verifier;

    private @Nullable Declined declined;
    private @Nullable QueueRetention retention;
    private @Nullable FutureArrivals futureArrivals;

    /** Whether its last run ended at a message that it had yet to read, or at the end of its turn. */
    private boolean unfinished;

    private boolean retired;

    @SuppressWarnings("this-escape") // The consumers only keep the reference.
    public QueueDispatcher(Services services, Queue queue, MessagePicker picker, Runnable deleteQueue) {
        super(services.scheduler, queue, services.statistics.trafficOf(queue));
        this.services = services;
        this.queue = queue;
        this.picker = picker;
        this.deleteQueue = deleteQueue;
        this.consumers = new ActiveConsumers(queue, subscriptions, this);
    }

    public static QueueDispatcher of(Dispatchers dispatchers, Queue queue) {
        return (QueueDispatcher) dispatchers.of(queue);
    }

    @Override
    public final boolean serves(Subscription subscription) {
        return consumers.serves(subscription);
    }

    @Override
    public final void review() {
        reviewRetention();
        wake();
    }
    /** Hears that messages which had been delivered are ready again. */
    public final void messagesCameBack() {
        picker.messagesCameBack();
        wake();
    }
    /** Returns the task that lets go of what the queue has finished. */
    public final QueueRetention retention() {
        if (retention == null) {
            retention = new QueueRetention(services.scheduler, services.recorder, queue);
        }
        return retention;
    }

    final void reviewRetention() {
        if (queue.retainsAny()) {
            retention().review();
        }
    }

    /** Completes once no head is expired or over a limit, or one cannot be read, or the queue is deleted. */
    CompletableFuture<Void> dropDeadHeads() {
        if (deadHeadsGone == null) {
            deadHeadsGone = new CompletableFuture<>();
        }
        wake();
        return deadHeadsGone;
    }

    @Override
    protected final void add(Subscription subscription) {
        markUsed(uptimeMillis());
        if (subscription.isGet()) {
            gets.add(subscription);
            wake();
            return;
        }
        if (subscription.options().exclusive() && queue.settings().singleActiveConsumer()) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, queue.describe() + " in exclusive use");
        }
        requireNoExclusiveConflict(subscription);
        subscriptions.add(subscription);
        consumers.added(subscription);
    }

    @Override
    protected final void remove(Subscription subscription) {
        if (subscription.isGet()) {
            gets.remove(subscription);
            return;
        }
        subscriptions.remove(subscription);
        consumers.removed(subscription);
        if (subscriptions.isEmpty() && !queue.isDeleted() && !services.recorder.isStopping()) {
            markUsed(services.clock.exactUptimeMillis());
            if (queue.spec().autoDelete()) {
                deleteQueue.run();
            } else {
                review();
            }
        }
    }

    @Override
    protected final void resume(Subscription subscription) {
        consumers.resume(subscription);
    }

    @Override
    protected final void arrived(int lane) {
        wake();
    }

    @Override
    protected void settle(Lease lease, Verdict verdict) {
        services.verdicts.pass(queue, lease, verdict);
    }

    @Override
    protected final void finishRequeuing() {
        services.verdicts.putBackRequeued();
        messagesCameBack();
    }

    @Override
    protected final void redeliverAfter(Lease lease, long delayMillis) {
        services.verdicts.redeliverAfter(queue, lease, delayMillis);
    }

    @Override
    protected final List<Subscription> everyone() {
        List<Subscription> all = super.everyone();
        all.addAll(gets);
        return all;
    }

    @Override
    protected final void close() {
        super.close();
        endWaitForDeadHeads();
    }

    @Override
    protected final boolean retire() {
        retired = !unfinished && gets.isEmpty() && deadHeadsGone == null && (retention == null || retention.isIdle());
        if (retired) {
            queue.cursors().forEach(Cursor::shrink);
        }
        return retired;
    }

    @Override
    protected void run() {
        if (retired) {
            // What it had read ahead has arrived.
            return;
        }
        unfinished = true;
        if (readingFor != null) {
            readingFor.diskAnswered();
            readingFor = null;
        }
        try {
            for (int steps = 0; !queue.isDeleted() && beginStep() && step(); steps++) {
                if (steps == SLICE) {
                    postpone();
                    break;
                }
            }
        } catch (IOException e) {
            stopAt(e);
            endWaitForDeadHeads();
            unfinished = false;
        }
        expireIfUnused();
        if (!unfinished || !isUnattended()) {
            services.dispatchers.finishedRun(this);
        }
    }

    /**
     * Hears that the head of a cursor is damaged, and returns whether the queue can go on without it. By default it cannot,
     * since it promises order.
     */
    protected boolean passOver(Cursor damaged) {
        return false;
    }

    /** A consumer may finish what it holds from before the damage, or each attempt would bring all that back. */
    private void stopAt(IOException cause) {
        wakeAfter(RETRY_MILLIS);
        for (Subscription subscription : everyone()) {
            if (cause instanceof DamageException && subscription.heldCount() > 0) {
                wakeAfter(Backoff.MAX_MILLIS);
            } else {
                subscription.fail(cause);
            }
        }
    }

    /** Does one thing, and returns whether there may be another to do now. */
    private boolean step() throws IOException {
        Cursor top = picker.next();
        if (top == null) {
            return endWaitForDeadHeads() || answerEmpty() || finish();
        }
        Subscription next = queue.isPaused() || deadHeadsGone != null ? null : consumers.next();
        if (next != null) {
            boolean stepped = serveOrPassOver(next, top);
            if (!stepped) {
                readingFor = next;
                next.awaitDisk();
            }
            return stepped;
        }
        if (queue.isOverLimitToDrop()) {
            Entry entry = readerOf(top.sequence()).entry(top.head());
            return entry != null && dropHead(top, entry, DeathCause.LENGTH_LIMIT);
        }
        for (Cursor cursor : queue.cursors()) {
            if (cursor.headMayDie()) {
                noteFutureArrivals(cursor);
                Entry entry;
                try {
                    entry = readerOf(cursor.sequence()).entry(cursor.head());
                } catch (DamageException reported) {
                    // The other lanes go on.
                    wakeAfter(RETRY_MILLIS);
                    continue;
                }
                if (entry == null) {
                    return false;
                }
                DeathCause cause = causeOfDeath(cursor, entry, nowMillis());
                if (cause != null) {
                    return dropHead(cursor, entry, cause);
                }
                wakeAt(expiryOf(cursor, entry));
            }
        }
        return endWaitForDeadHeads() || (gets.isEmpty() ? finish() : serve(gets.element(), top));
    }

    private boolean finish() {
        unfinished = false;
        return false;
    }

    /** Returns whether anybody was waiting. */
    private boolean endWaitForDeadHeads() {
        CompletableFuture<Void> awaited = deadHeadsGone;
        deadHeadsGone = null;
        return awaited != null && awaited.complete(null);
    }

    private boolean answerEmpty() {
        Subscription get = gets.peek();
        if (get != null) {
            get.cancel();
            get.consumer().ended();
        }
        return get != null;
    }

    private boolean serveOrPassOver(Subscription subscription, Cursor cursor) throws IOException {
        try {
            return serve(subscription, cursor);
        } catch (DamageException e) {
            if (!passOver(cursor)) {
                throw e;
            }
            return true;
        }
    }

    private boolean serve(Subscription subscription, Cursor cursor) throws IOException {
        long offset = cursor.head();
        Entry entry = readerOf(cursor.sequence()).entry(offset);
        if (entry == null) {
            return false;
        }
        // A message in its very last millisecond still goes to a consumer that is ready for it.
        DeathCause cause = causeOfDeath(cursor, entry, nowMillis() - 1);
        if (cause != null) {
            return dropHead(cursor, entry, cause);
        }
        Message stored = read(cursor, offset, entry);
        if (stored == null || (subscription.options().autoAck() && !verify(stored))) {
            return false;
        }
        if (!accepts(subscription, asLastDeclined(cursor, offset, stored))) {
            return true;
        }
        Message message = stored.origin().isCompressed(stored.envelope())
                        && !subscription.consumer().takesCompressed()
                ? bodies().inflated(stored)
                : stored;
        if (message == null) {
            return false;
        }
        if (!message.equals(stored)) {
            if (!accepts(subscription, message)) {
                declined = new Declined(cursor, offset, message.bodyBytes());
                return true;
            }
            message = bodies().deliverable(message);
        }
        boolean redelivered = cursor.wasDelivered(offset);
        int whenAppended = cursor.returnsWhenAppended(entry);
        int returnCount = queue.countsDeliveries() ? cursor.returnCount(offset, whenAppended) : whenAppended;
        services.progress.deliver(cursor, offset, entry.bodyBytes());
        picker.served(cursor);
        if (subscription.options().autoAck()) {
            services.progress.settle(cursor, offset, entry.bodyBytes());
        }
        if (subscription.isGet()) {
            subscription.cancel();
        } else {
            consumers.served();
        }
        boolean waits = message.envelope().persistent() || queue.countsDeliveries();
        Delivery delivery = new Delivery(
                message, QueueEntries.firstMillis(entry), redelivered, returnCount, waits, null, queue.messageCount());
        subscription.deliver(delivery, cursor.lane(), offset, entry);
        return true;
    }

    /** A message that was declined once inflated is offered by that size alone, so that retries do not inflate it. */
    private Message asLastDeclined(Cursor cursor, long offset, Message stored) {
        return declined != null && declined.cursor.equals(cursor) && declined.offset == offset
                ? stored.sizedAs(declined.inflatedBytes)
                : stored;
    }

    /** One that declines leaves the line until it is resumed. */
    private boolean accepts(Subscription subscription, Message message) {
        boolean accepts = subscription.accepts(message);
        if (!accepts) {
            consumers.suspend(subscription);
        }
        return accepts;
    }

    /** A message that is settled as it is sent cannot come back, so all of it must be sound. False means to wait. */
    private boolean verify(Message message) throws IOException {
        if (message.body() != null) {
            return true;
        }
        if (verifier == null) {
            verifier = services.blobs.bodyVerifier(this::wake);
        }
        return verifier.verify(message);
    }

    private BodyReader bodies() {
        if (bodies == null) {
            bodies = services.blobs.bodyReader(this::wake);
        }
        return bodies;
    }

    private @Nullable DeathCause causeOfDeath(Cursor cursor, Entry head, long atMillis) {
        if (queue.countsDeliveries()
                && cursor.returnCount(cursor.head(), 0) > queue.settings().deliveryLimit()) {
            return DeathCause.DELIVERY_LIMIT;
        }
        return expiryOf(cursor, head) <= atMillis ? DeathCause.EXPIRED : null;
    }

    private void noteFutureArrivals(Cursor cursor) {
        if (cursor.sequence().lastTimeMillis() > nowMillis()) {
            futureArrivals = futureArrivals == null ? new FutureArrivals() : futureArrivals;
            futureArrivals.note(cursor, nowMillis());
        }
    }

    private long expiryOf(Cursor cursor, Entry head) {
        long millis = queue.expiryOf(head);
        return futureArrivals == null || millis == Durations.NEVER
                ? millis
                : millis - futureArrivals.excessMillis(cursor, head);
    }

    /**
     * The dead letter and the settlement share a batch, so a crash neither loses nor doubles the message. One that waits for
     * no target is sent at once, which keeps a flood of them from piling up as pending. Returns false, having done nothing,
     * if it must wait for the disk.
     */
    private boolean dropHead(Cursor cursor, Entry entry, DeathCause cause) throws IOException {
        long offset = cursor.head();
        if (cause.isDroppedBy(queue) || cause.waitsIn(queue) || services.deadLetters.waitsForSpace(queue)) {
            services.deadLetters.die(queue, entry, cause);
        } else if (!beginPublishStep() || !sendDeadLetter(cursor, entry, cause)) {
            return false;
        }
        services.progress.takeAndSettle(cursor, offset, entry.bodyBytes());
        return true;
    }

    /** One that is damaged stays among the pending dead letters, where it holds up nothing. */
    private boolean sendDeadLetter(Cursor cursor, Entry entry, DeathCause cause) throws IOException {
        try {
            Message message = read(cursor, cursor.head(), entry);
            if (message != null) {
                services.deadLetters.send(queue, message, cause, nowMillis());
            }
            return message != null;
        } catch (DamageException reported) {
            services.deadLetters.die(queue, entry, cause);
            return true;
        }
    }

    private @Nullable Message read(Cursor cursor, long offset, Entry entry) throws IOException {
        Message borrowed = services.blobs.borrow(entry);
        if (borrowed != null) {
            return borrowed;
        }
        SequenceReader.Item item = readerOf(cursor.sequence()).item(offset, entry);
        return item == null ? null : services.blobs.readToDeliver(entry, item);
    }

    private void expireIfUnused() {
        long expiresMillis = queue.settings().expiresMillis();
        if (expiresMillis == QueueSettings.NONE || queue.isDeleted() || !subscriptions.isEmpty()) {
            return;
        }
        long leftMillis = usedMillis() + expiresMillis - uptimeMillis();
        if (leftMillis > 0) {
            wakeAfter(leftMillis);
        } else if (beginStep()) {
            deleteQueue.run();
        }
    }
}
