package dev.braidmq.engine.delivery;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.message.Amendment;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Sizes;
import dev.braidmq.store.index.Entry;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/**
 * Some consumers of one session and the messages that they hold, numbered together from 1: an AMQP channel's worth.
 * Volatile.
 */
public final class Leases {

    /** The most that may be held at once, whatever the prefetch: as many as a client can ask for. */
    public static final int MAX_HELD = 65_535;

    /** Hears that a message has been held too long. The listener is to give it back, or close the leases. */
    public interface Listener {
        void timedOut(long tag, long timeoutMillis);
    }

    final Consumers consumers;
    private final int number;
    private final Set<Subscription> subscriptions = new LinkedHashSet<>(2);

    final WaitingConsumers waiting;

    private final HeldLeases held = new HeldLeases();

    private final LeaseTimeouts timeouts;
    private Supplier<ChannelMode> mode = () -> ChannelMode.PLAIN;
    private long lastTag;

    /** Counts those that an open transaction has taken out of {@link #held}, too. */
    private int heldCount;

    private int sharedPrefetch;
    private int consumedCount;
    private int getCount;
    private boolean closed;

    Leases(Consumers consumers, int number, Listener listener) {
        this.consumers = consumers;
        this.number = number;
        this.waiting = new WaitingConsumers(consumers.credit);
        this.timeouts = new LeaseTimeouts(this, consumers, held, listener);
    }

    public int number() {
        return number;
    }

    public int heldCount() {
        return heldCount;
    }

    public int sharedPrefetch() {
        return sharedPrefetch;
    }

    public ChannelMode mode() {
        return mode.get();
    }

    /** Says how to learn the channel's mode when an operator asks. */
    public void reportMode(Supplier<ChannelMode> source) {
        mode = source;
    }

    public boolean isClosed() {
        return closed;
    }
    /** Returns the rights of the session that it belongs to. */
    public Rights rights() {
        return consumers.rights;
    }
    /** Adds a consumer of a mailbox, or refuses. Deliveries start after the call has returned. */
    public Subscription subscribe(Dispatcher source, ConsumeOptions options, Consumer consumer) {
        Subscription subscription = new Subscription(this, source, consumer, options, false);
        consumers.memory.requireRoom(subscription.memoryBytes, "another consumer");
        return add(subscription);
    }
    /** Refuses unless there is memory for a plain consumer, before anything is made for it. */
    public void requireRoomForConsumer(Consumer consumer) {
        consumers.memory.requireRoom(Subscription.OWN_BYTES + 2 * Sizes.of(consumer.tag()), "another consumer");
    }

    /** Asks a mailbox for one message. The answer comes during the call unless the disk is needed for it. */
    public Subscription get(Dispatcher source, boolean autoAck, Consumer consumer) {
        if (!autoAck && room() <= 0) {
            throw Refusal.precondition(
                    heldCount >= MAX_HELD
                            ? "a channel may hold at most " + MAX_HELD + " unacknowledged messages"
                            : "this connection holds " + consumers.held.held()
                                    + " unacknowledged messages, which is its share of the broker's memory; acknowledge some first");
        }
        Subscription get =
                add(new Subscription(this, source, consumer, new ConsumeOptions(0, autoAck, false, Map.of()), true));
        consumers.scheduler.run();
        return get;
    }

    /** Passes a verdict on a message, and perhaps on all before it. Tag 0 and earlier means all there are. */
    public void settle(long tag, boolean andEarlier, Verdict verdict) {
        pass(take(tag, andEarlier), verdict);
    }

    /** Says something of a message that is about to be given back or rejected. One that is no longer held is left alone. */
    public void amend(long tag, Amendment amendment) {
        consumers.recorder.beginCommand();
        Lease lease = held.get(tag);
        if (lease != null) {
            lease.subscription.dispatcher().amend(lease, amendment);
        }
    }

    /** Finishes a message that its consumer's sampling leaves out. */
    public void passOver(long tag) {
        settle(tag, false, Verdict.ACKNOWLEDGE);
        consumers.traffic.countDropped(DropReason.SAMPLED, 1);
    }

    public boolean holds(long tag) {
        return held.get(tag) != null;
    }

    /** Gives a message back to its queue or channel, at once or after a delay that survives a restart. */
    public void defer(long tag, long delayMillis) {
        consumers.recorder.beginCommand();
        List<Lease> taken = take(tag, false);
        Dispatcher source = taken.get(0).subscription.dispatcher();
        source.requeuedCount++;
        if (delayMillis > 0) {
            source.redeliverAfter(taken.get(0), delayMillis);
            letGo(taken.get(0));
            resumeIfDenied();
        } else {
            end(taken, Verdict.FAIL);
        }
    }
    /**
     * Dead-letters a message: to its queue's dead-letter exchange or, for lack of one, to a queue that is made for
     * that.
     */
    public void giveUp(long tag) {
        settle(tag, false, Verdict.GIVE_UP);
    }

    /** Starts a message's time to be held again, but never so that it ends more than so long after the delivery. */
    public void renew(long tag, long maxHeldMillis) {
        consumers.clock.refresh();
        Lease lease = require(tag);
        lease.renewedMillis = Math.min(
                consumers.clock.uptimeMillis(), lease.sinceMillis + maxHeldMillis - timeoutMillis(lease.subscription));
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

    /** Offers messages again to the consumers that could take none. They take turns, so that none starves. */
    public void resume() {
        waiting.roomCameBack();
        resumeIfDenied();
    }

    /** Cancels the consumers and returns what they hold. They get nothing more, but if they are very many that takes some turns. */
    public void close() {
        closed = true;
        timeouts.stop();
        if (getCount > 0) {
            subscriptions().stream().filter(Subscription::isGet).forEach(Subscription::cancel);
        }
        for (Subscription subscription : subscriptions) {
            subscription.active = false;
        }
        consumers.close(this);
    }

    public int subscriptionCount() {
        return subscriptions.size();
    }

    public int consumerCount() {
        return subscriptions.size() - getCount;
    }

    /** Returns its consumers and the gets that await their answer. */
    public List<Subscription> subscriptions() {
        return List.copyOf(subscriptions);
    }

    /** Returns the subscriptions that are not gets. */
    public List<Subscription> consumers() {
        return subscriptions.stream().filter(one -> !one.isGet()).toList();
    }

    /** Takes leases out, for a verdict to be passed on them. */
    public List<Lease> take(long tag, boolean andEarlier) {
        if (tag > 0 && timeouts.mayHaveTakenBack(tag) && !holds(tag)) {
            return andEarlier ? held.removeBelow(tag) : List.of();
        }
        if (andEarlier) {
            return held.removeUpTo(tag == 0 ? null : require(tag));
        }
        Lease lease = require(tag);
        held.remove(lease);
        return List.of(lease);
    }

    /** Takes back leases on which no verdict was passed after all. */
    public void restore(List<Lease> leases) {
        held.restore(leases);
    }

    public void pass(List<Lease> leases, Verdict verdict) {
        for (int i = 0; verdict == Verdict.ACKNOWLEDGE && i < leases.size(); i++) {
            tally(leases.get(i).subscription, Traffic.Event.ACKNOWLEDGED);
        }
        end(leases, verdict);
    }

    /** Returns what is held from one tag to another. */
    public List<Lease> heldBetween(long firstTag, long lastTag) {
        return held.between(firstTag, lastTag);
    }

    public List<Lease> heldBy(Subscription subscription) {
        return held.of(subscription);
    }

    /** Passes a verdict on leases that are all still held. */
    public void settle(List<Lease> leases, Verdict verdict) {
        leases.forEach(held::remove);
        pass(leases, verdict);
    }

    /** Acknowledges all that one consumer holds, without its knowing. */
    public void settleAllOf(Subscription subscription) {
        List<Lease> taken = held.of(subscription);
        taken.forEach(held::remove);
        end(taken, Verdict.ACKNOWLEDGE);
    }

    /** Takes a step of closing, and returns how much work that was, or 0 if all is done. */
    int closeStep() {
        if (!subscriptions.isEmpty()) {
            Subscription first = subscriptions.iterator().next();
            forget(first);
            first.dispatcher().remove(first);
            return first.mailbox().isDeleted() ? Slice.DECISION : 1;
        }
        List<Lease> all = consumers.recorder.isStopping() ? List.of() : take(0, true);
        pass(all, Verdict.FAIL);
        return all.size();
    }

    void lineUpNext() {
        if (!closed) {
            waiting.lineUpNext();
        }
    }

    /** Returns how many more messages the consumers may hold together. */
    int credit() {
        int belowCap = room();
        return sharedPrefetch == 0 ? belowCap : Math.min(belowCap, sharedPrefetch - consumedCount);
    }

    /**
     * Whether there is any of the credit and room that a consumer shares with others. If not, it waits for some. One that
     * does not acknowledge takes nothing of a shared prefetch, but as in RabbitMQ it waits while others have used that up.
     */
    boolean hasCreditFor(Subscription subscription) {
        boolean lacksCredit = subscription.options().autoAck()
                ? sharedPrefetch > 0 && consumedCount >= sharedPrefetch
                : credit() <= 0;
        if (!lacksCredit && subscription.consumer().hasRoom()) {
            return true;
        }
        waiting.denied(subscription, lacksCredit);
        return false;
    }

    void forget(Subscription subscription) {
        subscriptions.remove(subscription);
        getCount -= subscription.isGet() ? 1 : 0;
        waiting.forget(subscription);
        consumers.memory.add(-subscription.memoryBytes);
        consumers.credit.leave(subscription);
    }

    void deliver(Subscription subscription, Delivery delivery, int lane, long offset, Entry entry) {
        long tag = subscription.dispatcher().tagFor(this, entry);
        consumers.credit.served(subscription);
        tally(subscription, Traffic.Event.DELIVERED);
        if (delivery.redelivered()) {
            tally(subscription, Traffic.Event.REDELIVERED);
        }
        if (subscription.options().autoAck()) {
            tally(subscription, Traffic.Event.ACKNOWLEDGED);
        } else {
            held.add(new Lease(
                    tag, subscription, lane, offset, entry, delivery.returnCount(), consumers.clock.uptimeMillis()));
            count(subscription, 1);
            timeouts.start();
        }
        subscription.consumer().deliver(delivery, tag);
    }

    /** The mailboxes that have been found readable are passed over, and added to. */
    void reviewAccess(Set<Mailbox> readable, BiConsumer<Consumer, Refusal> tell) {
        for (Subscription subscription : List.copyOf(subscriptions)) {
            try {
                if (!readable.contains(subscription.mailbox())) {
                    consumers.rights.requireOnQueue(
                            Right.READ, subscription.mailbox().guardedName());
                    readable.add(subscription.mailbox());
                }
            } catch (Refusal refusal) {
                if (subscription.active) {
                    subscription.cancel();
                    tell.accept(subscription.consumer(), refusal);
                }
            }
        }
    }

    /** One message is always allowed, so that no consumer waits for ever on another of its own connection. */
    private int room() {
        return (int) Math.min(MAX_HELD - heldCount, Math.max(consumers.held.room(), heldCount == 0 ? 1 : 0));
    }

    private Lease require(long tag) {
        Lease lease = held.get(tag);
        if (lease == null) {
            throw Refusal.precondition("unknown delivery tag " + Long.toUnsignedString(tag));
        }
        return lease;
    }

    private void tally(Subscription subscription, Traffic.Event event) {
        consumers.traffic.count(event, 1);
        subscription.dispatcher().count(event);
    }

    void end(List<Lease> leases, Verdict verdict) {
        for (int i = 0; i < leases.size(); i++) {
            Lease lease = leases.get(i);
            lease.subscription.dispatcher().settle(lease, verdict);
            letGo(lease);
        }
        for (int i = 0; verdict.requeues() && i < leases.size(); i++) {
            leases.get(i).subscription.dispatcher().finishRequeuing();
        }
        resumeIfDenied();
    }

    private void letGo(Lease lease) {
        Subscription holder = lease.subscription;
        count(holder, -1);
        holder.dispatcher().leaseEnded(lease);
        holder.dispatcher().wakeIfLeftAlone();
        holder.resume();
    }

    void resumeIfDenied() {
        if (waiting.lacksCredit() && credit() > 0 && !closed) {
            waiting.creditCameBack();
        }
    }

    private Subscription add(Subscription subscription) {
        subscription.dispatcher().add(subscription);
        subscriptions.add(subscription);
        getCount += subscription.isGet() ? 1 : 0;
        consumers.memory.add(subscription.memoryBytes);
        return subscription;
    }

    private void count(Subscription subscription, int change) {
        consumers.held.add(change);
        heldCount += change;
        subscription.leaseCount += change;
        subscription.dispatcher().heldCount += change;
        consumedCount += subscription.isGet() ? 0 : change;
    }

    /** Returns how long a message may be held, or 0 for ever. */
    public long timeoutMillis(Subscription subscription) {
        return timeouts.millisOf(subscription);
    }
}
