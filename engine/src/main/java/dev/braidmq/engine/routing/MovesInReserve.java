package dev.braidmq.engine.routing;

import dev.braidmq.engine.delay.Delays;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.undeliverable.UndeliverableTable;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.Store;
import dev.braidmq.store.space.Headroom;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides which messages the broker may still move when only the disk's reserve is left: dead letters, delayed messages
 * and those of links.
 *
 * <p>A move takes a new envelope or more entries, so moving a whole backlog could take the reserve. But a consumer at the
 * destination is what frees the space. So a message moves only to where few are waiting, and otherwise stays where it is.
 */
public final class MovesInReserve {
    /** A destination takes messages while it holds fewer. */
    public static final int MAX_WAITING = 32;

    private final Store store;
    private final Delays delays;
    private final UndeliverableTable undeliverable;

    public MovesInReserve(Store store, Delays delays, UndeliverableTable undeliverable) {
        this.store = store;
        this.delays = delays;
        this.undeliverable = undeliverable;
    }

    /** Whether only the reserve is left. Otherwise nothing else here need be asked. */
    public boolean applies() {
        return store.headroom() == Headroom.RESERVE;
    }

    /** Returns why a message must wait instead of taking its routes, or null. */
    public @Nullable String obstacleTo(Vhost vhost, Routes routes, Message message) {
        return obstacleAmong(destinationsOf(vhost, routes, message));
    }

    /** Returns why a message must wait for a destination that holds too many. */
    public static String obstacleAt(String destination) {
        return "the disk is almost full, and " + destination + " must be consumed or purged first";
    }

    /** Returns a gate for a sender that learns a message's routes only by sending it. */
    public Gate newGate() {
        return new Gate();
    }

    /** Holds a sender's next message until the destinations of its last one have room. */
    public final class Gate {
        private List<Destination> lastDestinations = List.of();

        public @Nullable String obstacle() {
            return lastDestinations.isEmpty() || !applies() ? null : obstacleAmong(lastDestinations);
        }

        public void note(Vhost vhost, Routes routes, Message message) {
            lastDestinations = applies() ? destinationsOf(vhost, routes, message) : List.of();
        }

        /** A delayed message that goes to one place only swaps one entry for another, and none waits for other delays. */
        void noteDelayed(Vhost vhost, Routes routes, Message message) {
            lastDestinations = List.of();
            if (applies() && (routes.size() > 1 || isUndeliverable(routes, message))) {
                lastDestinations = destinationsOf(vhost, routes, message);
                lastDestinations.removeAll(routes.delaying);
            }
        }
    }

    private List<Destination> destinationsOf(Vhost vhost, Routes routes, Message message) {
        List<Destination> all = new ArrayList<>(routes.mailboxes());
        all.addAll(routes.delaying);
        Mailbox kept = isUndeliverable(routes, message) ? undeliverable.storeOf(vhost) : null;
        if (kept != null) {
            all.add(kept);
        }
        return all;
    }

    private @Nullable String obstacleAmong(List<Destination> destinations) {
        for (Destination destination : destinations) {
            if (!destination.isDeleted() && countWaiting(destination) >= MAX_WAITING) {
                return obstacleAt(destination.describe());
            }
        }
        return null;
    }

    private long countWaiting(Destination destination) {
        if (destination instanceof Queue queue) {
            return queue.messageCount() + queue.pendingDeadLetterCount();
        }
        return destination instanceof Mailbox topic ? topic.messageCount() : delays.countFor(destination);
    }

    private static boolean isUndeliverable(Routes routes, Message message) {
        return routes.size() == 0 || routes.firstToRefuse(message.envelope(), message.bodyBytes()) != null;
    }
}
