package dev.braidmq.engine.delivery;

import java.util.Comparator;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The consumers of a queue that may have credit: by priority, and in turn within one. A consumer found without credit
 * leaves the line until it is resumed, so a thousand stuck ones cost a delivery nothing.
 */
public final class ConsumerLine {
    /** The consumers of one priority, who are themselves the nodes of a ring. */
    private static final class Ring {
        Subscription first;

        Ring(Subscription first) {
            this.first = first;
        }
    }

    private final TreeMap<Long, Ring> byPriority = new TreeMap<>(Comparator.reverseOrder());

    /** That of the highest priority, which every delivery wants. */
    private @Nullable Ring top;

    public void join(Subscription subscription) {
        if (subscription.inLine) {
            return;
        }
        subscription.inLine = true;
        Ring ring = byPriority.get(subscription.priority());
        if (ring == null) {
            byPriority.put(subscription.priority(), new Ring(subscription));
            findTop();
        } else {
            link(ring.first.ahead, subscription);
            link(subscription, ring.first);
        }
    }

    public void leave(Subscription subscription) {
        if (!subscription.inLine) {
            return;
        }
        subscription.inLine = false;
        Ring ring = Objects.requireNonNull(byPriority.get(subscription.priority()));
        if (subscription.behind.equals(subscription)) {
            byPriority.remove(subscription.priority());
            findTop();
        } else {
            ring.first = ring.first.equals(subscription) ? subscription.behind : ring.first;
            link(subscription.ahead, subscription.behind);
            link(subscription, subscription);
        }
    }

    /** Returns whose turn it is. */
    public @Nullable Subscription first() {
        while (top != null) {
            Subscription subscription = top.first;
            if (subscription.hasCredit()) {
                return subscription;
            }
            leave(subscription);
        }
        return null;
    }

    /** Sends the one whose turn it was to the back. */
    public void rotate() {
        if (top != null) {
            top.first = top.first.behind;
        }
    }

    private static void link(Subscription ahead, Subscription behind) {
        ahead.behind = behind;
        behind.ahead = ahead;
    }

    private void findTop() {
        top = byPriority.isEmpty() ? null : byPriority.firstEntry().getValue();
    }
}
