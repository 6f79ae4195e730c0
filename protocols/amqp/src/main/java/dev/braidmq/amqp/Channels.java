package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.AmqpException;
import dev.braidmq.amqp.wire.Frames;
import dev.braidmq.amqp.wire.Methods;
import dev.braidmq.amqp.wire.ReplyCode;
import dev.braidmq.amqp.wire.WireReader;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.shares.FairShares;
import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** The channels of an open connection, and what they share. */
final class Channels {

    final AmqpConnection connection;
    final AmqpProtocol protocol;
    final Handshake agreed;
    final Session session;

    private final IntObjectMap<AmqpChannel> byNumber = new IntObjectHashMap<>();
    private final List<Publishing> owingConfirms = new ArrayList<>();
    private final ArrayDeque<Consuming> awaitingRoom = new ArrayDeque<>();
    private final FairShares.Share unfinished;

    Channels(AmqpConnection connection, AmqpProtocol protocol, Handshake agreed, Session session) {
        this.connection = connection;
        this.protocol = protocol;
        this.unfinished = protocol.unfinishedMessages.open();
        this.agreed = agreed;
        this.session = session;
    }

    /**
     * Handles a frame for a channel.
     *
     * @param overtaking whether it is passing held frames, and so may come in the middle of a message
     */
    void handle(int type, int number, WireReader in, boolean overtaking) {
        int method = type == Frames.METHOD ? in.integer() : Methods.NONE;
        AmqpChannel channel = byNumber.get(number);
        if (channel != null) {
            channel.handle(type, method, in, overtaking);
        } else if (method == Methods.CHANNEL_OPEN) {
            open(number);
        } else if (type != Frames.METHOD) {
            throw new AmqpException(ReplyCode.UNEXPECTED_FRAME, "expected method frame, got non method frame instead");
        } else if (method != Methods.CHANNEL_CLOSE_OK) {
            throw new AmqpException(ReplyCode.CHANNEL_ERROR, "expected 'channel.open'");
        }
    }

    boolean isConfirming(int number) {
        AmqpChannel channel = byNumber.get(number);
        return channel != null && channel.publishing.isConfirming();
    }

    void forget(AmqpChannel channel) {
        byNumber.remove(channel.number);
        awaitingRoom.remove(channel.consuming);
    }

    /** Notes a channel that has confirms to send at the end of the turn. */
    void oweConfirms(Publishing publishing) {
        owingConfirms.add(publishing);
        connection.outbox().joinTurn();
    }

    void sendConfirms() {
        owingConfirms.forEach(Publishing::sendConfirms);
        owingConfirms.clear();
    }

    /** Notes a channel whose consumers found the outbox full. */
    void awaitRoom(Consuming consuming) {
        awaitingRoom.add(consuming);
    }

    /** The engine has the consumers of all channels take turns at the room. */
    void resumeConsumers() {
        if (!awaitingRoom.isEmpty() && connection.outbox().hasRoom()) {
            for (int count = awaitingRoom.size(); count > 0; count--) {
                awaitingRoom.remove().resume();
            }
        }
    }

    /**
     * Notes a change in the memory that a channel's half-received message takes. One such message is always allowed,
     * and clients rarely have more.
     */
    void resizeUnfinished(int oldBytes, int newBytes) {
        unfinished.add(newBytes - oldBytes);
        if (newBytes > oldBytes && unfinished.held() > newBytes && unfinished.held() > unfinished.limit()) {
            throw new AmqpException(
                    ReplyCode.RESOURCE_ERROR,
                    "unfinished messages take more than " + unfinished.limit() + " bytes; finish one before the next",
                    Methods.BASIC_PUBLISH);
        }
    }

    /** The client has hung up while blocked. What its consumers hold need not wait for its publishes. */
    void abandonConsumers(HeldFrames held) {
        for (AmqpChannel channel : List.copyOf(byNumber.values())) {
            if (!held.holdsCommandsOf(channel.number)) {
                channel.consuming.abandon();
            }
        }
    }

    void close() {
        List.copyOf(byNumber.values()).forEach(AmqpChannel::release);
        session.close();
    }

    private void open(int number) {
        if (byNumber.size() >= agreed.maxChannels()) {
            throw new AmqpException(
                    ReplyCode.NOT_ALLOWED,
                    "number of channels opened (" + byNumber.size() + ") has reached the negotiated channel_max ("
                            + agreed.maxChannels() + ")",
                    Methods.NONE);
        }
        try {
            byNumber.put(number, new AmqpChannel(this, number));
        } catch (Refusal refusal) {
            // There is no channel yet that could be closed.
            throw refusal.kind() == Refusal.Kind.LIMIT_REACHED
                    ? new AmqpException(ReplyCode.NOT_ALLOWED, refusal.text(), Methods.NONE)
                    : new AmqpException(ReplyCode.RESOURCE_ERROR, refusal.text(), Methods.CHANNEL_OPEN);
        }
        connection.output.sendAtOnce(number, Methods.CHANNEL_OPEN_OK, out -> out.longString(""));
    }
}
