package dev.braidmq.engine.deadletter;

import static dev.braidmq.engine.undeliverable.UndeliverableReason.DEAD_LETTER_CYCLE;
import static dev.braidmq.engine.undeliverable.UndeliverableReason.DEAD_LETTER_NO_ROUTE;
import static dev.braidmq.engine.undeliverable.UndeliverableReason.DEAD_LETTER_TARGET_FULL;

import dev.braidmq.engine.mailbox.Appender;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.queue.DeathCause;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.queue.QueueFactory;
import dev.braidmq.engine.routing.Enqueuer;
import dev.braidmq.engine.routing.MovesInReserve;
import dev.braidmq.engine.routing.Router;
import dev.braidmq.engine.routing.Routes;
import dev.braidmq.engine.undeliverable.UndeliverableNote;
import dev.braidmq.engine.undeliverable.UndeliverableReason;
import dev.braidmq.engine.undeliverable.Undeliverables;
import dev.braidmq.store.index.Entry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends a dead letter to where its queue's settings say, or keeps it as undeliverable. */
public final class DeadLetterRouter {
    private final Router router;
    private final Enqueuer enqueuer;
    private final MessageBlobs blobs;
    private final Appender appender;
    private final QueueFactory queues;
    private final Undeliverables undeliverables;

    public DeadLetterRouter(
            Router router,
            Enqueuer enqueuer,
            MessageBlobs blobs,
            Appender appender,
            QueueFactory queues,
            Undeliverables undeliverables) {
        this.router = router;
        this.enqueuer = enqueuer;
        this.blobs = blobs;
        this.appender = appender;
        this.queues = queues;
        this.undeliverables = undeliverables;
    }

    /**
     * Sends a dead letter, or puts it in the undeliverable store. If it is to wait instead, nothing is done.
     *
     * @param gate hears where it goes
     * @return what it waits for, or null
     */
    @Nullable
    String send(Queue queue, Message message, DeathCause cause, long diedMillis, MovesInReserve.Gate gate) {
        String exchange = queue.settings().deadLetterExchange();
        if (exchange == null) {
            gate.note(queue.vhost(), sendWithoutExchange(queue, message, cause, diedMillis), message);
            return null;
        }
        Envelope envelope = DeadLetters.envelopeFor(message.envelope(), queue, exchange, cause.reason(), diedMillis);
        String obstacle = cause.waitsIn(queue) ? obstacleTo(queue, envelope, message.bodyBytes()) : null;
        if (obstacle != null) {
            return obstacle;
        }
        Routes routes = router.route(queue.vhost(), exchange, envelope, true);
        boolean cycles = removeCycles(routes, envelope);
        gate.note(queue.vhost(), routes, message);
        if (cycles && routes.size() == 0) {
            keepForSource(queue, message, DEAD_LETTER_CYCLE);
        } else {
            Enqueuer.Sender sender = new Enqueuer.Sender(
                    queue.vhost(), queue.address(), exchange, DEAD_LETTER_NO_ROUTE, DEAD_LETTER_TARGET_FULL);
            enqueuer.forward(message.withEnvelope(envelope), null, routes, sender);
        }
        return null;
    }

    MovesInReserve reserve() {
        return enqueuer.reserve();
    }

    /** A deleted queue has no source to wait at for a route that may never come, but it does wait for room. */
    private @Nullable String obstacleTo(Queue queue, Envelope envelope, int bodyBytes) {
        Routes routes = router.probe(queue.vhost(), envelope.exchange(), envelope, true);
        boolean cycles = removeCycles(routes, envelope);
        if (routes.size() == 0 && !(queue instanceof DeletedQueue)) {
            return cycles
                    ? "they would go round in a cycle"
                    : Router.describeNoRoute(queue.vhost(), envelope.exchange(), envelope.routingKey());
        }
        Queue full = routes.firstToRefuse(envelope, bodyBytes);
        return full == null ? null : full.describe() + " is full";
    }

    private static boolean removeCycles(Routes routes, Envelope envelope) {
        return routes.mailboxes().removeIf(mailbox -> DeadLetters.wouldCycle(envelope, mailbox.name()));
    }

    /** Apart from a handler's and the default delivery limit's, such a letter has lost its exchange since it died. Returns its routes. */
    private Routes sendWithoutExchange(Queue queue, Message message, DeathCause cause, long diedMillis) {
        if (cause == DeathCause.GIVEN_UP) {
            // The dead queue cannot turn it away, since it would then be lost.
            Queue dead = queues.open(queue.vhost(), DeadLetters.deadQueueOf(queue));
            Envelope envelope = DeadLetters.parked(message.envelope(), queue, cause.reason(), diedMillis);
            Entry entry = blobs.append(message.withEnvelope(envelope));
            appender.append(List.of(dead), entry, envelope);
            return Routes.to(dead);
        }
        keepForSource(
                queue,
                message,
                cause == DeathCause.DELIVERY_LIMIT ? UndeliverableReason.DELIVERY_LIMIT : DEAD_LETTER_NO_ROUTE);
        return new Routes();
    }

    /** Keeps a message as it was in its queue, for a redrive to send back there. */
    private void keepForSource(Queue queue, Message message, UndeliverableReason reason) {
        undeliverables.keep(queue.vhost(), message, new UndeliverableNote(reason, queue.address(), queue.address()));
    }
}
