package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.frames.Condition;
import dev.braidmq.amqp10.frames.Flow;
import dev.braidmq.amqp10.frames.Frame;
import dev.braidmq.amqp10.frames.Frames;
import dev.braidmq.amqp10.frames.ProtocolError;
import dev.braidmq.amqp10.frames.ProtocolError.Scope;
import dev.braidmq.amqp10.frames.Transfer;
import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.net.Outbox.Timing;
import java.nio.ByteBuffer;
import java.util.Locale;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;

/** A link on which the client sends. It grants credit, and follows each delivery through its transfers. */
abstract class IncomingLink extends Link {
    private final SenderSettleMode mode;
    private final int maxCredit;
    private final Runnable creditGrant = this::grantCredit;
    private int deliveryCount;
    private int credit;

    private boolean isMidMessage;
    private int unfinishedBytes;

    // Of the delivery at hand.
    int deliveryId;
    boolean isSettled;

    IncomingLink(LinkSession session, Attach attach, int maxCredit) {
        super(session, attach);
        this.mode = attach.getSenderSettleMode();
        this.maxCredit = maxCredit;
        this.deliveryCount = (int) attach.getInitialDeliveryCount();
    }

    /** Takes the payload of a transfer, and returns how much memory the message holds if more is to come. */
    abstract int append(Transfer transfer, ByteBuffer payload);

    /** Lets go of the message, whether it was finished or not. */
    abstract void reset();

    boolean mayGetCredit() {
        return true;
    }

    final boolean isMidMessage() {
        return isMidMessage;
    }

    final boolean isMidSettledMessage() {
        return isMidMessage && isSettled;
    }

    @Override
    final void attached() {
        grantCredit();
    }

    @Override
    final void flow(Flow flow) {
        if (flow.echo()) {
            sendFlow();
        }
    }

    final void take(Transfer transfer, Frame frame) {
        if (isReleased()) {
            return;
        }
        try {
            if (isMidMessage) {
                requireSameDelivery(transfer);
            } else {
                begin(transfer);
            }
            boolean isLast = transfer.aborted() || !transfer.more();
            if (isLast && !transfer.aborted()) {
                requireMode(transfer);
            }
            // Not while the last is being published, which may end this very link.
            isMidMessage = !isLast;
            try {
                resize(transfer.aborted() ? 0 : append(transfer, frame.payload()));
            } finally {
                if (isLast) {
                    reset();
                }
            }
            if (isLast && credit <= maxCredit / 2 && !isReleased()) {
                grantCredit();
            }
        } catch (ProtocolError error) {
            fail(error);
        } catch (Refusal refusal) {
            fail(ProtocolError.of(Scope.LINK, refusal));
        } catch (InvalidInput invalid) {
            // RabbitMQ ends the session for a message that is too large.
            fail(ProtocolError.of(
                    invalid.condition().equals(Condition.MESSAGE_SIZE_EXCEEDED) ? Scope.SESSION : Scope.LINK, invalid));
        }
    }

    @Override
    void letGo(boolean wasAsked) {
        session.owner.pressure.forget(creditGrant);
        resize(0);
        if (isMidMessage) {
            reset();
        }
    }

    private void begin(Transfer transfer) {
        if (transfer.deliveryId() == Frames.ABSENT) {
            throw InvalidInput.invalidField("the first transfer of a delivery needs a delivery-id");
        } else if (transfer.format() > 0) {
            throw ProtocolError.ofLink(
                    Condition.NOT_IMPLEMENTED, "message-format " + transfer.format() + " is not supported; use 0");
        } else if (credit == 0) {
            throw ProtocolError.ofLink(
                    Condition.TRANSFER_LIMIT_EXCEEDED, "a message came while the link had no credit");
        }
        credit--;
        deliveryCount++;
        deliveryId = (int) transfer.deliveryId();
        isSettled = transfer.isSettled();
    }

    /** A sender may settle a delivery with any of its transfers, but cannot take that back. */
    private void requireSameDelivery(Transfer transfer) {
        if (transfer.deliveryId() != Frames.ABSENT && (int) transfer.deliveryId() != deliveryId) {
            throw InvalidInput.invalidField("delivery-id of continuation transfer (" + transfer.deliveryId()
                    + ") differs from delivery-id on first transfer (" + Integer.toUnsignedString(deliveryId) + ")");
        } else if (isSettled && Boolean.FALSE.equals(transfer.settled()) && !transfer.aborted()) {
            throw InvalidInput.invalidField(
                    "a transfer is unsettled although an earlier one of its delivery was settled");
        }
        isSettled |= transfer.isSettled();
    }

    private void requireMode(Transfer transfer) {
        if (mode == (isSettled ? SenderSettleMode.UNSETTLED : SenderSettleMode.SETTLED)) {
            throw InvalidInput.invalidField(
                    "sender settle mode is '" + mode.name().toLowerCase(Locale.ROOT)
                            + "' but transfer settled flag is interpreted as being '" + isSettled + "'");
        } else if (transfer.settlesSecond() && !isSettled) {
            throw ProtocolError.ofLink(Condition.NOT_IMPLEMENTED, "rcv-settle-mode second not supported");
        }
    }

    private void resize(int bytes) {
        int before = unfinishedBytes;
        if (bytes != before) {
            unfinishedBytes = bytes;
            session.owner.resizeUnfinished(before, bytes);
        }
    }

    private void grantCredit() {
        if (!mayGetCredit()) {
            session.owner.pressure.withhold(creditGrant);
        } else if (credit < maxCredit) {
            credit = maxCredit;
            sendFlow();
        }
    }

    private void sendFlow() {
        session.sendFlow(handle, Integer.toUnsignedLong(deliveryCount), credit, Frames.ABSENT, false, Timing.AT_ONCE);
    }
}
