package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.view.DropReason;
import dev.braidmq.store.index.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Some consumers of one session and the messages that they hold, numbered together from 1: an AMQP channel's worth.
 * Volatile.
 */
public final class Leases {
    /** The most that may be held at once, whatever the prefetch: as many as a client can ask for. */
    public static final int MAX_HELD = 65_535;

    /** How often held messages are checked against timeouts, which a policy can change at any time. */
    private static final long TIMEOUT_CHECK_MILLIS = 1000;

    /** Hears that a message has been held too long. The listener is to give it back, or close the leases. */
    public interface Listener {
        void timedOut(long tag, long timeoutMillis);
    }

    final Core core;

    final Session session;
    final int number;
    final ArrayDeque<Subscription> subscriptions = new ArrayDeque<>(1);

    /** The consumers that found no credit here, or no room in their connection. */
    private final List<Subscription> denied = new ArrayList<>(0);

    private final Listener listener;
    private final HeldLeases held = new HeldLeases();
    private final Chore timeouts = new Timeouts();
    private long lastTag;

    /** Counts those that an open transaction has taken out of {@link #held}, too. */
    int heldCount;

    int sharedPrefetch;
    private int consumedCount;
    private boolean deniedCredit;

    Leases(Session session, int number, Listener listener) {
        this.number = number;
        this.session = session;
        this.core = session.core;
        this.listener = listener;
    }

    /** Adds a consumer. Deliveries start after the call has returned. */
    public Subscription subscribe(String queue, ConsumeOptions options, Consumer consumer) {
        return add(new Subscription(this, readable(queue), consumer, options, false));
    }

    /** Adds a consumer to a topic's channel, making either if need be. Its window is 0 until it is set. */
    public Subscription subscribe(Topics.Name topic, Topics.Name channel, long leaseMillis, Consumer consumer) {
        core.readClock();
        ConsumeOptions options = new ConsumeOptions(0, false, false, Map.of());
        Subscription subscription =
                new Subscription(this, session.topics().openToRead(topic, channel), consumer, options, false);
        subscription.leaseMillis = leaseMillis > 0 ? leaseMillis : QueueSettings.NONE;
        add(subscription).setWindow(0);
        return subscription;
    }

    /** Asks for one message. The answer comes during the call unless the disk is needed for it. */
    public Subscription get(String queue, boolean autoAck, Consumer consumer) {
        Mailbox mailbox = readable(queue);
        if (!autoAck && heldCount >= core.totals.leaseShare()) {
            throw Refusal.precondition(
                    "a channel may hold at most " + core.totals.leaseShare() + " unacknowledged messages");
        }
        Subscription get =
                add(new Subscription(this, mailbox, consumer, new ConsumeOptions(0, autoAck, false, Map.of()), true));
        core.runChores();
        return get;
    }

    /** Passes a verdict on a message, and perhaps on all before it. Tag 0 and earlier means all there are. */
    public void settle(long tag, boolean andEarlier, Verdict verdict) {
        pass(take(tag, andEarlier), verdict);
    }

    /** Finishes a message that its consumer's sampling leaves out. */
    public void passOver(long tag) {
        settle(tag, false, Verdict.ACKNOWLEDGE);
        session.countDropped(DropReason.SAMPLED, 1);
    }

    public boolean holds(long tag) {
        return held.get(tag) != null;
    }

    /** Gives a message back to its queue or channel, at once or after a delay that survives a restart. */
    public void defer(long tag, long delayMillis) {
        core.beginCommand();
        List<Lease> taken = take(tag, false);
        core.feedOf(taken.get(0).subscription.mailbox).requeuedCount++;
        if (delayMillis > 0) {
            taken.get(0).setTimer(delayMillis);
        }
        end(taken, delayMillis > 0 ? Verdict.ACKNOWLEDGE : Verdict.REQUEUE);
    }

    /** Dead-letters a message: to its queue's dead-letter exchange or, for lack of one, to a queue that is made for that. */
    public void giveUp(long tag) {
        List<Lease> taken = take(tag, false);
        taken.get(0).givenUp = true;
        end(taken, Verdict.REJECT);
    }

    /** Starts a message's time to be held again, but never so that it ends more than so long after the delivery. */
    public void renew(long tag, long maxHeldMillis) {
        core.readClock();
        Lease lease = require(tag);
        lease.renewedMillis = Math.min(core.nowMillis, lease.sinceMillis + maxHeldMillis - lease.timeoutMillis());
    }

    /** Limits how many messages all the consumers together may hold; 0 is no limit. */
    public void setSharedPrefetch(int count) {
        sharedPrefetch = count;
        resume();
    }

    /** Takes the next tag for a delivery that the engine did not number. */
    public long nextTag() {
        return ++lastTag;
    }

    /** Offers every consumer messages again. Those that were denied credit or room take turns, so that none starves. */
    public void resume() {
        for (Subscription subscription : subscriptions) {
            if (!subscription.awaitsTurn) {
                subscription.resume();
            }
        }
        lineUpDenied();
    }

    /** Cancels the consumers and returns what they hold. */
    public void close() {
        session.leases.remove(this);
        core.agenda.cancelAlarm(timeouts);
        List.copyOf(subscriptions).forEach(Subscription::cancel);
        if (!core.stopping) {
            settle(0, true, Verdict.REQUEUE);
        }
    }

    /** Logs the attempts that channels' consumers are in the middle of, as the broker is about to stop. */
    void recordAttempts() {
        for (Lease lease = held.oldest(); lease != null; lease = lease.newer) {
            Cursor cursor = lease.cursor;
            if (cursor != null
                    && cursor.queue instanceof Channel
                    && !cursor.queue.deleted
                    && cursor.isUnsettled(lease.offset)) {
                core.store.boundary();
                core.record(new CursorChanges.Returned(cursor, lease.offset, lease.returnCount + 1));
            }
        }
    }

    /** Returns how many more messages the consumers may hold together. */
    int credit() {
        int belowCap = core.totals.leaseShare() - heldCount;
        return sharedPrefetch == 0 ? belowCap : Math.min(belowCap, sharedPrefetch - consumedCount);
    }

    /** Whether there is any of the credit and room that a consumer shares with others. If not, it waits for some. */
    boolean hasCreditFor(Subscription subscription) {
        boolean lacksCredit = !subscription.options.autoAck() && credit() <= 0;
        if (!lacksCredit && subscription.consumer.hasRoom()) {
            return true;
        }
        deniedCredit |= lacksCredit;
        subscription.awaitsTurn = true;
        denied.add(subscription);
        return false;
    }

    /** Returns the subscriptions that are not gets. */
    List<Subscription> consumers() {
        return subscriptions.stream().filter(one -> !one.isGet).toList();
    }

    void forget(Subscription subscription) {
        subscriptions.remove(subscription);
        denied.remove(subscription);
        session.credit.leave(subscription);
    }

    /** Hands a message over. Unless it is settled as it is sent, the consumer now holds it. */
    void deliver(Subscription subscription, Delivery delivery, @Nullable Cursor cursor, long offset, Entry entry) {
        long tag = tagFor(subscription, entry);
        session.credit.served(subscription);
        tally(subscription, Traffic.Event.DELIVERED);
        if (delivery.redelivered()) {
            tally(subscription, Traffic.Event.REDELIVERED);
        }
        if (subscription.options.autoAck()) {
            tally(subscription, Traffic.Event.ACKNOWLEDGED);
        } else {
            held.add(new Lease(tag, subscription, cursor, offset, entry, delivery.returnCount(), core.nowMillis));
            count(subscription, 1);
            core.agenda.wakeAt(timeouts, core.nowMillis + TIMEOUT_CHECK_MILLIS);
        }
        subscription.consumer.deliver(delivery, tag);
    }

    /** Takes leases out, for a verdict to be passed on them. */
    List<Lease> take(long tag, boolean andEarlier) {
        if (andEarlier) {
            return held.removeUpTo(tag == 0 ? null : require(tag));
        }
        Lease lease = require(tag);
        held.remove(lease);
        return List.of(lease);
    }

    private Lease require(long tag) {
        Lease lease = held.get(tag);
        if (lease == null) {
            throw Refusal.precondition("unknown delivery tag " + Long.toUnsignedString(tag));
        }
        return lease;
    }

    /** Takes back leases on which no verdict was passed after all. */
    void restore(List<Lease> leases) {
        held.restore(leases);
    }

    void pass(List<Lease> leases, Verdict verdict) {
        for (int i = 0; verdict == Verdict.ACKNOWLEDGE && i < leases.size(); i++) {
            tally(leases.get(i).subscription, Traffic.Event.ACKNOWLEDGED);
        }
        end(leases, verdict);
    }

    private void tally(Subscription subscription, Traffic.Event event) {
        session.count(event, 1);
        subscription.mailbox.count(event, 1, core.nowMillis);
        if (subscription.mailbox instanceof Channel channel) {
            channel.topic.count(event, 1, core.nowMillis);
        }
    }

    private void end(List<Lease> leases, Verdict verdict) {
        Returns returns = new Returns();
        for (int i = 0; i < leases.size(); i++) {
            Lease lease = leases.get(i);
            lease.pass(verdict, returns);
            count(lease.subscription, -1);
            lease.subscription.resume();
        }
        returns.putBack();
        resumeIfDenied();
    }

    private void resumeIfDenied() {
        if (deniedCredit && credit() > 0) {
            lineUpDenied();
        }
    }

    private void lineUpDenied() {
        deniedCredit = false;
        denied.forEach(session.credit::join);
        denied.clear();
    }

    /** Acknowledges all that one consumer holds, without its knowing. */
    void settleAllOf(Subscription subscription) {
        List<Lease> taken = Stream.iterate(held.oldest(), Objects::nonNull, lease -> lease.newer)
                .filter(lease -> lease.subscription.equals(subscription))
                .toList();
        taken.forEach(held::remove);
        end(taken, Verdict.ACKNOWLEDGE);
    }

    void reviewAccess() {
        for (Subscription subscription : List.copyOf(subscriptions)) {
            try {
                session.requireOnQueue(Right.READ, subscription.mailbox.guardedName());
            } catch (Refusal refusal) {
                if (subscription.active) {
                    subscription.cancel();
                    subscription.consumer.refused(refusal);
                }
            }
        }
    }

    private Mailbox readable(String queue) {
        core.readClock();
        session.requireOnQueue(Right.READ, queue);
        return session.queues().require(queue);
    }

    Subscription add(Subscription subscription) {
        core.feedOf(subscription.mailbox).add(subscription);
        subscriptions.add(subscription);
        return subscription;
    }

    private void count(Subscription subscription, int change) {
        core.totals.leases += change;
        heldCount += change;
        subscription.leaseCount += change;
        subscription.mailbox.leaseCount += change;
        consumedCount += subscription.isGet ? 0 : change;
    }

    /** A channel's consumers name a message by its address. Were it in the topic twice, the next number is no other's. */
    private long tagFor(Subscription subscription, Entry entry) {
        if (!(subscription.mailbox instanceof Channel)) {
            return nextTag();
        }
        long tag = entry.blob().address();
        while (holds(tag)) {
            tag++;
        }
        return tag;
    }

    private final class Timeouts extends Chore {
        @Override
        void run() {
            List<Lease> late = new ArrayList<>();
            // The check costs more with more to check, so it is then made less often.
            long nextMillis = core.nowMillis + TIMEOUT_CHECK_MILLIS + heldCount / 16;
            for (Lease lease = held.oldest(); lease != null; lease = lease.newer) {
                long dueMillis = lease.timeoutMillis() == 0 ? NO_ALARM : lease.renewedMillis + lease.timeoutMillis();
                if (dueMillis <= core.nowMillis) {
                    late.add(lease);
                } else {
                    nextMillis = Math.min(nextMillis, Math.max(dueMillis, core.nowMillis + heldCount / 64));
                }
            }
            for (Lease lease : late) {
                if (holds(lease.tag)) {
                    core.feedOf(lease.subscription.mailbox).timedOutCount++;
                    listener.timedOut(lease.tag, lease.timeoutMillis());
                }
            }
            held.shrinkIfEmpty();
            if (heldCount > 0 && session.leases.contains(Leases.this)) {
                // Nothing else says that other sessions have given back enough for this one to have its share.
                resumeIfDenied();
                core.agenda.wakeAt(this, nextMillis);
            }
        }
    }
}
