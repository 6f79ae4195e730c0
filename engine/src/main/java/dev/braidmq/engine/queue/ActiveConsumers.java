package dev.braidmq.engine.queue;

import dev.braidmq.engine.delivery.ConsumerLine;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.settings.QueueType;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Says which of a queue's consumers is served next: all in turn or, where the queue has a single active consumer, that
 * one.
 */
final class ActiveConsumers {
    private final Queue queue;
    private final Set<Subscription> subscriptions;
    private final Task dispatcher;

    private final ConsumerLine line = new ConsumerLine();

    /** The one consumer that is served, where the queue has a single active one. */
    private @Nullable Subscription chosen;

    /** Whether that one gets no more, since it is to make way for a higher priority once it holds nothing. */
    private boolean yielding;

    /** All consumers by priority and then by age, where the single active one is chosen by priority. */
    private @Nullable TreeMap<Long, Set<Subscription>> ranked;

    /** Those that are to be told when they have caught up. */
    private @Nullable Set<Subscription> asking;

    ActiveConsumers(Queue queue, Set<Subscription> subscriptions, Task dispatcher) {
        this.queue = queue;
        this.subscriptions = subscriptions;
        this.dispatcher = dispatcher;
    }

    void added(Subscription subscription) {
        if (queue.settings().singleActiveConsumer()) {
            if (queue.type() == QueueType.QUORUM) {
                ranked = ranked != null ? ranked : new TreeMap<>();
                ranked.computeIfAbsent(subscription.priority(), absent -> new LinkedHashSet<>(2))
                        .add(subscription);
            }
            choose();
        } else {
            resume(subscription);
        }
    }

    void removed(Subscription subscription) {
        if (ranked != null) {
            ranked.computeIfPresent(
                    subscription.priority(),
                    (priority, same) -> same.remove(subscription) && same.isEmpty() ? null : same);
        }
        line.leave(subscription);
        if (asking != null) {
            asking.remove(subscription);
        }
        if (subscription.equals(chosen)) {
            chosen = null;
        }
        if (queue.settings().singleActiveConsumer() && !subscriptions.isEmpty()) {
            choose();
        }
    }

    void resume(Subscription subscription) {
        if (subscription.isGet() || !serves(subscription)) {
            return;
        }
        if (!yielding) {
            line.join(subscription);
            dispatcher.wake();
        } else if (subscription.heldCount() == 0) {
            choose();
        }
    }

    void askedIfCaughtUp(Subscription subscription) {
        asking = asking != null ? asking : new LinkedHashSet<>(2);
        asking.add(subscription);
        dispatcher.wake();
    }

    /** Hears that nothing more can be delivered now. Whoever lacks only room for what is ready has not caught up. */
    void reportCaughtUp() {
        Set<Subscription> asked = asking;
        if (asked == null) {
            return;
        }
        for (Subscription subscription : List.copyOf(asked)) {
            if ((!subscription.awaitsRoom() || queue.messageCount() == 0) && asked.remove(subscription)) {
                subscription.consumer().caughtUp();
            }
        }
        asking = asked.isEmpty() ? null : asked;
    }

    boolean serves(Subscription subscription) {
        return !queue.settings().singleActiveConsumer() || subscription.equals(chosen);
    }

    /** Returns whose turn it is, of those that have credit. */
    @Nullable
    Subscription next() {
        return line.first();
    }
    /** Ends the turn of the one that {@link #next} returned. */
    void served() {
        line.rotate();
    }
    /** Passes over a consumer until it is resumed. */
    void suspend(Subscription subscription) {
        line.leave(subscription);
    }

    /** Chooses the single active consumer: the longest waiting, and in a quorum queue of the highest priority. */
    private void choose() {
        Subscription best = chosen != null ? chosen : subscriptions.iterator().next();
        if (ranked != null && ranked.lastKey() > best.priority()) {
            best = ranked.lastEntry().getValue().iterator().next();
        }
        yielding = false;
        if (chosen != null && !chosen.equals(best)) {
            line.leave(chosen);
            yielding = chosen.heldCount() > 0;
        }
        if (!yielding) {
            chosen = best;
            resume(best);
        }
    }
}
