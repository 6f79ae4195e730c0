package dev.braidmq.engine;

import dev.braidmq.engine.DeadLettering.Cause;
import dev.braidmq.store.SequenceReader;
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
final class QueueFeed extends Feed {
    private final Queue queue;
    private final ConsumerLine line = new ConsumerLine();
    private final ArrayDeque<Subscription> gets = new ArrayDeque<>(0);

    /** The one consumer that is served, where the queue has a single active one. */
    private @Nullable Subscription chosen;

    /** Whether that one gets no more, since it is to make way for a higher priority once it holds nothing. */
    private boolean yielding;

    /** The consumer whose next message is being read. */
    private @Nullable Subscription readingFor;

    /** While somebody waits for it, no consumer is served. */
    private @Nullable CompletableFuture<Void> deadHeadsGone;

    private @Nullable BodyReader bodies;
    private @Nullable BodyVerifier verifier;

    QueueFeed(Core core, Queue queue) {
        super(core);
        this.queue = queue;
    }

    @Override
    void add(Subscription subscription) {
        usedMillis = core.nowMillis;
        if (subscription.isGet) {
            gets.add(subscription);
            core.agenda.wake(this);
            return;
        }
        if (subscription.options.exclusive() && queue.settings.singleActiveConsumer()) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, queue.describe() + " in exclusive use");
        }
        requireNoExclusiveConflict(subscription);
        subscriptions.add(subscription);
        if (queue.settings.singleActiveConsumer()) {
            choose();
        } else {
            resume(subscription);
        }
    }

    @Override
    void remove(Subscription subscription) {
        if (subscription.isGet) {
            gets.remove(subscription);
            return;
        }
        subscriptions.remove(subscription);
        line.leave(subscription);
        if (queue.deleted || core.stopping) {
            return;
        }
        if (subscription.equals(chosen)) {
            chosen = null;
        }
        if (subscriptions.isEmpty()) {
            usedMillis = core.environment.clock().millis();
            if (queue.spec.autoDelete()) {
                core.delete(queue);
            }
            core.review(queue);
        } else if (queue.settings.singleActiveConsumer()) {
            choose();
        }
    }

    @Override
    void resume(Subscription subscription) {
        if (subscription.isGet || !serves(subscription)) {
            return;
        }
        if (!yielding) {
            line.join(subscription);
            core.agenda.wake(this);
        } else if (subscription.leaseCount == 0) {
            choose();
        }
    }

    boolean serves(Subscription subscription) {
        return !queue.settings.singleActiveConsumer() || subscription.equals(chosen);
    }

    @Override
    List<Subscription> everyone() {
        List<Subscription> all = super.everyone();
        all.addAll(gets);
        return all;
    }

    /** Completes once no head is expired or over a limit, or one cannot be read, or the queue is deleted. */
    CompletableFuture<Void> dropDeadHeads() {
        if (deadHeadsGone == null) {
            deadHeadsGone = new CompletableFuture<>();
        }
        core.agenda.wake(this);
        return deadHeadsGone;
    }

    @Override
    void close() {
        super.close();
        endWaitForDeadHeads();
    }

    @Override
    void run() {
        if (readingFor != null) {
            readingFor.diskAnswered();
            readingFor = null;
        }
        try {
            for (int steps = 0; !queue.deleted && core.beginStep(this, false) && step(); steps++) {
                if (steps == SLICE) {
                    core.agenda.postpone(this);
                    break;
                }
            }
        } catch (IOException e) {
            everyone().forEach(subscription -> fail(subscription, e));
            core.agenda.wakeAt(this, core.nowMillis + RETRY_MILLIS);
            endWaitForDeadHeads();
        }
        expireIfUnused();
    }

    /** Chooses the single active consumer: the longest waiting, and in a quorum queue of the highest priority. */
    private void choose() {
        Subscription best = chosen != null ? chosen : subscriptions.iterator().next();
        if (queue.type == QueueType.QUORUM) {
            for (Subscription waiting : subscriptions) {
                best = waiting.priority > best.priority ? waiting : best;
            }
        }
        yielding = false;
        if (chosen != null && !chosen.equals(best)) {
            line.leave(chosen);
            yielding = chosen.leaseCount > 0;
        }
        if (!yielding) {
            chosen = best;
            resume(best);
        }
    }

    /** Does one thing, and returns whether there may be another to do now. */
    private boolean step() throws IOException {
        Cursor top = queue.firstReady();
        if (top == null) {
            return endWaitForDeadHeads() || answerEmpty();
        }
        Subscription next = queue.paused || deadHeadsGone != null ? null : line.first();
        if (next != null) {
            boolean stepped = serve(next, top);
            if (!stepped) {
                readingFor = next;
                next.awaitsDisk = true;
            }
            return stepped;
        }
        if (queue.isOverLimitToDrop()) {
            Entry entry = readerOf(top).entry(top.head());
            return entry != null && dropHead(top, entry, Cause.LENGTH_LIMIT);
        }
        for (Cursor cursor : queue.cursors) {
            if (cursor.headMayDie()) {
                Entry entry = readerOf(cursor).entry(cursor.head());
                if (entry == null) {
                    return false;
                }
                Cause cause = causeOfDeath(cursor, entry, core.nowMillis);
                if (cause != null) {
                    return dropHead(cursor, entry, cause);
                }
                core.agenda.wakeAt(this, queue.expiryOf(entry));
            }
        }
        return endWaitForDeadHeads() || (!gets.isEmpty() && serve(gets.element(), top));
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
            get.consumer.ended();
        }
        return get != null;
    }

    private boolean serve(Subscription subscription, Cursor cursor) throws IOException {
        long offset = cursor.head();
        Entry entry = readerOf(cursor).entry(offset);
        if (entry == null) {
            return false;
        }
        // A message in its very last millisecond still goes to a consumer that is ready for it.
        Cause cause = causeOfDeath(cursor, entry, core.nowMillis - 1);
        if (cause != null) {
            return dropHead(cursor, entry, cause);
        }
        Message stored = read(cursor, offset, entry);
        if (stored == null || (subscription.options.autoAck() && !verify(stored))) {
            return false;
        }
        if (!accepts(subscription, asLastDeclined(cursor, offset, stored))) {
            return true;
        }
        Message message = stored.origin().isCompressed(stored.envelope()) && !subscription.consumer.takesCompressed()
                ? bodies().inflated(stored)
                : stored;
        if (message == null) {
            return false;
        }
        if (!message.equals(stored)) {
            if (!accepts(subscription, message)) {
                cursor.declined = new Cursor.Declined(offset, message.bodyBytes());
                return true;
            }
            message = bodies().deliverable(message);
        }
        boolean redelivered = cursor.wasDelivered(offset);
        int whenAppended = cursor instanceof SharedCursor ? 0 : QueueEntries.returnCount(entry);
        int returnCount = queue.countsDeliveries() ? cursor.returnCount(offset, whenAppended) : whenAppended;
        cursor.take(offset, entry.bodyBytes());
        queue.served(cursor);
        Cursor.Progress progress = core.progressOf(cursor);
        progress.deliveredTo = Math.max(progress.deliveredTo, offset + 1);
        if (subscription.options.autoAck()) {
            core.settle(cursor, offset, entry.bodyBytes());
        }
        if (subscription.isGet) {
            subscription.cancel();
        } else {
            line.rotate();
        }
        boolean waits = message.envelope().persistent() || queue.countsDeliveries();
        Delivery delivery = new Delivery(
                message, QueueEntries.firstMillis(entry), redelivered, returnCount, waits, null, queue.messageCount());
        subscription.leases.deliver(subscription, delivery, cursor, offset, entry);
        return true;
    }

    /** A message that was declined once inflated is offered by that size alone, so that retries do not inflate it. */
    private static Message asLastDeclined(Cursor cursor, long offset, Message stored) {
        Cursor.Declined declined = cursor.declined;
        return declined == null || declined.offset() != offset
                ? stored
                : new Message(stored.envelope(), declined.inflatedBytes(), null, List.of());
    }

    /** One that declines leaves the line until it is resumed. */
    private boolean accepts(Subscription subscription, Message message) {
        boolean accepts = subscription.consumer.accepts(message);
        if (!accepts) {
            line.leave(subscription);
        }
        return accepts;
    }

    /** A message that is settled as it is sent cannot come back, so all of it must be sound. False means to wait. */
    private boolean verify(Message message) throws IOException {
        if (message.body() != null) {
            return true;
        }
        if (verifier == null) {
            verifier = new BodyVerifier(core, () -> core.agenda.wake(this));
        }
        return verifier.verify(message);
    }

    private BodyReader bodies() {
        if (bodies == null) {
            bodies = new BodyReader(core, () -> core.agenda.wake(this));
        }
        return bodies;
    }

    private @Nullable Cause causeOfDeath(Cursor cursor, Entry head, long atMillis) {
        if (queue.countsDeliveries() && cursor.returnCount(cursor.head(), 0) > queue.settings.deliveryLimit()) {
            return Cause.DELIVERY_LIMIT;
        }
        return queue.expiryOf(head) <= atMillis ? Cause.EXPIRED : null;
    }

    /**
     * The dead letter and the settlement share a batch, so a crash neither loses nor doubles the message. One that waits for
     * no target is sent at once, which keeps a flood of them from piling up as pending. Returns false, having done nothing,
     * if it must wait for the disk.
     */
    private boolean dropHead(Cursor cursor, Entry entry, Cause cause) throws IOException {
        long offset = cursor.head();
        if (DeadLettering.isDropped(queue, cause) || DeadLettering.waitsForTarget(queue, cause)) {
            core.deadLettering.die(queue, entry, cause);
        } else {
            Message message = core.beginStep(this, true) ? read(cursor, offset, entry) : null;
            if (message == null) {
                return false;
            }
            core.deadLettering.send(queue, message, cause, core.nowMillis);
        }
        core.takeAndSettle(cursor, offset, entry.bodyBytes());
        return true;
    }

    private @Nullable Message read(Cursor cursor, long offset, Entry entry) throws IOException {
        Message borrowed = core.blobs.borrow(entry);
        if (borrowed != null) {
            return borrowed;
        }
        SequenceReader.Item item = readerOf(cursor).item(offset, entry);
        return item == null ? null : core.blobs.readToDeliver(entry, item);
    }

    private SequenceReader readerOf(Cursor cursor) {
        if (cursor.reader == null) {
            cursor.reader = core.store.reader(cursor.sequence, () -> core.agenda.wake(this));
        }
        return cursor.reader;
    }

    private void expireIfUnused() {
        long expiresMillis = queue.settings.expiresMillis();
        if (expiresMillis == QueueSettings.NONE || queue.deleted || !subscriptions.isEmpty()) {
            return;
        }
        if (core.nowMillis < usedMillis + expiresMillis) {
            core.agenda.wakeAt(this, usedMillis + expiresMillis);
        } else if (core.beginStep(this, false)) {
            core.delete(queue);
        }
    }
}
