package dev.braidmq.engine.delivery;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.settings.QueueType;
import dev.braidmq.engine.settings.Setting;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Sizes;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import java.util.Comparator;

/** One consumer's hold on a queue or topic, or one get that awaits its answer. Volatile. */
public final class Subscription {

    static final Comparator<Subscription> LEAST_RECENTLY_SERVED =
            Comparator.comparingLong(subscription -> subscription.lastServed);

    /** Itself, its protocol's side, and a dispatcher, which it may be the only one to need. */
    static final int OWN_BYTES = 1536;

    private static final String PRIORITY = "x-priority";
    private static final String STREAM_PREFIX = "x-stream-";

    private final Leases leases;
    private final Dispatcher dispatcher;
    private final Consumer consumer;
    private final ConsumeOptions options;
    private final long priority;

    /** A get takes one message, and counts against no prefetch. */
    private final boolean isGet;

    /** How long it may hold a message, with 0 for ever, or {@link QueueSettings#NONE} to leave that to its queue. */
    long leaseMillis;

    /** What its session's account has for it. */
    final long memoryBytes;

    int leaseCount;
    boolean active = true;

    /** Whether it was cancelled for holding a message too long. */
    boolean timedOut;

    /** Whether its queue has it in line for the next message. */
    boolean inLine;

    // Its neighbours in that line, which are itself if it has none.
    Subscription ahead = this;
    Subscription behind = this;

    /** How many messages it may hold. */
    int window;

    /** How many more messages it may be given, if its consumer grants credit. */
    private long credit;

    /** Whether it waits for credit that it shares with other consumers: for there to be some, or for its turn. */
    boolean awaitsTurn;

    /** Whether it has credit, and its next message is being read. */
    boolean awaitsDisk;

    /** When it was last given a message, by the count of its {@link SharedCredit}. No two of a session have the same. */
    long lastServed;

    Subscription(Leases leases, Dispatcher dispatcher, Consumer consumer, ConsumeOptions options, boolean isGet) {
        this.leases = leases;
        this.dispatcher = dispatcher;
        this.consumer = consumer;
        this.options = options;
        this.isGet = isGet;
        this.lastServed = leases.consumers.credit.neverServed();
        this.memoryBytes = isGet
                ? 0
                : OWN_BYTES + 2 * Sizes.of(consumer.tag()) + Sizes.of(options.arguments()) + dispatcher.consumerBytes();
        this.window = options.prefetch() == 0 ? Integer.MAX_VALUE : options.prefetch();
        this.credit = consumer.grantsCredit() ? 0 : Long.MAX_VALUE;
        Mailbox mailbox = dispatcher.mailbox();
        for (String argument : options.arguments().keySet()) {
            if (mailbox.type() == QueueType.STREAM ? argument.equals(PRIORITY) : argument.startsWith(STREAM_PREFIX)) {
                throw Refusal.precondition("invalid arg '" + argument + "' for " + mailbox.describe()
                        + " of queue type " + mailbox.type());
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

    public Leases leases() {
        return leases;
    }

    public Dispatcher dispatcher() {
        return dispatcher;
    }

    public Consumer consumer() {
        return consumer;
    }

    public ConsumeOptions options() {
        return options;
    }

    public long priority() {
        return priority;
    }

    public boolean isGet() {
        return isGet;
    }

    public Mailbox mailbox() {
        return dispatcher.mailbox();
    }

    /** Whether deliveries may still come. */
    public boolean isActive() {
        return active;
    }

    public int heldCount() {
        return leaseCount;
    }

    /** Returns how many messages it may hold, or 0 if it set no limit. */
    public int prefetch() {
        return window == Integer.MAX_VALUE ? 0 : window;
    }
    /** Sets how long it may hold a message, whatever its queue says. */
    public void setLeaseMillis(long millis) {
        leaseMillis = millis;
    }

    /** Sets how many messages it may hold. Unlike a prefetch, 0 means none. */
    public void setWindow(int count) {
        window = count;
        resume();
    }

    /** Sets how many more messages a consumer that grants credit may be given. */
    public void setCredit(long count) {
        credit = count;
        if (count > 0) {
            resume();
        }
    }

    /** Has {@link Consumer#caughtUp} called once, after this call. It may never be if its own credit runs out first. */
    public void reportCaughtUp() {
        if (active) {
            dispatcher.askedIfCaughtUp(this);
        }
    }

    /** Whether it waits for what comes without its client settling anything: room in its output, or its turn. */
    public boolean awaitsRoom() {
        return awaitsTurn && (options.autoAck() || leases.credit() > 0);
    }

    /** Returns how many messages are ready for it, before any filter. */
    public long availableCount() {
        return dispatcher.availableTo(this);
    }

    /** Stops deliveries. What the consumer holds stays leased. */
    public void cancel() {
        if (active) {
            active = false;
            leases.forget(this);
            dispatcher.remove(this);
        }
    }

    /** Whether it may be given a message now. If not, it is resumed when it may. */
    public boolean hasCredit() {
        return active
                && credit > 0
                && !awaitsTurn
                && (options.autoAck() || leaseCount < window)
                && leases.hasCreditFor(this)
                && leases.consumers.credit.admits(this);
    }

    /** Whether its consumer takes a message now. If not, it is resumed with its {@link Leases}. */
    public boolean accepts(Message message) {
        boolean accepts = consumer.accepts(message);
        if (!accepts && active) {
            leases.waiting.declined(this);
        }
        return accepts;
    }

    /** Hands a message over. Unless it is settled as it is sent, the consumer now holds it. */
    public void deliver(Delivery delivery, int lane, long offset, Entry entry) {
        credit--;
        leases.deliver(this, delivery, lane, offset, entry);
    }
    /** Ends it, as its next message cannot be read. The message is never skipped. */
    public void fail(IOException cause) {
        if (active) {
            cancel();
            consumer.failed(String.valueOf(cause.getMessage()));
        }
    }
    /** Notes that it has credit, and that its next message is being read. */
    public void awaitDisk() {
        awaitsDisk = true;
    }

    /** Ends {@link #awaitsDisk}. Its dispatcher calls this when it runs again. */
    public void diskAnswered() {
        if (awaitsDisk) {
            leases.consumers.credit.diskAnswered(this);
        }
    }

    /** Tells its dispatcher that it may have credit again. */
    void resume() {
        if (active) {
            dispatcher.resume(this);
        }
    }
}
