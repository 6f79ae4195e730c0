package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission.Right;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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

    /** Hears that a message has been held too long. The listener is to close the leases. */
    public interface Listener {
        void timedOut(long tag, long timeoutMillis);
    }

    final Core core;

    private final Session session;
    private final Listener listener;
    private final ArrayDeque<Subscription> subscriptions = new ArrayDeque<>(1);
    private final TreeMap<Long, Lease> held = new TreeMap<>();
    private final Chore timeouts = new Timeouts();
    private long lastTag;

    /** Counts those that an open transaction has taken out of {@link #held}, too. */
    private int heldCount;

    private int consumedCount;
    private int sharedPrefetch;

    Leases(Session session, Listener listener) {
        this.session = session;
        this.core = session.core;
        this.listener = listener;
    }

    /** Adds a consumer. Deliveries start after the call has returned. */
    public Subscription subscribe(String queue, ConsumeOptions options, Consumer consumer) {
        return add(new Subscription(this, readable(queue), consumer, options, false));
    }

    /** Asks for one message. The answer comes during the call unless the disk is needed for it. */
    public Subscription get(String queue, boolean autoAck, Consumer consumer) {
        Mailbox mailbox = readable(queue);
        if (!autoAck && heldCount >= MAX_HELD) {
            throw Refusal.precondition("a channel may hold at most " + MAX_HELD + " unacknowledged messages");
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

    /** Limits how many messages all the consumers together may hold; 0 is no limit. */
    public void setSharedPrefetch(int count) {
        sharedPrefetch = count;
        resume();
    }

    /** Takes the next tag for a delivery that the engine did not number. */
    public long nextTag() {
        return ++lastTag;
    }

    /** Offers every consumer messages again. Each time another goes first, so that none starves. */
    public void resume() {
        if (!subscriptions.isEmpty()) {
            subscriptions.add(subscriptions.remove());
            subscriptions.forEach(Subscription::resume);
        }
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

    boolean hasCredit() {
        return heldCount < MAX_HELD && (sharedPrefetch == 0 || consumedCount < sharedPrefetch);
    }

    void forget(Subscription subscription) {
        subscriptions.remove(subscription);
    }

    /** Hands a message over. Unless it is settled as it is sent, the consumer now holds it. */
    void deliver(Subscription subscription, Delivery delivery, @Nullable Cursor cursor, long offset) {
        long tag = nextTag();
        if (!subscription.options.autoAck()) {
            int bodyBytes = delivery.message().bodyBytes();
            held.put(
                    tag,
                    new Lease(tag, subscription, cursor, offset, bodyBytes, delivery.returnCount(), core.nowMillis));
            count(subscription, 1);
            core.agenda.wakeAt(timeouts, core.nowMillis + TIMEOUT_CHECK_MILLIS);
        }
        subscription.consumer.deliver(delivery, tag);
    }

    /** Takes leases out, for a verdict to be passed on them. */
    List<Lease> take(long tag, boolean andEarlier) {
        boolean all = tag == 0 && andEarlier;
        if (!andEarlier) {
            Lease lease = held.remove(tag);
            if (lease != null) {
                return List.of(lease);
            }
        } else if (all || held.containsKey(tag)) {
            Map<Long, Lease> range = all ? held : held.headMap(tag, true);
            List<Lease> taken = new ArrayList<>();
            for (Iterator<Lease> each = range.values().iterator(); each.hasNext(); each.remove()) {
                taken.add(each.next());
            }
            return taken;
        }
        throw Refusal.precondition("unknown delivery tag " + Long.toUnsignedString(tag));
    }

    /** Takes back leases on which no verdict was passed after all. */
    void restore(List<Lease> leases) {
        leases.forEach(lease -> held.put(lease.tag(), lease));
    }

    void pass(List<Lease> leases, Verdict verdict) {
        boolean wasLimited = !hasCredit();
        for (int i = 0; i < leases.size(); i++) {
            Lease lease = leases.get(i);
            Cursor cursor = lease.cursor();
            if (cursor != null && !cursor.queue.deleted) {
                pass(lease, cursor, verdict);
            }
            count(lease.subscription(), -1);
            lease.subscription().resume();
        }
        if (wasLimited) {
            resume();
        }
    }

    void reviewAccess() {
        for (Subscription subscription : List.copyOf(subscriptions)) {
            try {
                session.requireOnQueue(Right.READ, subscription.mailbox.name);
            } catch (Refusal refusal) {
                if (subscription.active) {
                    subscription.cancel();
                    subscription.consumer.refused(refusal);
                }
            }
        }
    }

    private void pass(Lease lease, Cursor cursor, Verdict verdict) {
        Queue queue = cursor.queue;
        if (verdict == Verdict.REQUEUE) {
            if (queue.countsDeliveries()) {
                core.record(new CursorChanges.Returned(cursor, lease.offset(), lease.returnCount() + 1));
            }
            cursor.putBack(lease.offset(), lease.bodyBytes());
            core.review(queue);
        } else if (verdict == Verdict.REJECT && queue.settings.deadLetterExchange() != null) {
            core.record(new CursorChanges.Rejected(cursor, lease.offset(), lease.bodyBytes()));
            core.review(queue);
        } else {
            core.settle(cursor, lease.offset(), lease.bodyBytes());
        }
    }

    private Mailbox readable(String queue) {
        core.readClock();
        session.requireOnQueue(Right.READ, queue);
        return session.queues().require(queue);
    }

    private Subscription add(Subscription subscription) {
        core.feedOf(subscription.mailbox).add(subscription);
        subscriptions.add(subscription);
        return subscription;
    }

    private void count(Subscription subscription, int change) {
        heldCount += change;
        subscription.leaseCount += change;
        consumedCount += subscription.isGet ? 0 : change;
    }

    private final class Timeouts extends Chore {
        @Override
        void run() {
            for (Lease lease : held.values()) {
                long own = lease.subscription().mailbox.settings.consumerTimeoutMillis();
                long timeoutMillis = own != QueueSettings.NONE ? own : core.options.leaseTimeoutMillis();
                if (timeoutMillis > 0 && core.nowMillis - lease.sinceMillis() >= timeoutMillis) {
                    listener.timedOut(lease.tag(), timeoutMillis);
                    return;
                }
            }
            if (heldCount > 0 && session.leases.contains(Leases.this)) {
                // The check costs more with more to check, so it is then made less often.
                core.agenda.wakeAt(this, core.nowMillis + TIMEOUT_CHECK_MILLIS + heldCount / 16);
            }
        }
    }
}
