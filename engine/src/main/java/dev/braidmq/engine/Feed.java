package dev.braidmq.engine;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The volatile side of a mailbox: its consumers, and the chore that serves them and enforces its settings. */
abstract sealed class Feed extends Chore permits QueueFeed, TopicFeed {
    final Core core;

    /** In the order that they came. Gets are not among them. */
    final Set<Subscription> subscriptions = new LinkedHashSet<>(2);

    /** When it last had a consumer, a get or a declaration. */
    long usedMillis;

    long requeuedCount;
    long timedOutCount;

    Feed(Core core) {
        this.core = core;
        this.usedMillis = core.nowMillis;
    }

    /** Takes on a subscription, or refuses. */
    abstract void add(Subscription subscription);

    abstract void remove(Subscription subscription);

    /** Hears that a subscription may have credit again. */
    abstract void resume(Subscription subscription);

    /** Returns everyone who is waiting for messages. */
    List<Subscription> everyone() {
        return new ArrayList<>(subscriptions);
    }

    /** Ends everything, as the mailbox has been deleted. */
    void close() {
        core.agenda.cancelAlarm(this);
        for (Subscription subscription : everyone()) {
            if (subscription.active) {
                subscription.cancel();
                subscription.consumer.ended();
            }
        }
    }

    void requireNoExclusiveConflict(Subscription joining) {
        boolean held = !subscriptions.isEmpty()
                && (joining.options.exclusive()
                        || subscriptions.iterator().next().options.exclusive());
        if (held) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, joining.mailbox.describe() + " in exclusive use");
        }
    }

    /** Ends a subscription whose next message cannot be read. The message is never skipped. */
    static void fail(Subscription subscription, IOException cause) {
        if (subscription.active) {
            subscription.cancel();
            subscription.consumer.failed(String.valueOf(cause.getMessage()));
        }
    }
}
