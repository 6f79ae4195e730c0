package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.frames.Composite;
import dev.braidmq.amqp10.frames.Condition;
import dev.braidmq.amqp10.frames.Disposition;
import dev.braidmq.amqp10.frames.ProtocolError;
import dev.braidmq.amqp10.message.ModifiedAnnotations;
import dev.braidmq.engine.delivery.Lease;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.message.Amendment;
import java.util.List;

/** Turns what a client says of the deliveries that it received into the engine's verdicts. */
final class Outcomes {
    private Outcomes() {}

    /** Those in the range that are not held are passed over: they are settled already, or their link has gone. */
    static void apply(LinkSession session, Disposition disposition) {
        if (!disposition.isOfReceiver() || (disposition.state() == Composite.RECEIVED && !disposition.settled())) {
            return;
        }
        long lastTag = session.transmitter.tagOf(disposition.last());
        long span = Integer.toUnsignedLong(disposition.last() - disposition.first());
        if (span > Integer.MAX_VALUE) {
            throw ProtocolError.ofSession(Condition.INVALID_FIELD, "a disposition's last comes before its first");
        }
        Leases leases = session.leases;
        List<Lease> held = leases.heldBetween(lastTag - span, lastTag);
        if (held.isEmpty()) {
            return;
        }
        Composite state = disposition.state() != null ? disposition.state() : Composite.RECEIVED;
        Verdict verdict = switch (state) {
            case ACCEPTED -> Verdict.ACKNOWLEDGE;
            case REJECTED -> Verdict.REJECT;
            case RELEASED -> Verdict.REQUEUE;
            case MODIFIED ->
                disposition.undeliverableHere()
                        ? Verdict.REJECT
                        : disposition.failed() ? Verdict.FAIL : Verdict.REQUEUE;
            default ->
                throw ProtocolError.ofSession(
                        Condition.INVALID_FIELD,
                        "a disposition needs one of the outcomes accepted, rejected, released and modified");
        };
        for (int i = 0; disposition.annotations().count() > 0 && i < held.size(); i++) {
            ModifiedAnnotations.apply(
                    leases, held.get(i).tag(), disposition.annotations().raw(), session.owner.services.limits);
        }
        if (verdict == Verdict.REQUEUE || (state == Composite.MODIFIED && !disposition.failed())) {
            markUntried(leases, held);
        }
        leases.settle(held, verdict);
        if (!disposition.settled()) {
            session.owner.out.settle(session.channel, false, disposition.first(), disposition.last(), state);
        }
    }

    /** Keeps a return out of the delivery-count in the messages' headers. */
    static void markUntried(Leases leases, List<Lease> held) {
        held.forEach(lease -> leases.amend(lease.tag(), Amendment.UNTRIED));
    }
}
