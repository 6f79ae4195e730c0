package dev.braidmq.engine.delivery;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.message.Amendment;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.index.Entry;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The volatile side of a mailbox: its consumers, and the task that serves them and enforces its settings. */
public abstract class Dispatcher extends Task {
    /** What one that retires with an alarm leaves to its successor. */
    public interface Memo {
        int sizeBytes();
    }

    private final Mailbox mailbox;
    private final Traffic traffic;

    /** In the order that they came. Gets are not among them. */
    protected final Set<Subscription> subscriptions = new LinkedHashSet<>(2);

    /** The uptime at which it last had a consumer, a get or a declaration. */
    private long usedMillis;

    /** How many of its messages consumers hold. */
    int heldCount;

    /** Whether {@link Dispatchers} has it among those that may have to retire. */
    boolean isListedIdle;

    long requeuedCount;
    long timedOutCount;

    protected Dispatcher(Scheduler scheduler, Mailbox mailbox, Traffic traffic) {
        super(scheduler);
        this.mailbox = mailbox;
        this.traffic = traffic;
        this.usedMillis = uptimeMillis();
    }

    public final Mailbox mailbox() {
        return mailbox;
    }

    public final long usedMillis() {
        return usedMillis;
    }

    public final void markUsed(long uptimeMillis) {
        usedMillis = uptimeMillis;
    }

    public final List<Subscription> consumers() {
        return List.copyOf(subscriptions);
    }
    /** Returns how many messages consumers gave back, since the broker started. */
    public final long requeuedCount() {
        return requeuedCount;
    }
    /** Returns how many messages consumers held too long, since the broker started. */
    public final long timedOutCount() {
        return timedOutCount;
    }
    /** Whether a consumer is given messages, as opposed to waiting to become the single active one. */
    public boolean serves(Subscription subscription) {
        return true;
    }
    /** Has the mailbox looked at, after a change to its settings or its contents. */
    public void review() {
        wake();
    }
    /** Whether nobody consumes from it or holds any of its messages. */
    protected final boolean isUnattended() {
        return subscriptions.isEmpty() && heldCount == 0;
    }

    /** Only a run finds out that it is idle, and none follows a verdict from a get or from a consumer that has gone. */
    final void wakeIfLeftAlone() {
        if (isUnattended() && !isListedIdle && !mailbox.isDeleted()) {
            wake();
        }
    }

    /** Makes way for a later dispatcher, and returns true, if it has nothing to remember but its alarms, its last use and a memo. */
    protected boolean retire() {
        return false;
    }

    protected @Nullable Memo memo() {
        return null;
    }

    /** Takes the memo of its predecessor, before its first run. */
    protected void recall(Memo memo) {}

    /** Returns the memory that a consumer takes here, beyond what every consumer does. */
    protected long consumerBytes() {
        return 0;
    }

    /** Takes on a subscription, or refuses. */
    protected abstract void add(Subscription subscription);

    protected abstract void remove(Subscription subscription);
    /** Hears that a subscription may have credit again. */
    protected abstract void resume(Subscription subscription);

    /** Is to tell a subscription's consumer when it has caught up. */
    protected abstract void askedIfCaughtUp(Subscription subscription);

    protected long availableTo(Subscription subscription) {
        return serves(subscription) ? mailbox.messageCount() : 0;
    }

    /** Hears that a lane has a new message. */
    protected abstract void arrived(int lane);
    /**
     * Makes a verdict take effect on a message. By default it has none, since a topic keeps its messages whatever is
     * said.
     */
    protected void settle(Lease lease, Verdict verdict) {}
    /** Keeps what a consumer says of a message that it holds. A topic keeps nothing. */
    protected void amend(Lease lease, Amendment amendment) {}
    /** Makes ready again, in one pass, all that has been settled with a verdict that requeues. */
    protected void finishRequeuing() {}
    /** Has a message come back after a delay. That takes the place of a verdict. */
    protected void redeliverAfter(Lease lease, long delayMillis) {}
    /** Hears that a consumer no longer holds a message, whatever has become of that. */
    protected void leaseEnded(Lease lease) {}

    /** Throws IllegalStateException if something that must always hold does not. */
    protected void checkInvariants() {}

    /** Returns the tag by which a consumer is to know a message. */
    protected long tagFor(Leases leases, Entry entry) {
        return leases.nextTag();
    }

    protected void count(Traffic.Event event) {
        traffic.count(event, 1, uptimeMillis());
    }
    /** Returns everyone who is waiting for messages. */
    protected List<Subscription> everyone() {
        return new ArrayList<>(subscriptions);
    }

    /** Ends everything, as the mailbox has been deleted. */
    protected void close() {
        cancelAlarm();
        for (Subscription subscription : everyone()) {
            if (subscription.active) {
                subscription.cancel();
                subscription.consumer().ended();
            }
        }
    }

    protected final void requireNoExclusiveConflict(Subscription joining) {
        boolean held = !subscriptions.isEmpty()
                && (joining.options().exclusive()
                        || subscriptions.iterator().next().options().exclusive());
        if (held) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, mailbox.describe() + " in exclusive use");
        }
    }
}
