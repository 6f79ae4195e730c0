package dev.braidmq.engine.publish;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.Upload;
import dev.braidmq.engine.routing.Enqueuer;
import dev.braidmq.engine.routing.Exchange;
import dev.braidmq.engine.routing.Routes;
import dev.braidmq.engine.stats.SessionTraffic;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.shares.FairShares;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A session's way to send messages through exchanges. */
public final class Publisher {
    private static final int MAX_REMEMBERED_EXCHANGES = 64;

    private static final int WIDE_ROUTES = 256;

    public enum Outcome {
        ROUTED,
        /** No binding matched, and the message is gone. */
        UNROUTED,
        /** A full queue turned it away. Any others have their copies. */
        REJECTED,
        /** A queue turned it away that has a message with the same {@code x-deduplication-header}. Any others have their copies. */
        DUPLICATE
    }

    final PublishServices services;
    final SessionTraffic traffic;
    final AdmissionControl admission;
    private final Rights rights;
    /** Exchanges found writable with any key, so that a pattern is not matched for each message. */
    private final Set<String> writable = new HashSet<>();

    /** Those found writable for which the user has a topic permission. */
    private final Set<String> guarded = new HashSet<>();

    private long writableVersion;
    private boolean lastWasWide;
    /** What the session's open transactions hold in memory. */
    final FairShares.Share staged;

    private final FairShares.Share uploads;

    public Publisher(PublishServices services, Rights rights, SessionTraffic traffic, AdmissionControl admission) {
        this.services = services;
        this.rights = rights;
        this.traffic = traffic;
        this.admission = admission;
        this.staged = services.budget().totals().openTransactions();
        this.uploads = services.budget().totals().openUploads();
    }

    /** Starts to receive a body, beside any others that the session is sending. */
    public Upload upload(int bodyBytes) {
        return services.bodies().upload(bodyBytes, uploads);
    }

    /** Begins a transaction over publishes, and over the given leases. */
    public Transaction openTransaction(Leases over) {
        return new Transaction(this, over);
    }

    /** Routes a message from the exchange that its envelope names, and delivers it to consumers that are waiting. */
    public Outcome publish(Message message) {
        return publish(message, 0);
    }

    /** Routes a message now, and has it join its queues and topics after a delay. */
    public Outcome publish(Message message, long delayMillis) {
        services.recorder().beginCommand();
        Routes routes = route(message);
        routes.holdBack(delayMillis);
        lastWasWide = routes.size() >= WIDE_ROUTES;
        if (routes.size() == 0) {
            traffic.countUnroutable(1);
            return Outcome.UNROUTED;
        }
        services.blobs().lend(message);
        try {
            Enqueuer.Result result = services.enqueuer().send(message, null, routes);
            for (int i = 0; i < routes.mailboxes().size(); i++) {
                admission.publishedTo(routes.mailboxes().get(i));
            }
            services.scheduler().run();
            return switch (result) {
                case TAKEN -> Outcome.ROUTED;
                case FULL -> Outcome.REJECTED;
                case DUPLICATE -> Outcome.DUPLICATE;
            };
        } finally {
            services.blobs().lend(null);
        }
    }

    /** Begins a publish that is traced: refuses as that would, or returns the names of the queues that it is routed to. */
    public List<String> beginTraced(Envelope envelope) {
        services.recorder().beginCommand();
        requireAllowed(envelope);
        return services.router().probe(rights.vhost(), envelope.exchange(), envelope, true).mailboxes().stream()
                .map(mailbox -> mailbox.name())
                .toList();
    }

    /** Whether the last message went to so many places that its publish may have been slow. */
    public boolean lastWasWide() {
        return lastWasWide;
    }

    Routes route(Message message) {
        Envelope envelope = message.envelope();
        requireAllowed(envelope);
        traffic.count(Traffic.Event.PUBLISHED, 1);
        return services.router().route(rights.vhost(), envelope.exchange(), envelope, true);
    }

    private void requireAllowed(Envelope envelope) {
        requireWritable(envelope);
        requireOpen(envelope.exchange());
    }

    /** Refuses an exchange that is missing or internal, to which nobody may publish whatever their rights. */
    public void requireOpen(String name) {
        if (!name.isEmpty() && Exchange.require(rights.vhost(), name).spec().internal()) {
            throw new Refusal(
                    Refusal.Kind.ACCESS_REFUSED,
                    "cannot publish to internal " + rights.vhost().describeExchange(name));
        }
    }

    private void requireWritable(Envelope envelope) {
        if (writableVersion != rights.version() || writable.size() > MAX_REMEMBERED_EXCHANGES) {
            writableVersion = rights.version();
            writable.clear();
            guarded.clear();
        }
        if (!writable.contains(envelope.exchange())) {
            checkRights(envelope.exchange(), envelope);
        }
    }

    private void checkRights(String exchange, Envelope envelope) {
        if (!guarded.contains(exchange)) {
            rights.requireOnExchange(Right.WRITE, exchange);
            if (!rights.routingKeys().areRestricted(Right.WRITE, exchange)) {
                writable.add(exchange);
                return;
            } else if (guarded.size() == MAX_REMEMBERED_EXCHANGES) {
                guarded.clear();
            }
            guarded.add(exchange);
        }
        if (Exchange.isTopic(rights.vhost(), exchange)) {
            envelope.allKeys().forEach(key -> rights.routingKeys().require(Right.WRITE, exchange, key));
        }
    }
}
