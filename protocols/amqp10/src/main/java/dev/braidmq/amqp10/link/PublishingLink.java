package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.frames.Composite;
import dev.braidmq.amqp10.frames.Condition;
import dev.braidmq.amqp10.frames.ProtocolError;
import dev.braidmq.amqp10.frames.ProtocolError.Scope;
import dev.braidmq.amqp10.frames.Transfer;
import dev.braidmq.amqp10.message.IncomingMessage;
import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.publish.Publisher;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.jspecify.annotations.Nullable;

/** A link whose messages are published: where its address says or, if it has none, where each one's {@code to} does. */
final class PublishingLink extends IncomingLink {
    /** Enough to keep a publisher busy through a slow commit. The session's window bounds the bytes. */
    private static final int CREDIT = 2048;

    private static final int MAX_TAG_BYTES = 32;

    private final Session client;
    private final @Nullable Route route;
    private final IncomingMessage message;
    private final Runnable unwatch;

    /** Refuses a route to a queue that does not exist. */
    PublishingLink(LinkSession session, Attach attach, @Nullable Route route) {
        super(session, attach, CREDIT);
        this.client = session.owner.client;
        this.route = route;
        this.message = new IncomingMessage(client, session.owner.services.engine, session.owner.services.limits);
        String queue = route == null ? null : route.queue();
        this.unwatch = queue == null ? () -> {} : client.queues().watch(queue, () -> queueDeleted(queue));
    }

    /** Throws unless a client may publish to an exchange. As on RabbitMQ, a missing right ends its session. */
    static void requireWritable(Session client, String exchange) {
        Attaching.authorize(() -> client.rights().requireOnExchange(Right.WRITE, exchange));
        client.publisher().requireOpen(exchange);
    }

    @Override
    boolean mayGetCredit() {
        return session.owner.pressure.allowsCredit();
    }

    @Override
    void requireAccess() {
        if (route != null) {
            String exchange = route.exchange();
            Attaching.authorize(() -> client.rights().requireOnExchange(Right.WRITE, exchange));
        }
    }

    @Override
    int append(Transfer transfer, ByteBuffer payload) {
        message.append(payload, !transfer.more());
        if (transfer.more()) {
            return message.bufferedBytes();
        }
        String to = route == null ? message.to() : null;
        Route chosen = to == null ? route : Route.ofSecondVersion(to);
        if (chosen != null) {
            publish(chosen, transfer);
        } else {
            String text = to == null
                    ? "anonymous terminus requires 'to' address to be set"
                    : "bad 'to' address string: " + to;
            reject(ProtocolError.ofLink(Condition.PRECONDITION_FAILED, text), transfer);
        }
        return 0;
    }

    @Override
    void reset() {
        message.reset();
    }

    @Override
    void letGo(boolean wasAsked) {
        super.letGo(wasAsked);
        unwatch.run();
    }

    private void publish(Route to, Transfer transfer) {
        String key = to.key() != null ? to.key() : Objects.requireNonNullElse(message.subject(), "");
        try {
            answer(message.publish(to.exchange(), key, session.channel));
        } catch (Refusal refusal) {
            if (refusal.kind() == Refusal.Kind.ACCESS_REFUSED) {
                requireWritable(client, to.exchange());
                throw ProtocolError.of(Scope.SESSION, refusal);
            } else if (refusal.kind() == Refusal.Kind.NOT_FOUND) {
                cannotRoute(ProtocolError.of(Scope.LINK, refusal), transfer);
            } else {
                reject(ProtocolError.of(Scope.LINK, refusal), transfer);
            }
        } catch (InvalidInput invalid) {
            if (!invalid.condition().equals(Condition.INVALID_FIELD)) {
                throw invalid;
            }
            cannotRoute(ProtocolError.of(Scope.LINK, invalid), transfer);
        }
    }

    /** Deliveries happen within a publish, and one that fails can end this very link. */
    private void answer(Publisher.Outcome outcome) {
        if (isSettled || isReleased()) {
            return;
        }
        switch (outcome) {
            case ROUTED -> session.accept(deliveryId);
            case UNROUTED -> {
                client.traffic().countReturned();
                session.settle(deliveryId, Composite.RELEASED);
            }
            case REJECTED, DUPLICATE -> session.settle(deliveryId, Composite.REJECTED);
        }
    }

    /** The next message of an anonymous sender may go elsewhere, so only its link lives on. */
    private void cannotRoute(ProtocolError error, Transfer transfer) {
        if (route == null) {
            reject(error, transfer);
            return;
        }
        if (!isSettled) {
            session.settle(deliveryId, Composite.RELEASED);
        }
        fail(error);
    }

    /** A sender that has settled can be told only by the end of its link. */
    private void reject(ProtocolError error, Transfer transfer) {
        if (!isSettled) {
            session.reject(deliveryId, error);
            return;
        }
        byte[] tag = transfer.tag().isNull() ? null : transfer.tag().content();
        session.fail(
                this,
                error,
                tag == null || tag.length > MAX_TAG_BYTES
                        ? null
                        : Map.of(Symbol.valueOf("delivery-tag"), new Binary(tag)));
    }

    private void queueDeleted(String queue) {
        fail(ProtocolError.ofLink(
                Condition.RESOURCE_DELETED, client.rights().vhost().describeQueue(queue) + " was deleted"));
    }
}
