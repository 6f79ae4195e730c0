package dev.braidmq.engine;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The consumers of a queue that may have credit: by priority, and in turn within one. A consumer found without credit
 * leaves the line until it is resumed, so a thousand stuck ones cost a delivery nothing.
 */
final class ConsumerLine {
    private final TreeMap<Long, ArrayDeque<Subscription>> byPriority = new TreeMap<>(Comparator.reverseOrder());

    void join(Subscription subscription) {
        if (!subscription.inLine) {
            subscription.inLine = true;
            byPriority
                    .computeIfAbsent(subscription.priority, priority -> new ArrayDeque<>(2))
                    .add(subscription);
        }
    }

    void leave(Subscription subscription) {
        ArrayDeque<Subscription> line = byPriority.get(subscription.priority);
        if (subscription.inLine && line != null) {
            subscription.inLine = false;
            line.remove(subscription);
            if (line.isEmpty()) {
                byPriority.remove(subscription.priority);
            }
        }
    }

    /** Returns whose turn it is. */
    @Nullable
    Subscription first() {
        for (Map.Entry<Long, ArrayDeque<Subscription>> line = byPriority.firstEntry();
                line != null;
                line = byPriority.firstEntry()) {
            Subscription subscription = line.getValue().element();
            if (subscription.hasCredit()) {
                return subscription;
            }
            leave(subscription);
        }
        return null;
    }

    /** Sends the one whose turn it was to the back. */
    void rotate() {
        ArrayDeque<Subscription> line = byPriority.firstEntry().getValue();
        line.add(line.remove());
    }
}
