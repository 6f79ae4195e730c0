package dev.braidmq.engine;

import dev.braidmq.engine.keyspace.Bytes;
import dev.braidmq.engine.keyspace.KeyType;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.Side;
import dev.braidmq.engine.message.Envelope;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Puts one message in a link's destination, in two steps: finding out whether it can go, and then sending it, which
 * cannot fail and never closes the batch. It gets a new envelope that links to its body.
 */
final class Hop {
    /** Messages that the destination, an exchange, had no binding for. They went to the undeliverable store. */
    long unroutedCount;

    private final Core core;
    private final Vhost vhost;
    private final LinkSpec spec;
    private final Address destination;
    private final Keys keys;

    private @Nullable Envelope prepared;
    private @Nullable Routes routes;

    /** The vhost's alternates under which the link was last found to be on no cycle. */
    private long alternatesVersion;

    Hop(Core core, Link link, Keys keys) {
        this.core = core;
        this.vhost = link.vhost;
        this.spec = link.spec;
        this.destination = spec.destination();
        this.keys = keys;
    }

    /** Returns what is in a message's way, or null if {@link #make} may follow within the same step. */
    @Nullable
    String prepare(Message message) {
        prepared = null;
        routes = null;
        String cycle = cycle();
        if (cycle != null) {
            return cycle;
        }
        // Other hops go on, as they log little, and the destination's consumers are what frees space.
        if (spec.source().kind() == Address.Kind.TOPIC && !message.isLogged() && core.store.isLowOnSpace()) {
            return "the broker is low on disk space, and the next body must be inflated";
        }
        Envelope old = message.envelope();
        boolean rekeys = !spec.key().isEmpty() && spec.source().kind() != Address.Kind.EXCHANGE;
        Envelope envelope = old.readdressed(
                destination.kind() == Address.Kind.EXCHANGE ? destination.name() : old.exchange(),
                rekeys ? spec.key() : old.routingKey(),
                old.deaths());
        String obstacle = destination.kind() == Address.Kind.LIST
                ? obstacleAtList(message)
                : route(envelope, message.bodyBytes());
        prepared = obstacle == null ? envelope : null;
        return obstacle;
    }

    /** Sends the message that was prepared, whose body may have been logged since. */
    void make(Message taken) {
        Message message = taken.withEnvelope(Objects.requireNonNull(prepared));
        if (routes != null) {
            routes.mailboxes.forEach(mailbox -> mailbox.takeTurn(core.nowMillis));
        }
        if (routes != null && destination.kind() == Address.Kind.TOPIC) {
            Topic topic = (Topic) routes.mailboxes.get(0);
            topic.feed(core).append(topic.laneFor(message.envelope()), core.blobs.append(message), message.envelope());
        } else if (routes != null && routes.size() == 0) {
            unroutedCount++;
            core.undeliverables.keep(
                    vhost,
                    message,
                    new UndeliverableNote(UndeliverableReason.LINK_NO_ROUTE, spec.source(), destination));
        } else if (routes != null) {
            core.arrivals.send(message, null, routes);
        } else {
            Bytes key = Bytes.of(destination.name());
            Side newEnd = spec.oldEnd() == Side.LEFT ? Side.RIGHT : Side.LEFT;
            keys.lists().push(key, newEnd, core.blobs.datumOf(message));
        }
        prepared = null;
        routes = null;
    }

    private @Nullable String cycle() {
        if (alternatesVersion != vhost.alternatesVersion) {
            try {
                Cycles.requireNoneByLink(vhost, spec.source(), destination);
            } catch (Refusal refusal) {
                return refusal.text();
            }
            alternatesVersion = vhost.alternatesVersion;
        }
        return null;
    }

    private @Nullable String obstacleAtList(Message message) {
        if (message.bodyBytes() > Keys.MAX_VALUE_BYTES) {
            return "a message is larger than the " + Keys.MAX_VALUE_BYTES + " bytes that an item of a list may have";
        }
        if (spec.source().kind() != Address.Kind.LIST) {
            keys.begin(false);
        }
        keys.select(destination.database());
        KeyType type = keys.type(Bytes.of(destination.name()));
        if (type != null && type != KeyType.LIST) {
            return destination + " is a " + type.label();
        }
        return keys.isFull() ? "the Redis keys take more than --redis-max-memory" : null;
    }

    private @Nullable String route(Envelope envelope, int bodyBytes) {
        boolean isExchange = destination.kind() == Address.Kind.EXCHANGE;
        Map<String, ? extends Destination> named =
                isExchange ? vhost.exchanges : destination.kind() == Address.Kind.QUEUE ? vhost.queues : vhost.topics;
        Destination found = named.get(destination.name());
        if (found == null) {
            return destination + " is missing";
        }
        Routes ways = found instanceof Mailbox mailbox
                ? Routes.to(mailbox)
                : core.router.route(vhost, found.name, core.routable(envelope), true);
        for (Mailbox mailbox : ways.mailboxes) {
            // Behind an exchange, a queue that drops its head has chosen not to hold up the others.
            if (mailbox instanceof Queue queue
                    && queue.exceedsLimits(1, bodyBytes)
                    && !(isExchange && queue.settings.overflow() == QueueSettings.Overflow.DROP_HEAD)) {
                return mailbox.describe() + " is full";
            }
            if (mailbox.isOverRate(core.nowMillis)) {
                return mailbox.describe() + " is at its max-publish-rate";
            }
        }
        routes = ways;
        return null;
    }
}
