package dev.braidmq.engine.backlog;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.mailbox.Appender;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.routing.Enqueuer;
import dev.braidmq.engine.routing.Exchange;
import dev.braidmq.engine.routing.Router;
import dev.braidmq.engine.routing.Routes;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.undeliverable.UndeliverableNote;
import dev.braidmq.engine.undeliverable.UndeliverableReason;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.vhost.Vhost;
import org.jspecify.annotations.Nullable;

/** Sends an undeliverable message on to where it was going. It arrives everywhere that it should, or stays. */
public final class UndeliverableRedrive {
    private final MessageBlobs blobs;
    private final Router router;
    private final Enqueuer enqueuer;
    private final Appender appender;

    public UndeliverableRedrive(MessageBlobs blobs, Router router, Enqueuer enqueuer, Appender appender) {
        this.blobs = blobs;
        this.router = router;
        this.enqueuer = enqueuer;
        this.appender = appender;
    }

    /** Returns why it must stay, or null if it has been sent. The caller then settles it in the same batch. */
    @Nullable
    String send(Rights rights, Message message, UndeliverableNote note) {
        Vhost vhost = rights.vhost();
        Address target = note.target();
        if (!rights.may(Right.WRITE, target.name())) {
            return target + " is not writable for this user";
        }
        if (target.kind() == Address.Kind.EXCHANGE) {
            return mayUseKeys(rights, note.exchangeName(), message.envelope())
                    ? route(vhost, message, note)
                    : "this user's topic permissions for " + target + " do not allow its routing key";
        }
        Topic topic = Topic.in(vhost, target.name());
        Mailbox mailbox = switch (target.kind()) {
            case QUEUE -> Queue.in(vhost, target.name());
            case CHANNEL -> topic == null ? null : topic.channels().find(target.reader());
            default -> topic;
        };
        if (mailbox == null) {
            return target + " is missing";
        } else if (mailbox instanceof Queue queue) {
            return enqueuer.requeue(queue, message);
        } else if (topic == null || note.partition() >= topic.partitionCount()) {
            return target + " has no partition " + note.partition();
        }
        appender.append(topic, note.partition(), blobs.append(message), message.envelope());
        return null;
    }

    private static boolean mayUseKeys(Rights rights, String exchange, Envelope envelope) {
        return !Exchange.isTopic(rights.vhost(), exchange)
                || envelope.allKeys().stream()
                        .allMatch(key -> rights.routingKeys().may(Right.WRITE, exchange, key));
    }

    private @Nullable String route(Vhost vhost, Message message, UndeliverableNote note) {
        Envelope envelope = message.envelope();
        boolean mayDelay = note.reason() != UndeliverableReason.DELAYED_NO_ROUTE;
        Routes routes = router.probe(vhost, note.exchangeName(), envelope, mayDelay);
        Queue full = routes.firstToRefuse(envelope, message.bodyBytes());
        if (routes.size() == 0 || full != null) {
            return full != null
                    ? full.describe() + " is full"
                    : Router.describeNoRoute(vhost, note.exchangeName(), envelope.routingKey());
        }
        enqueuer.sendAgain(message, routes);
        return null;
    }
}
