package dev.braidmq.engine;

import dev.braidmq.engine.message.Value;

/** One consumer's hold on a queue or topic, or one get that awaits its answer. Volatile. */
public final class Subscription {
    private static final String PRIORITY = "x-priority";

    final Leases leases;
    final Mailbox mailbox;
    final Consumer consumer;
    final ConsumeOptions options;
    final long priority;

    /** A get takes one message, and counts against no prefetch. */
    final boolean isGet;

    int leaseCount;
    boolean active = true;

    /** Whether its queue has it in line for the next message. */
    boolean inLine;

    Subscription(Leases leases, Mailbox mailbox, Consumer consumer, ConsumeOptions options, boolean isGet) {
        this.leases = leases;
        this.mailbox = mailbox;
        this.consumer = consumer;
        this.options = options;
        this.isGet = isGet;
        Value named = options.arguments().getOrDefault(PRIORITY, new Value.Whole(0));
        if (!(named instanceof Value.Whole whole)) {
            throw Refusal.precondition(
                    "invalid arg 'x-priority' for " + mailbox.describe() + ": expected a whole number");
        }
        this.priority = whole.value();
    }

    /** Whether deliveries may still come. */
    public boolean isActive() {
        return active;
    }

    /** Stops deliveries. What the consumer holds stays leased. */
    public void cancel() {
        if (active) {
            active = false;
            leases.forget(this);
            leases.core.feedOf(mailbox).remove(this);
        }
    }

    boolean hasCredit() {
        boolean withinPrefetch = options.prefetch() == 0 || leaseCount < options.prefetch();
        return (options.autoAck() || (withinPrefetch && leases.hasCredit())) && consumer.hasRoom();
    }

    /** Tells its feed that it may have credit again. */
    void resume() {
        if (active) {
            leases.core.feedOf(mailbox).resume(this);
        }
    }
}
