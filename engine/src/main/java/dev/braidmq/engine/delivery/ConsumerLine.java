package dev.braidmq.engine.delivery;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The consumers of a queue that may have credit: by priority, and in turn within one. A consumer found without credit
 * leaves the line until it is resumed, so a thousand stuck ones cost a delivery nothing.
 */
public final class ConsumerLine {
    private final TreeMap<Long, ArrayDeque<Subscription>> byPriority = new TreeMap<>(Comparator.reverseOrder());

    /** The line of the highest priority, which every delivery wants. */
    private @Nullable ArrayDeque<Subscription> top;

    public void join(Subscription subscription) {
        if (!subscription.inLine) {
            subscription.inLine = true;
            byPriority
                    .computeIfAbsent(subscription.priority(), priority -> new ArrayDeque<>(2))
                    .add(subscription);
            findTop();
        }
    }

    public void leave(Subscription subscription) {
        ArrayDeque<Subscription> line = byPriority.get(subscription.priority());
        if (subscription.inLine && line != null) {
            subscription.inLine = false;
            line.remove(subscription);
            if (line.isEmpty()) {
                byPriority.remove(subscription.priority());
                findTop();
            }
        }
    }

    /** Returns whose turn it is. */
    public @Nullable Subscription first() {
        while (top != null) {
            Subscription subscription = top.element();
            if (subscription.hasCredit()) {
                return subscription;
            }
            leave(subscription);
        }
        return null;
    }

    /** Sends the one whose turn it was to the back. */
    public void rotate() {
        if (top != null && top.size() > 1) {
            top.add(top.remove());
        }
    }

    private void findTop() {
        top = byPriority.isEmpty() ? null : byPriority.firstEntry().getValue();
    }
}
