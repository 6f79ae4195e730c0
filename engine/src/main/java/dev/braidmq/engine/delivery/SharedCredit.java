package dev.braidmq.engine.delivery;

import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.settings.QueueType;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Shares out the credit that one session's consumers have in common: a channel's prefetch, its cap on unacknowledged
 * messages, and the room in the connection's output. While there is enough, consumers just take it. Those that had to
 * wait for it take turns when it comes back, the least recently served first, and nobody overtakes them. Volatile.
 */
final class SharedCredit extends Task {

    /** The most messages that one consumer takes in a turn while others wait. */
    private static final int MAX_TURN_MESSAGES = 16;

    private final TreeSet<Subscription> line = new TreeSet<>(Subscription.LEAST_RECENTLY_SERVED);

    /** Whose turn it is. */
    private @Nullable Subscription current;

    private int allowance;
    private boolean takingTurns;
    private boolean hasPriorities;
    private long servedCount;
    private long subscribedCount;

    SharedCredit(Scheduler scheduler) {
        super(scheduler);
    }

    /** Returns the place of a new consumer: before all that have been served, and after those that came earlier. */
    long neverServed() {
        return Long.MIN_VALUE + subscribedCount++;
    }

    /** Whether a consumer may take credit now. If not, it is resumed in its turn. */
    boolean admits(Subscription subscription) {
        if (!takingTurns || (subscription.equals(current) && allowance > 0)) {
            return true;
        }
        join(subscription);
        return false;
    }

    void join(Subscription subscription) {
        subscription.awaitsTurn = true;
        line.add(subscription);
        hasPriorities |= subscription.priority() != 0;
        // Once turns are being taken it runs again by itself, and must not do so ahead of the dispatcher whose turn it
        // is.
        if (!takingTurns) {
            takingTurns = true;
            wake();
        }
    }

    void leave(Subscription subscription) {
        if (line.remove(subscription)) {
            subscription.leases().lineUpNext();
        }
        diskAnswered(subscription);
    }

    void served(Subscription subscription) {
        if (!subscription.awaitsTurn) {
            subscription.lastServed = ++servedCount;
        }
        if (takingTurns && subscription.equals(current)) {
            allowance--;
        }
    }

    /**
     * Hears that a consumer no longer waits for its next message to be read. Its dispatcher is running, or has let it
     * go.
     */
    void diskAnswered(Subscription subscription) {
        subscription.awaitsDisk = false;
        if (subscription.equals(current)) {
            wake();
        }
    }

    /**
     * Starts the next turn, and runs again behind that consumer's dispatcher. A turn outlasts a read from the disk, or a queue
     * that is in memory would always beat one that is not.
     */
    @Override
    protected void run() {
        if (current != null && current.awaitsDisk) {
            return;
        }
        current = next();
        takingTurns = current != null;
        if (current != null) {
            int share = current.leases().credit() / (line.size() + 1);
            allowance = line.isEmpty() ? Integer.MAX_VALUE : Math.max(1, Math.min(MAX_TURN_MESSAGES, share));
            current.resume();
            wake();
        }
    }

    private @Nullable Subscription next() {
        for (Subscription first = line.pollFirst(); first != null; first = line.pollFirst()) {
            Subscription next = hasPriorities ? outranking(first) : first;
            next.awaitsTurn = false;
            boolean hasCredit = next.active && next.leases().hasCreditFor(next);
            next.leases().lineUpNext();
            if (hasCredit) {
                return next;
            }
        }
        return null;
    }

    /** Among the consumers of one queue, a higher priority still goes first: it is given the turn of a lower one. */
    private Subscription outranking(Subscription first) {
        Subscription best = first;
        for (Subscription other : line) {
            boolean rival = first.mailbox().type() != QueueType.STREAM
                    && other.dispatcher().equals(first.dispatcher());
            best = rival && other.priority() > best.priority() ? other : best;
        }
        if (!best.equals(first)) {
            line.remove(best);
            first.lastServed = ++servedCount;
            line.add(first);
        }
        return best;
    }
}
