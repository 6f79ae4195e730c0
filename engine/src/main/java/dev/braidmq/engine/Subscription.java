package dev.braidmq.engine;

import dev.braidmq.engine.message.Value;

/** One consumer's hold on a queue or topic, or one get that awaits its answer. Volatile. */
public final class Subscription {
    private static final String PRIORITY = "x-priority";
    private static final String STREAM_PREFIX = "x-stream-";

    final Leases leases;
    final Mailbox mailbox;
    final Consumer consumer;
    final ConsumeOptions options;
    final long priority;

    /** A get takes one message, and counts against no prefetch. */
    final boolean isGet;

    /** How long it may hold a message, with 0 for ever, or {@link QueueSettings#NONE} to leave that to its queue. */
    long leaseMillis;

    int leaseCount;
    boolean active = true;

    /** Whether its queue has it in line for the next message. */
    boolean inLine;

    /** How many messages it may hold. */
    int window;

    /** Whether it waits for credit that it shares with other consumers: for there to be some, or for its turn. */
    boolean awaitsTurn;

    /** Whether it has credit, and its next message is being read. */
    boolean awaitsDisk;

    /** When it was last given a message, by the count of its {@link SharedCredit}. */
    long lastServed;

    Subscription(Leases leases, Mailbox mailbox, Consumer consumer, ConsumeOptions options, boolean isGet) {
        this.leases = leases;
        this.mailbox = mailbox;
        this.consumer = consumer;
        this.options = options;
        this.isGet = isGet;
        this.window = options.prefetch() == 0 ? Integer.MAX_VALUE : options.prefetch();
        for (String argument : options.arguments().keySet()) {
            if (mailbox instanceof Topic ? argument.equals(PRIORITY) : argument.startsWith(STREAM_PREFIX)) {
                throw Refusal.precondition(
                        "invalid arg '" + argument + "' for " + mailbox.describe() + " of queue type " + mailbox.type);
            }
        }
        Value named = options.arguments().getOrDefault(PRIORITY, new Value.Whole(0));
        if (!(named instanceof Value.Whole whole)) {
            throw Refusal.precondition(
                    "invalid arg 'x-priority' for " + mailbox.describe() + ": expected a whole number");
        }
        this.priority = whole.value();
        Value timeout = Setting.CONSUMER_TIMEOUT.in(options.arguments());
        if (timeout != null) {
            Setting.CONSUMER_TIMEOUT.check(timeout, "arg 'x-consumer-timeout' for " + mailbox.describe());
        }
        this.leaseMillis = timeout instanceof Value.Whole millis ? millis.value() : QueueSettings.NONE;
    }

    /** Whether deliveries may still come. */
    public boolean isActive() {
        return active;
    }

    public int heldCount() {
        return leaseCount;
    }

    /** Sets how many messages it may hold. Unlike a prefetch, 0 means none. */
    public void setWindow(int count) {
        window = count;
        resume();
    }

    /** Stops deliveries. What the consumer holds stays leased. */
    public void cancel() {
        if (active) {
            active = false;
            leases.forget(this);
            leases.core.feedOf(mailbox).remove(this);
        }
    }

    /** Whether it may be given a message now. If not, it is resumed when it may. */
    boolean hasCredit() {
        return !awaitsTurn
                && (options.autoAck() || leaseCount < window)
                && leases.hasCreditFor(this)
                && leases.session.credit.admits(this);
    }

    /** Ends {@link #awaitsDisk}. Its feed calls this when it runs again. */
    void diskAnswered() {
        if (awaitsDisk) {
            leases.session.credit.diskAnswered(this);
        }
    }

    /** Tells its feed that it may have credit again. */
    void resume() {
        if (active) {
            leases.core.feedOf(mailbox).resume(this);
        }
    }
}
