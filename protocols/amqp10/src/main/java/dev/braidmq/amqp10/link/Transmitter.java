package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.frames.Condition;
import dev.braidmq.amqp10.frames.Flow;
import dev.braidmq.amqp10.frames.Frames;
import dev.braidmq.amqp10.frames.ProtocolError;
import dev.braidmq.amqp10.message.Payload;
import dev.braidmq.net.Outbox;
import dev.braidmq.net.Outbox.Timing;
import java.io.IOException;
import java.util.ArrayDeque;

/**
 * Sends a session's messages, one after another, as its client's window and the connection's output allow.
 *
 * <p>A delivery's id is its lease's tag less one, so an outcome needs no table to find its message. Ids may have no gaps.
 * So the engine gets to deliver only when a first transfer can follow at once, and a reply takes its tag as it starts.
 */
final class Transmitter {
    static final long NO_TAG = 0;

    /** What a message that waits takes beside its bytes. */
    private static final int WAITING_BYTES = 384;

    /** How much of a message is written at a time while the output is short of memory. */
    private static final int SMALL_PIECE_BYTES = 4096;

    private static final class Waiting {
        final OutgoingLink link;
        final Payload payload;
        final Timing timing;
        final int sizeBytes;
        long tag;

        Waiting(OutgoingLink link, Payload payload, long tag, Timing timing) {
            this.link = link;
            this.payload = payload;
            this.tag = tag;
            this.timing = timing;
            this.sizeBytes = WAITING_BYTES + payload.heldBytes();
        }
    }

    private final LinkSession session;
    private final LinkSessions owner;
    private final Outbox outbox;
    private final ArrayDeque<Waiting> waiting = new ArrayDeque<>(0);
    private int nextId;
    private long window;
    private long lastTag;
    private boolean hasDeniedRoom;

    Transmitter(LinkSession session, long window) {
        this.session = session;
        this.owner = session.owner;
        this.outbox = owner.transport.outbox();
        this.window = window & Frames.MAX_UINT;
    }

    long nextId() {
        return Integer.toUnsignedLong(nextId);
    }

    /** Returns the tag of the delivery that has an id, or would have. Ids wrap around, so it is the nearest. */
    long tagOf(int deliveryId) {
        int ahead = deliveryId - idOf(lastTag);
        return lastTag + ahead;
    }

    void setWindow(Flow flow) {
        int underWay = nextId - (flow.nextIncomingId() == Frames.ABSENT ? 0 : (int) flow.nextIncomingId());
        if (underWay < 0) {
            throw ProtocolError.ofSession(
                    Condition.WINDOW_VIOLATION,
                    "next-incoming-id from FLOW (" + flow.nextIncomingId() + ") leads next-outgoing-id (" + nextId()
                            + ")");
        }
        window = Math.max(0, flow.incomingWindow() - underWay);
    }

    /** Whether the engine may deliver a message now. If not, its consumers are resumed when it may. */
    boolean hasRoom() {
        if (window > 0 && waiting.isEmpty()) {
            if (owner.transport.takesDeliveries() && canKeepMore()) {
                return true;
            }
            owner.awaitRoom(session);
        }
        hasDeniedRoom = true;
        return false;
    }

    /** Whether the connection's share of memory has room for another message that must wait. */
    boolean canKeepMore() {
        boolean can = owner.unsent.held() == 0 || owner.unsent.room() > 0;
        owner.lackedUnsentRoom |= !can;
        return can;
    }

    /** Sends a message, or as much as there is room for. One that has a tag may come only after {@link #hasRoom}. */
    void send(OutgoingLink link, Payload payload, long tag, Timing timing) {
        int sizeBytes = payload.remaining();
        try {
            if (waiting.isEmpty()
                    && payload.isAtHand()
                    && outbox.mayHold(sizeBytes)
                    && sizeBytes <= window * owner.out.maxPayloadBytes()) {
                long given = start(tag);
                while (payload.remaining() > 0) {
                    write(link, payload, given, owner.out.maxPayloadBytes(), timing);
                }
                link.sent();
                return;
            }
            payload.keep(this::goOn);
            Waiting added = new Waiting(link, payload, tag, timing);
            waiting.add(added);
            owner.unsent.add(added.sizeBytes);
            if (tag != NO_TAG) {
                writeNext(added);
            }
            sendWaiting();
        } catch (IOException e) {
            fail(e);
        }
    }

    /** Goes on with what waits, since there may be a window, room or a part of a body now. */
    void goOn() {
        try {
            sendWaiting();
        } catch (IOException e) {
            fail(e);
        }
        if (hasDeniedRoom && waiting.isEmpty() && window > 0 && !session.leases.isClosed()) {
            hasDeniedRoom = false;
            session.leases.resume();
        }
    }

    /** Drops what a link has yet to send. */
    void forget(OutgoingLink link) {
        if (waiting.removeIf(each -> each.link.equals(link) && letGo(each))) {
            owner.transport.later(this::goOn);
        }
    }

    void close() {
        waiting.removeIf(this::letGo);
    }

    private void sendWaiting() throws IOException {
        for (Waiting first = waiting.peek(); first != null; first = waiting.peek()) {
            if (first.payload.remaining() == 0) {
                letGo(waiting.remove());
                first.link.sent();
            } else if (window == 0) {
                return;
            } else if (!outbox.hasRoom()) {
                owner.awaitRoom(session);
                return;
            } else if (!writeNext(first)) {
                return;
            }
        }
    }

    private boolean writeNext(Waiting message) throws IOException {
        message.tag = start(message.tag);
        int most = owner.out.maxPayloadBytes();
        while (most > SMALL_PIECE_BYTES && !outbox.mayHold(most)) {
            most /= 2;
        }
        return write(message.link, message.payload, message.tag, most, message.timing);
    }

    private long start(long tag) {
        lastTag = tag == NO_TAG ? session.leases.nextTag() : tag;
        return lastTag;
    }

    private boolean write(OutgoingLink link, Payload payload, long tag, int maxBytes, Timing timing)
            throws IOException {
        boolean wrote = owner.out.transfer(
                session.channel,
                link.handle,
                idOf(tag),
                link.isSettled,
                payload,
                Math.min(maxBytes, payload.remaining()),
                timing);
        if (wrote) {
            nextId++;
            window--;
        }
        return wrote;
    }

    /** Always returns true. Other sessions may have been waiting for the memory. */
    private boolean letGo(Waiting message) {
        if (owner.lackedUnsentRoom) {
            owner.lackedUnsentRoom = false;
            owner.transport.later(owner::roomMade);
        }
        message.payload.close();
        owner.unsent.add(-message.sizeBytes);
        return true;
    }

    private void fail(IOException cause) {
        session.fail(ProtocolError.ofSession(Condition.INTERNAL_ERROR, String.valueOf(cause.getMessage())));
    }

    private static int idOf(long tag) {
        return (int) (tag - 1);
    }
}
