package dev.braidmq.engine.delivery;

import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.settings.QueueType;
import dev.braidmq.engine.value.Durations;
import java.util.ArrayList;
import java.util.List;

/** Finds the messages that one {@link Leases} has held for too long, and has them given back. */
final class LeaseTimeouts {
    /** How often it looks, since a policy can change a timeout at any time. */
    private static final long CHECK_MILLIS = 1000;

    private final Leases leases;
    private final Consumers consumers;
    private final HeldLeases held;
    private final Leases.Listener listener;
    private final Task task;

    /** The highest tag that was taken back from its consumer. Those below it are not told apart, which takes no memory. */
    private long takenBackTag;

    LeaseTimeouts(Leases leases, Consumers consumers, HeldLeases held, Leases.Listener listener) {
        this.leases = leases;
        this.consumers = consumers;
        this.held = held;
        this.listener = listener;
        this.task = Task.of(consumers.scheduler, woken -> check());
    }

    /** Looks from now on, for as long as anything is held. */
    void start() {
        task.wakeAfter(CHECK_MILLIS);
    }

    void stop() {
        task.cancelAlarm();
    }

    boolean mayHaveTakenBack(long tag) {
        return tag <= takenBackTag;
    }

    /** Returns how long a message may be held, or 0 for ever: the consumer's choice, the queue's or the broker's. */
    long millisOf(Subscription subscription) {
        if (subscription.leaseMillis != QueueSettings.NONE) {
            return subscription.leaseMillis;
        }
        long queues = subscription.mailbox().settings().consumerTimeoutMillis();
        return queues != QueueSettings.NONE ? queues : consumers.defaultLeaseMillis;
    }

    /** Cancels a quorum queue's consumer that is late, if its client can be told, and returns whether it has been. */
    private boolean cancelsOnTimeout(Subscription subscription) {
        if (subscription.active
                && subscription.mailbox().type() == QueueType.QUORUM
                && subscription.consumer().hearsOfCancel()) {
            subscription.timedOut = true;
            subscription.cancel();
            subscription.consumer().timedOut(millisOf(subscription));
        }
        return subscription.timedOut;
    }

    private void check() {
        long uptimeMillis = task.uptimeMillis();
        List<Lease> late = new ArrayList<>();
        // The check costs more with more to check, so it is then made less often.
        long nextMillis = uptimeMillis + CHECK_MILLIS + leases.heldCount() / 16;
        for (Lease lease = held.oldest(); lease != null; lease = lease.newer) {
            long timeoutMillis = millisOf(lease.subscription);
            long dueMillis = timeoutMillis == 0 ? Durations.NEVER : lease.renewedMillis + timeoutMillis;
            if (dueMillis <= uptimeMillis) {
                late.add(lease);
            } else {
                nextMillis = Math.min(nextMillis, Math.max(dueMillis, uptimeMillis + leases.heldCount() / 64));
            }
        }
        List<Lease> takenBack = new ArrayList<>();
        for (Lease lease : late) {
            if (leases.holds(lease.tag)) {
                lease.subscription.dispatcher().timedOutCount++;
                if (cancelsOnTimeout(lease.subscription)) {
                    held.remove(lease);
                    takenBack.add(lease);
                    takenBackTag = Math.max(takenBackTag, lease.tag);
                } else {
                    listener.timedOut(lease.tag, millisOf(lease.subscription));
                }
            }
        }
        leases.end(takenBack, Verdict.REQUEUE);
        held.shrinkIfEmpty();
        if (leases.heldCount() > 0 && !leases.isClosed()) {
            // Nothing else says that other sessions have given back enough for this one to have its share.
            leases.resumeIfDenied();
            task.wakeAfter(nextMillis - uptimeMillis);
        }
    }
}
