package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.frames.Condition;
import dev.braidmq.amqp10.frames.ProtocolError;
import dev.braidmq.amqp10.frames.ProtocolError.Scope;
import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.delivery.ReplyAddress;
import dev.braidmq.engine.value.Refusal;
import org.apache.qpid.protonj2.types.transport.Attach;

/** The consumer of direct reply-to. Nothing is stored for it, so a reply that finds no credit or room is refused. */
final class ReplyLink extends OutgoingLink implements Consumer {
    private final ReplyAddress address;

    ReplyLink(LinkSession session, Attach attach) {
        super(session, attach, true);
        this.address = session.owner.client.openReplyAddress(ReplyAddress.PREFIX, this);
    }

    /** Returns the name by which the default exchange knows it. */
    String queue() {
        return address.name();
    }

    @Override
    void letGo(boolean wasAsked) {
        super.letGo(wasAsked);
        address.close();
    }

    @Override
    public boolean hasRoom() {
        Transport transport = session.owner.transport;
        return hasCredit()
                && !transport.hasHungUp()
                && !transport.outbox().isOverfull()
                && session.transmitter.canKeepMore();
    }

    @Override
    public void deliver(Delivery delivery, long tag) {
        send(delivery, Transmitter.NO_TAG, queue());
    }

    @Override
    public void ended() {
        fail(ProtocolError.ofLink(Condition.RESOURCE_DELETED, "the reply address has gone"));
    }

    @Override
    public void refused(Refusal refusal) {
        fail(ProtocolError.of(Scope.LINK, refusal));
    }

    @Override
    public void failed(String reason) {
        fail(ProtocolError.ofLink(Condition.INTERNAL_ERROR, reason));
    }
}
