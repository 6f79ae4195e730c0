package dev.braidmq.engine;

import dev.braidmq.engine.DeadLettering.Cause;
import dev.braidmq.store.index.Entry;
import org.jspecify.annotations.Nullable;

/** A message that a consumer holds. One read straight from a topic has no cursor, and only takes up credit. */
final class Lease {
    /** How often a channel's message goes back to its old place, which keeps order across a consumer's restart. */
    private static final int RETURNS_IN_PLACE = 2;

    final long tag;
    final Subscription subscription;
    final @Nullable Cursor cursor;
    final long offset;
    final Entry entry;

    /** The entry's, which has left the CPU's cache by the time of most acknowledgements. */
    private final int bodyBytes;

    /** How often the message had come back before this delivery. */
    final int returnCount;

    final long sinceMillis;

    /** When its time to be held began, which is later than its delivery once it has been renewed. */
    long renewedMillis;

    /** Whether rejecting it keeps it as a dead letter, even if its queue has no dead-letter exchange. */
    boolean givenUp;

    /** Its neighbours in {@link HeldLeases}. */
    @Nullable
    Lease older;

    @Nullable
    Lease newer;

    @Nullable
    Lease nextInBucket;

    Lease(
            long tag,
            Subscription subscription,
            @Nullable Cursor cursor,
            long offset,
            Entry entry,
            int returnCount,
            long nowMillis) {
        this.tag = tag;
        this.subscription = subscription;
        this.cursor = cursor;
        this.offset = offset;
        this.entry = entry;
        this.bodyBytes = entry.bodyBytes();
        this.returnCount = returnCount;
        this.sinceMillis = nowMillis;
        this.renewedMillis = nowMillis;
    }

    /** Returns how long it may be held, or 0 for ever: the consumer's choice, the queue's or the broker's. */
    long timeoutMillis() {
        long queues = subscription.mailbox.settings.consumerTimeoutMillis();
        if (subscription.leaseMillis != QueueSettings.NONE) {
            return subscription.leaseMillis;
        }
        return queues != QueueSettings.NONE ? queues : subscription.leases.core.options.leaseTimeoutMillis();
    }

    /** Makes a verdict take effect on the message. */
    void pass(Verdict verdict, Returns returns) {
        // A limit on a topic may have removed the message meanwhile.
        if (cursor == null || cursor.queue.deleted || (verdict != Verdict.ACKNOWLEDGE && !cursor.isUnsettled(offset))) {
            return;
        }
        Core core = subscription.leases.core;
        Queue queue = cursor.queue;
        if (verdict == Verdict.REQUEUE && returnCount >= RETURNS_IN_PLACE && queue instanceof Channel) {
            // A channel has no delivery limit, so a message that keeps coming back must make way for the others.
            core.arrivals.append(
                    queue, Channel.RETRY_LANE, entry.moved(QueueEntries.firstMillis(entry), 0, returnCount + 1L));
            core.settle(cursor, offset, bodyBytes);
            return;
        }
        if (verdict == Verdict.REQUEUE && returnCount < queue.settings.deliveryLimit()) {
            if (queue.countsDeliveries()) {
                core.record(new CursorChanges.Returned(cursor, offset, returnCount + 1));
            }
            returns.add(cursor, offset, bodyBytes);
            core.review(queue);
            return;
        }
        if (verdict == Verdict.REQUEUE) {
            core.deadLettering.die(queue, entry, Cause.DELIVERY_LIMIT);
        } else if (verdict == Verdict.REJECT) {
            core.deadLettering.die(queue, entry, givenUp ? Cause.GIVEN_UP : Cause.REJECTED);
        }
        core.settle(cursor, offset, bodyBytes);
    }

    /** Sets a timer that will bring the message back to its queue. The caller settles it in the same batch. */
    void setTimer(long delayMillis) {
        if (cursor != null && !cursor.queue.deleted && cursor.isUnsettled(offset)) {
            long targetId = cursor.queue instanceof Channel channel ? channel.timerId : cursor.queue.id;
            Entry first = entry.moved(QueueEntries.firstMillis(entry), 0, 0);
            subscription.leases.core.timerFeed.delay(first, delayMillis, targetId, returnCount + 1);
        }
    }
}
