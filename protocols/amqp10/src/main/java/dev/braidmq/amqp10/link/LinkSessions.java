package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.frames.Composite;
import dev.braidmq.amqp10.frames.Condition;
import dev.braidmq.amqp10.frames.Frame;
import dev.braidmq.amqp10.frames.FrameWriter;
import dev.braidmq.amqp10.frames.Frames;
import dev.braidmq.amqp10.frames.ProtocolError;
import dev.braidmq.amqp10.frames.ProtocolError.Scope;
import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.Kind;
import dev.braidmq.engine.audit.ConnectionLog;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.net.Outbox.Timing;
import dev.braidmq.shares.FairShares;
import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.End;

/** The sessions of an open connection, and what they share. Each has the same channel number in both directions. */
public final class LinkSessions {
    final Transport transport;
    final LinkServices services;
    final FrameWriter out;
    final ConnectionLog log;

    /** The engine's session, which is the whole connection. */
    final Session client;

    final BackPressure pressure;
    final FairShares.Share unsent;

    private final FairShares.Share unfinished;
    private final IntObjectMap<LinkSession> byChannel = new IntObjectHashMap<>();
    private final List<LinkSession> owingOutcomes = new ArrayList<>();
    private final Set<LinkSession> awaitingRoom = new LinkedHashSet<>(2);

    /** Temporary queues whose links have ended. */
    private final List<String> abandonedQueues = new ArrayList<>();

    /** Whether the last transfer was a request, which may have taken long. */
    boolean lastWasRequest;

    /** Whether a session has found {@link #unsent} full. The share may have grown since, which wakes nobody. */
    boolean lackedUnsentRoom;

    private boolean isClosed;

    public LinkSessions(
            Transport transport, LinkServices services, FrameWriter out, ConnectionLog log, Session client) {
        this.transport = transport;
        this.services = services;
        this.out = out;
        this.log = log;
        this.client = client;
        this.pressure = new BackPressure(transport, services, client);
        this.unfinished = services.unfinishedMessages.open();
        this.unsent = services.unsentMessages.open();
    }

    public Session client() {
        return client;
    }

    /** Handles a frame. One on a channel without a session is ignored, as it may have crossed the broker's end of that. */
    public void handle(int channel, Frame frame) {
        LinkSession session = byChannel.get(channel);
        if (session != null) {
            session.handle(frame);
        } else if (frame.type() == Composite.BEGIN) {
            begin(channel, services.codec.decode(frame, Begin.class));
        }
    }

    /** Whether the last transfer was of a kind that takes less time than a look at the clock is worth. */
    public boolean lastWasRoutine() {
        return !lastWasRequest && !client.publisher().lastWasWide();
    }

    public boolean holdsTransfers() {
        return pressure.isHolding();
    }

    /** Whether its publishers are being held back for lack of disk space. */
    public boolean isBlocked() {
        return pressure.isBlocked();
    }

    /** Handles the oldest transfer that was held, and returns true, if there is one and it may go on. */
    public boolean handleHeld() {
        return pressure.releaseOne();
    }

    /** Whether a frame must stay unread for now: there is no room to hold it, or it would end the link of what is held. */
    public boolean mustWait(int channel, Frame frame) {
        if (!pressure.isHolding()) {
            return false;
        }
        LinkSession session = byChannel.get(channel);
        Encoded handle = frame.field(0);
        Link link = session != null && handle.kind() == Kind.UINT ? session.find(handle.number()) : null;
        return switch (frame.type()) {
            case TRANSFER -> link instanceof PublishingLink && pressure.isFull();
            case DETACH -> link != null && pressure.mustFinish(link::equals);
            case END -> pressure.mustFinish(held -> held.session.equals(session));
            case CLOSE -> pressure.mustFinish(held -> true);
            default -> false;
        };
    }

    /** The client has hung up. Returns whether all that it sent is done. If not, its consumers need not wait for that. */
    public boolean finishWork() {
        if (!pressure.mustFinish(held -> true)) {
            return true;
        }
        sessions().stream().filter(session -> !session.leases.isClosed()).forEach(session -> session.leases.close());
        return false;
    }

    public void turnEnding() {
        owingOutcomes.forEach(LinkSession::sendOutcomes);
        owingOutcomes.clear();
    }

    public void roomMade() {
        if (!awaitingRoom.isEmpty()) {
            List<LinkSession> waited = List.copyOf(awaitingRoom);
            awaitingRoom.clear();
            waited.forEach(session -> session.transmitter.goOn());
        }
    }

    /** Ends the sessions that publish where a new token does not allow it. The engine sees to consumers. */
    public void reviewAccess() {
        sessions().forEach(LinkSession::reviewAccess);
    }

    /** Gives back all that the client holds. What it has published is still answered. */
    public void close() {
        isClosed = true;
        pressure.close();
        sessions().forEach(LinkSession::release);
        client.close();
    }

    void forget(LinkSession session) {
        byChannel.remove(session.channel);
        awaitingRoom.remove(session);
    }

    /** Notes a session that has outcomes to send at the end of the turn. */
    void oweOutcomes(LinkSession session) {
        owingOutcomes.add(session);
        transport.outbox().joinTurn();
    }

    void awaitRoom(LinkSession session) {
        awaitingRoom.add(session);
    }

    /** Notes a change in the memory that a link's half-received message takes. One such message is always allowed. */
    void resizeUnfinished(int oldBytes, int newBytes) {
        unfinished.add(newBytes - oldBytes);
        if (newBytes > oldBytes && unfinished.held() > newBytes && unfinished.held() > unfinished.limit()) {
            throw ProtocolError.ofLink(
                    Condition.RESOURCE_LIMIT_EXCEEDED,
                    "unfinished messages take more than " + unfinished.limit() + " bytes; finish one before the next");
        }
    }

    /** Has a temporary queue deleted, but not at once: its link may be ending in the middle of a delivery from it. */
    void abandon(String queue) {
        if (abandonedQueues.isEmpty() && !isClosed) {
            transport.later(this::deleteAbandonedQueues);
        }
        abandonedQueues.add(queue);
    }

    void deleteAbandonedQueues() {
        while (!isClosed && !abandonedQueues.isEmpty()) {
            client.queues().deleteTemporary(abandonedQueues.remove(abandonedQueues.size() - 1));
        }
    }

    private List<LinkSession> sessions() {
        return List.copyOf(byChannel.values());
    }

    private void begin(int channel, Begin begin) {
        if (begin.hasRemoteChannel()) {
            throw ProtocolError.ofConnection(
                    Condition.ILLEGAL_STATE, "a begin names a remote-channel, but the broker begins no sessions");
        }
        int maxHandle =
                (int) Math.min(LinkSession.MAX_HANDLE, begin.hasHandleMax() ? begin.getHandleMax() : Frames.MAX_UINT);
        Begin answer = new Begin()
                .setRemoteChannel(channel)
                .setNextOutgoingId(0)
                .setIncomingWindow(IncomingWindow.FIRST_FRAMES)
                .setOutgoingWindow(Frames.MAX_UINT)
                .setHandleMax(maxHandle);
        out.send(channel, answer, Timing.AT_ONCE);
        try {
            byChannel.put(channel, new LinkSession(this, channel, maxHandle, begin));
        } catch (Refusal refusal) {
            log.channelFailed(channel, refusal.text());
            out.send(
                    channel,
                    new End().setError(out.describe(ProtocolError.of(Scope.SESSION, refusal))),
                    Timing.AT_ONCE);
        }
    }
}
