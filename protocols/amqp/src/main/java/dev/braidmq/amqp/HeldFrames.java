package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.Frames;
import dev.braidmq.amqp.wire.Methods;
import dev.braidmq.shares.FairShares;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.BitSet;

/**
 * The frames of a publisher that is blocked. It may be a consumer too, whose acknowledgements are what frees the disk,
 * so its socket is still read, up to a bound, and only what must stay behind its publishes is held with them.
 */
final class HeldFrames {
    private final FairShares.Share share;
    private final ByteBuf frames = Unpooled.buffer();
    private final BitSet channelsHeld = new BitSet();

    /** Channels on which something other than a publish is held, which nothing may overtake. */
    private final BitSet channelsInOrder = new BitSet();

    HeldFrames(FairShares.Share share) {
        this.share = share;
    }

    static boolean isPublishing(int type, int method) {
        return type == Frames.HEADER || type == Frames.BODY || method == Methods.BASIC_PUBLISH;
    }

    static boolean isVerdict(int method) {
        return method == Methods.BASIC_ACK || method == Methods.BASIC_NACK || method == Methods.BASIC_REJECT;
    }

    /**
     * Whether a frame has to wait. A verdict passes its own channel's publishes only if those are to be confirmed.
     * Without confirms, the channel's order is all that keeps a client that forwards a message from losing it.
     */
    boolean mustHold(int type, int channel, int method, boolean confirming) {
        if (isPublishing(type, method) || method == Methods.CONNECTION_CLOSE) {
            return true;
        }
        boolean overtakes = isVerdict(method) && confirming && !channelsInOrder.get(channel);
        return channelsHeld.get(channel) && type != Frames.HEARTBEAT && !overtakes;
    }

    boolean holdsAnyOf(int channel) {
        return channelsHeld.get(channel);
    }

    /** Whether a channel has frames here that are not publishes. */
    boolean holdsCommandsOf(int channel) {
        return channelsInOrder.get(channel);
    }

    boolean isFull() {
        return share.room() == 0;
    }

    /** Takes the next so many bytes of input, which are one frame. */
    void hold(ByteBuf in, int sizeBytes, int type, int channel, int method) {
        frames.writeBytes(in, sizeBytes);
        share.add(sizeBytes);
        channelsHeld.set(channel);
        if (!isPublishing(type, method)) {
            channelsInOrder.set(channel);
        }
    }

    /** Gives up the frames, to be read again or released. */
    ByteBuf take() {
        share.release();
        return frames;
    }
}
