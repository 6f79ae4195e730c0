package dev.braidmq.engine.link;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.PublishRates;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.policy.PolicyTable;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.routing.Enqueuer;
import dev.braidmq.engine.routing.MovesInReserve;
import dev.braidmq.engine.routing.Router;
import dev.braidmq.engine.routing.Routes;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.undeliverable.UndeliverableNote;
import dev.braidmq.engine.undeliverable.UndeliverableReason;
import dev.braidmq.engine.undeliverable.Undeliverables;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.Store;
import java.io.IOException;
import java.util.Objects;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Puts one message in a link's destination, in two steps: finding out whether it can go, and then sending it, which
 * cannot fail and never closes the batch. It gets a new envelope that links to its body, unless it goes to a list.
 */
public final class LinkSender {
    /** What the senders of all links work with. */
    public record Services(
            EngineClock clock,
            Store store,
            MessageBlobs blobs,
            LinkTable links,
            PolicyTable policies,
            PublishRates rates,
            Router router,
            Enqueuer enqueuer,
            Undeliverables undeliverables,
            RandomGenerator random) {}

    /**
     * Messages that the destination, an exchange, had no binding for. They went to the undeliverable store.
     */
    long unroutedCount;

    private final Services services;
    private final Vhost vhost;
    private final LinkSpec spec;
    private final Address destination;
    private final @Nullable ListSender list;

    private @Nullable Envelope prepared;
    private @Nullable Routes routes;

    /** The version of the alternates under which the link was last found to be on no cycle. */
    private long alternatesVersion;

    LinkSender(Services services, Link link, Keys keys, Runnable onLoaded) {
        this.services = services;
        this.vhost = link.vhost();
        this.spec = link.spec();
        this.destination = spec.destination();
        this.list = destination.kind() == Address.Kind.LIST ? new ListSender(services, spec, keys, onLoaded) : null;
    }

    /** Returns what is in a message's way, or null if {@link #load} and {@link #make} may follow within the same step. */
    @Nullable
    String prepare(Message message) {
        prepared = null;
        routes = null;
        String cycle = cycle();
        if (cycle != null) {
            return cycle;
        }
        // Other links go on, as they log little, and the destination's consumers are what frees space.
        if (spec.source().kind() == Address.Kind.TOPIC && !message.isLogged() && services.store.isLowOnSpace()) {
            return Admission.REFUSE_DISK_FULL.reason() + ", and the next body must be inflated";
        }
        Envelope old = message.envelope();
        boolean rekeys = !spec.key().isEmpty() && spec.source().kind() != Address.Kind.EXCHANGE;
        Envelope envelope = old.readdressed(
                destination.kind() == Address.Kind.EXCHANGE ? destination.name() : old.exchange(),
                rekeys ? spec.key() : old.routingKey(),
                old.deaths());
        String obstacle = list != null ? list.obstacleTo(message) : route(envelope, message);
        prepared = obstacle == null ? envelope : null;
        return obstacle;
    }

    /** Returns false if the body is needed and is on its way from the disk, after which the link is woken. */
    boolean load(Message message) throws IOException {
        return list == null || list.load(message);
    }

    /** Sends the message that was prepared, whose body may have been logged since. */
    void make(Message taken) {
        Message message = taken.withEnvelope(Objects.requireNonNull(prepared));
        if (routes != null) {
            routes.mailboxes().forEach(mailbox -> services.rates.takeTurn(mailbox, services.clock.uptimeMillis()));
        }
        if (routes != null && routes.size() == 0) {
            unroutedCount++;
            services.undeliverables.keep(
                    vhost,
                    message,
                    new UndeliverableNote(UndeliverableReason.LINK_NO_ROUTE, spec.source(), destination));
        } else if (routes != null) {
            services.enqueuer.send(message, null, routes);
        } else {
            Objects.requireNonNull(list).add(message);
        }
        prepared = null;
        routes = null;
    }

    private @Nullable String cycle() {
        if (alternatesVersion != services.policies.alternatesVersion()) {
            try {
                Cycles.in(vhost, services.links).requireNoneByLink(spec.source(), destination);
            } catch (Refusal refusal) {
                return refusal.text();
            }
            alternatesVersion = services.policies.alternatesVersion();
        }
        return null;
    }

    private @Nullable String route(Envelope envelope, Message message) {
        boolean isExchange = destination.kind() == Address.Kind.EXCHANGE;
        Destination found = vhost.find(destination);
        if (found == null) {
            return destination + " is missing";
        }
        Routes ways = found instanceof Mailbox mailbox
                ? Routes.to(mailbox)
                : services.router.route(vhost, found.name(), envelope, true);
        for (Mailbox mailbox : ways.mailboxes()) {
            // Behind an exchange, a queue that drops its head has chosen not to hold up the others.
            if (mailbox instanceof Queue queue
                    && queue.exceedsLimits(1, message.bodyBytes())
                    && !(isExchange && queue.settings().overflow() == QueueSettings.Overflow.DROP_HEAD)) {
                return mailbox.describe() + " is full";
            }
            if (services.rates.isOverRate(mailbox, services.clock.uptimeMillis())) {
                return mailbox.describe() + " is at its max-publish-rate";
            }
        }
        routes = ways;
        MovesInReserve reserve = services.enqueuer.reserve();
        return reserve.applies() ? reserve.obstacleTo(vhost, ways, message) : null;
    }
}
