package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.frames.Composite;
import dev.braidmq.amqp10.frames.Condition;
import dev.braidmq.amqp10.frames.Disposition;
import dev.braidmq.amqp10.frames.Flow;
import dev.braidmq.amqp10.frames.Frame;
import dev.braidmq.amqp10.frames.Frames;
import dev.braidmq.amqp10.frames.ProtocolError;
import dev.braidmq.amqp10.frames.ProtocolError.Scope;
import dev.braidmq.amqp10.frames.Transfer;
import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.net.Outbox.Timing;
import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.apache.qpid.protonj2.types.transport.Role;
import org.jspecify.annotations.Nullable;

/**
 * One session: its links, its windows and the outcomes of its deliveries. To the engine it is a channel. Each link has the same
 * handle in both directions.
 */
final class LinkSession {
    static final int MAX_HANDLE = 4095;

    /** What it takes beside the engine's price of a channel. */
    private static final int OWN_BYTES = 1024;

    final LinkSessions owner;
    final int channel;
    final Leases leases;
    final Transmitter transmitter;

    /** The halves of management link pairs that carry replies, by name. */
    final Map<String, OutgoingLink> managementReplies = new HashMap<>(0);

    private final int maxHandle;
    private final IncomingWindow window;
    private final Runnable windowRenewal = this::renewWindow;
    private final IntObjectMap<Link> byHandle = new IntObjectHashMap<>();

    /** The handles that the broker has detached and the client has not. */
    private final BitSet detaching = new BitSet(0);

    /** The deliveries from this one on that have been accepted in this turn. One disposition will say so. */
    private int firstAccepted;

    private int acceptedCount;
    private boolean isReleased;

    LinkSession(LinkSessions owner, int channel, int maxHandle, Begin begin) {
        this.owner = owner;
        this.channel = channel;
        this.maxHandle = maxHandle;
        this.window = new IncomingWindow(begin.getNextOutgoingId());
        this.leases = owner.client.consumers().open(channel, this::timedOut);
        this.transmitter = new Transmitter(this, begin.getIncomingWindow());
        owner.client.memory().add(OWN_BYTES);
    }

    void handle(Frame frame) {
        try {
            switch (frame.type()) {
                case TRANSFER -> transfer(Transfer.of(frame), frame);
                case DISPOSITION -> Outcomes.apply(this, Disposition.of(frame));
                case FLOW -> flow(Flow.of(frame));
                case ATTACH -> attach(owner.services.codec.decode(frame, Attach.class), frame);
                case DETACH -> detach(owner.services.codec.decode(frame, Detach.class));
                case END -> end();
                default ->
                    throw ProtocolError.ofSession(
                            Condition.ILLEGAL_STATE,
                            "unexpected " + frame.type().label() + " in a session");
            }
        } catch (ProtocolError error) {
            fail(error);
        } catch (Refusal refusal) {
            fail(ProtocolError.of(Scope.SESSION, refusal));
        } catch (InvalidInput invalid) {
            fail(ProtocolError.of(Scope.SESSION, invalid));
        }
    }

    @Nullable
    Link find(long handle) {
        return handle > maxHandle ? null : byHandle.get((int) handle);
    }

    /** Accepts a delivery of the client's. That leaves once it has been committed. */
    void accept(int deliveryId) {
        if (deliveryId != firstAccepted + acceptedCount) {
            sendOutcomes();
        }
        if (acceptedCount++ == 0) {
            firstAccepted = deliveryId;
            owner.oweOutcomes(this);
        }
    }

    void settle(int deliveryId, Composite outcome) {
        sendOutcomes();
        owner.out.settle(channel, true, deliveryId, deliveryId, outcome);
    }

    void reject(int deliveryId, ProtocolError error) {
        send(new org.apache.qpid.protonj2.types.transport.Disposition()
                .setRole(Role.RECEIVER)
                .setFirst(Integer.toUnsignedLong(deliveryId))
                .setSettled(true)
                .setState(new Rejected().setError(owner.out.describe(error))));
    }

    void sendOutcomes() {
        if (acceptedCount > 0) {
            owner.out.settle(channel, true, firstAccepted, firstAccepted + acceptedCount - 1, Composite.ACCEPTED);
            acceptedCount = 0;
        }
    }

    /** Sends a performative, once all that was done before it is committed. */
    void send(Performative performative) {
        sendOutcomes();
        owner.out.send(channel, performative, Timing.AFTER_COMMIT);
    }

    /** Tells the client the state of the session and of a link. */
    void sendFlow(long handle, long deliveryCount, long credit, long available, boolean drain, Timing timing) {
        Flow flow = new Flow(
                window.nextId(),
                window.left(),
                transmitter.nextId(),
                handle,
                deliveryCount,
                credit,
                available,
                drain,
                false);
        owner.out.flow(channel, flow, timing);
    }

    /** Ends what an error is of: a link, this session or the connection. */
    void fail(Link link, ProtocolError error, @Nullable Map<Symbol, Object> info) {
        if (error.scope() != Scope.LINK) {
            fail(error);
        } else if (!link.isReleased()) {
            byHandle.remove(link.handle);
            link.release(false);
            detachFor(link.handle, link.name, error, info);
        }
    }

    void fail(ProtocolError error) {
        if (error.scope() == Scope.CONNECTION) {
            owner.transport.closeWith(error);
        } else if (!isReleased) {
            owner.log.channelFailed(channel, error.text());
            release();
            send(new End().setError(owner.out.describe(error)));
        }
    }

    void reviewAccess() {
        try {
            byHandle.values().forEach(Link::requireAccess);
        } catch (ProtocolError error) {
            fail(error);
        }
    }

    /** Gives back all that the session holds. What it has published is still answered. */
    void release() {
        if (!isReleased) {
            isReleased = true;
            sendOutcomes();
            owner.forget(this);
            owner.pressure.forget(windowRenewal);
            owner.client.memory().add(-OWN_BYTES);
            transmitter.close();
            if (!leases.isClosed()) {
                leases.close();
            }
            List.copyOf(byHandle.values()).forEach(link -> link.release(false));
            byHandle.clear();
        }
    }

    private void transfer(Transfer transfer, Frame frame) {
        if (window.count(frame.body().remaining())) {
            renewWindow();
        }
        Link link = attached(transfer.handle());
        owner.lastWasRequest = link instanceof ManagementLink;
        if (link instanceof PublishingLink publishing) {
            owner.pressure.pass(publishing, transfer, frame);
        } else if (link instanceof IncomingLink incoming) {
            incoming.take(transfer, frame);
        } else if (link != null) {
            throw ProtocolError.ofSession(
                    Condition.UNATTACHED_HANDLE,
                    "a transfer came on link '" + link.name + "', on which the client receives");
        }
    }

    private void renewWindow() {
        if (!owner.pressure.allowsWindow()) {
            owner.pressure.withhold(windowRenewal);
        } else if (window.renew()) {
            sendOwnFlow();
        }
    }

    private void sendOwnFlow() {
        sendFlow(Frames.ABSENT, Frames.ABSENT, Frames.ABSENT, Frames.ABSENT, false, Timing.AT_ONCE);
    }

    private void flow(Flow flow) {
        transmitter.setWindow(flow);
        Link link = flow.handle() == Frames.ABSENT ? null : attached(flow.handle());
        if (link != null) {
            link.flow(flow);
        } else if (flow.echo()) {
            sendOwnFlow();
        }
        transmitter.goOn();
    }

    /** Returns the link that a frame is for, or null if the broker has detached that. */
    private @Nullable Link attached(long handle) {
        Link link = find(handle);
        if (link == null && (handle > maxHandle || !detaching.get((int) handle))) {
            throw ProtocolError.ofSession(Condition.UNATTACHED_HANDLE, "no link is attached with the handle " + handle);
        }
        return link;
    }

    private void attach(Attach attach, Frame frame) {
        long given = attach.getHandle();
        if (given < 0 || given > maxHandle) {
            throw ProtocolError.ofSession(
                    Condition.FRAMING_ERROR,
                    "link handle value (" + (given & Frames.MAX_UINT) + ") exceeds maximum link handle value ("
                            + maxHandle + ")");
        }
        int handle = (int) given;
        if (byHandle.containsKey(handle)) {
            throw ProtocolError.ofSession(
                    Condition.HANDLE_IN_USE, "another link is attached with the handle " + handle);
        }
        detaching.clear(handle);
        Attaching attaching = new Attaching(this, attach, frame);
        try {
            Link link = attaching.makeLink();
            byHandle.put(handle, link);
            link.enterMemory(frame);
            send(attaching.answer());
            link.attached();
        } catch (ProtocolError error) {
            if (error.scope() != Scope.LINK) {
                throw error;
            }
            send(attaching.refusal());
            detachFor(handle, attach.getName(), error, null);
        }
    }

    private void detachFor(int handle, String name, ProtocolError error, @Nullable Map<Symbol, Object> info) {
        owner.log.linkFailed(channel, name, error.text());
        detaching.set(handle);
        ErrorCondition told = owner.out.describe(error);
        send(new Detach()
                .setHandle(handle)
                .setClosed(true)
                .setError(new ErrorCondition(told.getCondition(), told.getDescription(), info)));
    }

    private void detach(Detach detach) {
        long handle = detach.getHandle() & Frames.MAX_UINT;
        Link link = find(handle);
        if (link != null) {
            byHandle.remove(link.handle);
            link.release(true);
            owner.pressure.dropOrphans();
            owner.deleteAbandonedQueues();
            Detach answer = new Detach().setHandle(handle);
            send(detach.getClosed() ? answer.setClosed(true) : answer);
        } else if (handle <= maxHandle) {
            detaching.clear((int) handle);
        }
    }

    private void end() {
        release();
        owner.pressure.dropOrphans();
        owner.deleteAbandonedQueues();
        send(new End());
    }

    private void timedOut(long tag, long timeoutMillis) {
        Link link = (Link) leases.heldBetween(tag, tag).get(0).subscription().consumer();
        fail(
                link,
                ProtocolError.ofLink(
                        Condition.PRECONDITION_FAILED,
                        "a delivery was not settled within the consumer timeout of " + timeoutMillis + " ms"),
                null);
    }
}
