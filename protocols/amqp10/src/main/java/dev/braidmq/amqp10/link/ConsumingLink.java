package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.filter.SourceFilters;
import dev.braidmq.amqp10.frames.Condition;
import dev.braidmq.amqp10.frames.ProtocolError;
import dev.braidmq.amqp10.frames.ProtocolError.Scope;
import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.delivery.Lease;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.value.Refusal;
import java.util.List;
import org.apache.qpid.protonj2.types.transport.Attach;

/** A link that is a consumer of a queue or stream. */
final class ConsumingLink extends OutgoingLink implements Consumer {
    private final SourceFilters filters;
    private final Subscription subscription;

    /** Subscribes, or refuses. Nothing is delivered until the client grants credit. */
    ConsumingLink(LinkSession session, Attach attach, String queue, ConsumeOptions options, SourceFilters filters) {
        super(session, attach, options.autoAck());
        this.filters = filters;
        this.subscription = session.owner.client.queues().subscribe(session.leases, queue, options, this);
    }

    @Override
    void creditChanged(long count) {
        subscription.setCredit(count);
    }

    @Override
    void askIfCaughtUp() {
        subscription.reportCaughtUp();
    }

    @Override
    long availableCount() {
        return subscription.availableCount();
    }

    /** A session that ends has given everything back already. */
    @Override
    void letGo(boolean wasAsked) {
        super.letGo(wasAsked);
        if (!session.leases.isClosed()) {
            subscription.cancel();
            List<Lease> held = session.leases.heldBy(subscription);
            if (wasAsked) {
                Outcomes.markUntried(session.leases, held);
            }
            session.leases.settle(held, wasAsked ? Verdict.REQUEUE : Verdict.FAIL);
        }
    }

    @Override
    public boolean grantsCredit() {
        return true;
    }

    @Override
    public boolean hasRoom() {
        return session.transmitter.hasRoom();
    }

    /** A message that is settled as it is sent would be lost if it were found too large only then. */
    @Override
    public boolean accepts(Message message) {
        if (!isSettled || !limitsSize()) {
            return true;
        }
        LinkServices services = session.owner.services;
        Delivery first = new Delivery(message, services.engine.nowMillis(), false, 0, false, null, 0);
        return takes(services.outgoing.payloadOf(first).remaining());
    }

    @Override
    public boolean selects(Delivery delivery) {
        return filters.selects(delivery, session.owner.services.engine.nowMillis());
    }

    @Override
    public String tag() {
        return name;
    }

    @Override
    public void deliver(Delivery delivery, long tag) {
        send(delivery, tag, subscription.mailbox().name());
    }

    @Override
    public void ended() {
        Mailbox source = subscription.mailbox();
        fail(
                source.isDeleted()
                        ? ProtocolError.ofLink(Condition.RESOURCE_DELETED, source.describe() + " was deleted")
                        : ProtocolError.of(
                                Scope.SESSION, session.leases.rights().refused(Right.READ, source.describe())));
    }

    @Override
    public void refused(Refusal refusal) {
        fail(ProtocolError.of(Scope.LINK, refusal));
    }

    /** Only the link ends, so that one damaged queue leaves the client's others alone. */
    @Override
    public void failed(String reason) {
        fail(ProtocolError.ofLink(Condition.INTERNAL_ERROR, reason));
    }
}
