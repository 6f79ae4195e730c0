package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.message.Envelope;
import org.jspecify.annotations.Nullable;

/** Sends an undeliverable message on to where it was going. It arrives everywhere that it should, or stays. */
final class UndeliverableRedrive {
    private final Session session;
    private final Core core;
    private final Vhost vhost;

    UndeliverableRedrive(Session session) {
        this.session = session;
        this.core = session.core;
        this.vhost = session.vhost;
    }

    /** Returns why it must stay, or null if it has been sent. The caller then settles it in the same batch. */
    @Nullable
    String send(Message message, UndeliverableNote note) {
        Address target = note.target();
        if (!session.may(Right.WRITE, target.name())) {
            return target + " is not writable for this user";
        }
        if (target.kind() == Address.Kind.EXCHANGE) {
            return route(message, note);
        }
        Topic topic = vhost.topics.get(target.name());
        Mailbox mailbox = switch (target.kind()) {
            case QUEUE -> vhost.queues.get(target.name());
            case CHANNEL -> topic == null ? null : topic.channels.get(target.reader());
            default -> topic;
        };
        if (mailbox == null) {
            return target + " is missing";
        } else if (mailbox instanceof Queue queue) {
            return core.arrivals.requeue(queue, message);
        } else if (topic == null || note.partition() >= topic.partitionCount()) {
            return target + " has no partition " + note.partition();
        }
        topic.feed(core).append(note.partition(), core.blobs.append(message), message.envelope());
        return null;
    }

    private @Nullable String route(Message message, UndeliverableNote note) {
        Envelope envelope = message.envelope();
        boolean mayDelay = note.reason() != UndeliverableReason.DELAYED_NO_ROUTE;
        Routes routes = core.router.probe(vhost, note.exchangeName(), core.routable(envelope), mayDelay);
        Queue full = routes.firstToRefuse(envelope, message.bodyBytes());
        if (routes.size() == 0 || full != null) {
            return full != null
                    ? full.describe() + " is full"
                    : Router.describeNoRoute(vhost, note.exchangeName(), envelope.routingKey());
        }
        core.arrivals.send(message, null, routes);
        return null;
    }
}
