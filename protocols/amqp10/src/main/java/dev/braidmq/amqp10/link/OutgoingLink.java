package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.frames.Condition;
import dev.braidmq.amqp10.frames.Flow;
import dev.braidmq.amqp10.frames.Frames;
import dev.braidmq.amqp10.frames.ProtocolError;
import dev.braidmq.amqp10.message.Payload;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.publish.Firehose;
import dev.braidmq.net.Outbox.Timing;
import org.apache.qpid.protonj2.types.transport.Attach;

/** A link on which the client receives. It keeps the client's credit, and answers a drain or an echo behind its messages. */
class OutgoingLink extends Link {
    /** Whether its messages are settled as they are sent. */
    final boolean isSettled;

    private final long maxMessageBytes;
    private int deliveryCount;
    private long credit;
    private int unsentCount;
    private boolean isDraining;
    private boolean owesEcho;
    private boolean hasCaughtUp;

    OutgoingLink(LinkSession session, Attach attach, boolean isSettled) {
        super(session, attach);
        this.isSettled = isSettled;
        long most = attach.hasMaxMessageSize() ? attach.getMaxMessageSize().longValue() : 0;
        this.maxMessageBytes = most > 0 ? most : Long.MAX_VALUE;
    }

    /** Hears how many more messages the client will take. */
    void creditChanged(long count) {}

    /** Has {@link #caughtUp} called once all that is ready has been handed to the link. */
    void askIfCaughtUp() {
        caughtUp();
    }

    long availableCount() {
        return 0;
    }

    /** There is nothing more for the link now. */
    public final void caughtUp() {
        hasCaughtUp = true;
        answerFlow();
    }

    final boolean hasCredit() {
        return credit > 0;
    }

    @Override
    final void flow(Flow flow) {
        if (flow.linkCredit() != Frames.ABSENT) {
            int underWay = deliveryCount - (flow.deliveryCount() == Frames.ABSENT ? 0 : (int) flow.deliveryCount());
            credit = Math.max(0, flow.linkCredit() - Math.max(0, underWay));
            creditChanged(credit);
        }
        isDraining = flow.drain();
        owesEcho |= flow.echo();
        hasCaughtUp = false;
        answerFlow();
        if (isDraining || owesEcho) {
            askIfCaughtUp();
        }
    }

    /** Whether the client has named a size that some message could exceed. */
    final boolean limitsSize() {
        return maxMessageBytes < Integer.MAX_VALUE;
    }

    /** Returns whether the client takes a message of a size. If not, the session has been ended, as on RabbitMQ. */
    final boolean takes(int sizeBytes) {
        if (sizeBytes > maxMessageBytes) {
            fail(ProtocolError.ofSession(
                    Condition.MESSAGE_SIZE_EXCEEDED,
                    "message size (" + sizeBytes + " bytes) > maximum message size (" + maxMessageBytes + " bytes)"));
        }
        return sizeBytes <= maxMessageBytes;
    }

    /** Sends a message for which there is credit. */
    final void send(Payload payload, long tag, Timing timing) {
        if (takes(payload.remaining())) {
            credit--;
            deliveryCount++;
            unsentCount++;
            session.transmitter.send(this, payload, tag, timing);
        }
    }

    /** Does so with one of the engine's, which is from a queue or for a reply address. */
    final void send(Delivery delivery, long tag, String queue) {
        LinkSessions owner = session.owner;
        send(
                owner.services.outgoing.payloadOf(delivery),
                tag,
                delivery.waitsForCommit() ? Timing.AFTER_COMMIT : Timing.AT_ONCE);
        Firehose.Tracer tracer =
                owner.services.engine.firehose().tracerOf(owner.client.rights().vhost());
        if (tracer != null && !isReleased()) {
            tracer.delivered(owner.client.tracedAs(session.channel), queue, delivery);
        }
    }

    /** The last transfer of a message has been written. */
    final void sent() {
        unsentCount--;
        answerFlow();
    }

    @Override
    void letGo(boolean wasAsked) {
        session.transmitter.forget(this);
        session.managementReplies.remove(name, this);
    }

    private void answerFlow() {
        if ((isDraining || owesEcho) && unsentCount == 0 && (credit == 0 || hasCaughtUp) && !isReleased()) {
            if (isDraining) {
                deliveryCount += (int) credit;
                credit = 0;
                creditChanged(0);
            }
            long available = Math.min(availableCount(), Frames.MAX_UINT);
            session.sendFlow(
                    handle, Integer.toUnsignedLong(deliveryCount), credit, available, isDraining, Timing.AFTER_COMMIT);
            isDraining = false;
            owesEcho = false;
        }
    }
}
