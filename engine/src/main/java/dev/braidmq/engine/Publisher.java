package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.view.DropReason;
import java.util.HashSet;
import java.util.Set;

/** A session's way to send messages. */
public final class Publisher {
    private static final int MAX_REMEMBERED_EXCHANGES = 64;

    public enum Outcome {
        ROUTED,
        /** No binding matched, and the message is gone. */
        UNROUTED,
        /** A full queue turned it away. Any others have their copies. */
        REJECTED
    }

    private final Session session;

    /** Exchanges found writable, so that a pattern is not matched for each message. */
    private final Set<String> writable = new HashSet<>();

    private long writableVersion;

    Publisher(Session session) {
        this.session = session;
    }

    /** Routes a message from the exchange that its envelope names, and delivers it to consumers that are waiting. */
    public Outcome publish(Message message) {
        Core core = session.core;
        core.beginCommand();
        Routes routes = route(message);
        if (routes.size() == 0) {
            session.countDropped(DropReason.UNROUTABLE, 1);
            return Outcome.UNROUTED;
        }
        core.blobs.lend(message);
        try {
            boolean taken = core.arrivals.send(message, null, routes);
            for (int i = 0; i < routes.mailboxes.size(); i++) {
                session.publishedTo(routes.mailboxes.get(i));
            }
            core.runChores();
            return taken ? Outcome.ROUTED : Outcome.REJECTED;
        } finally {
            core.blobs.lend(null);
        }
    }

    Routes route(Message message) {
        Core core = session.core;
        String name = message.envelope().exchange();
        requireWritable(name);
        if (!name.isEmpty() && session.exchanges().require(name).spec.internal()) {
            throw new Refusal(
                    Refusal.Kind.ACCESS_REFUSED, "cannot publish to internal " + session.vhost.describeExchange(name));
        }
        session.count(Traffic.Event.PUBLISHED, 1);
        return core.router.route(session.vhost, name, core.routable(message.envelope()), true);
    }

    private void requireWritable(String exchange) {
        if (writableVersion != session.core.accessVersion || writable.size() > MAX_REMEMBERED_EXCHANGES) {
            writableVersion = session.core.accessVersion;
            writable.clear();
        }
        if (!writable.contains(exchange)) {
            session.requireOnExchange(Right.WRITE, exchange);
            writable.add(exchange);
        }
    }
}
