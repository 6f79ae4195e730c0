package dev.braidmq.engine.delivery;

import dev.braidmq.engine.mailbox.Appender;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.runtime.Invariants;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The dispatcher of each mailbox. One is made when it is first needed, so an idle mailbox has none. */
public final class Dispatchers implements Appender.Listener {
    private final Function<Mailbox, Dispatcher> factory;

    private final Map<Mailbox, Dispatcher> byMailbox = new HashMap<>();

    public Dispatchers(Function<Mailbox, Dispatcher> factory) {
        this.factory = factory;
    }

    public Dispatcher of(Mailbox mailbox) {
        Dispatcher dispatcher = byMailbox.get(mailbox);
        if (dispatcher == null) {
            dispatcher = factory.apply(mailbox);
            if (!mailbox.isDeleted()) {
                byMailbox.put(mailbox, dispatcher);
            }
        }
        return dispatcher;
    }

    public @Nullable Dispatcher find(Mailbox mailbox) {
        return byMailbox.get(mailbox);
    }

    public int consumerCount(Mailbox mailbox) {
        Dispatcher dispatcher = byMailbox.get(mailbox);
        return dispatcher == null ? 0 : dispatcher.subscriptions.size();
    }
    /** Returns how many of a mailbox's messages consumers hold. */
    public int heldCount(Mailbox mailbox) {
        Dispatcher dispatcher = byMailbox.get(mailbox);
        return dispatcher == null ? 0 : dispatcher.heldCount;
    }
    /** Has a mailbox looked at, after a change to its settings or its contents. */
    public void review(Mailbox mailbox) {
        Dispatcher dispatcher = ifNeeded(mailbox);
        if (dispatcher != null) {
            dispatcher.review();
        }
    }
    /** Has a mailbox's consumers offered messages, if it has any. */
    public void wakeConsumers(Mailbox mailbox) {
        Dispatcher dispatcher = byMailbox.get(mailbox);
        if (dispatcher != null && !dispatcher.subscriptions.isEmpty()) {
            dispatcher.wake();
        }
    }

    @Override
    public void arrived(Mailbox mailbox, int lane) {
        Dispatcher dispatcher = ifNeeded(mailbox);
        if (dispatcher != null) {
            dispatcher.arrived(lane);
        }
    }
    /** Ends the consumers of a mailbox that has been deleted. */
    public void close(Mailbox mailbox) {
        Dispatcher dispatcher = byMailbox.remove(mailbox);
        if (dispatcher != null) {
            dispatcher.close();
        }
    }

    public void checkInvariants() {
        byMailbox.forEach((mailbox, dispatcher) -> Invariants.require(
                !mailbox.isDeleted() && dispatcher.heldCount >= 0,
                "a dispatcher goes with its mailbox, and counts its leases",
                mailbox::describe));
    }

    private @Nullable Dispatcher ifNeeded(Mailbox mailbox) {
        if (mailbox.isDeleted()) {
            return null;
        }
        Dispatcher dispatcher = byMailbox.get(mailbox);
        return dispatcher != null || !mailbox.needsHousekeeping() ? dispatcher : of(mailbox);
    }
}
