package dev.braidmq.amqp10.frames;

import static org.apache.qpid.protonj2.codec.EncodingCodes.BOOLEAN_FALSE;
import static org.apache.qpid.protonj2.codec.EncodingCodes.BOOLEAN_TRUE;

import dev.braidmq.amqp10.message.Payload;
import dev.braidmq.net.Outbox;
import dev.braidmq.net.Outbox.Timing;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.apache.qpid.protonj2.types.security.SaslPerformative;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;

/** Puts one connection's frames in its outbox. Transfers, dispositions and flows are written straight into its buffers. */
public final class FrameWriter {
    private static final int TRANSFER_HEAD_BYTES = 33;

    /** More than a flow or a disposition takes. */
    private static final int SMALL_FRAME_BYTES = 64;

    /** A frame's head, a descriptor and a list's code come before the size of its list. */
    private static final int LIST_SIZE_INDEX = Frames.HEAD_BYTES + 4;

    /** More than a frame with an error takes beside its description. */
    private static final int ERROR_FRAME_BYTES = 192;

    private static final int MAX_DESCRIPTION_CHARS = 1024;

    private final Outbox outbox;
    private final Codec codec;
    private int frameBytes = Frames.MIN_FRAME_BYTES;

    public FrameWriter(Outbox outbox, Codec codec) {
        this.outbox = outbox;
        this.codec = codec;
    }

    public void setFrameBytes(int negotiated) {
        frameBytes = negotiated;
    }

    /** Returns the most of a message that one transfer carries. */
    public int maxPayloadBytes() {
        return frameBytes - TRANSFER_HEAD_BYTES;
    }

    public void header(long header) {
        outbox.buffer(Long.BYTES, Timing.AT_ONCE).writeLong(header);
    }

    public void heartbeat() {
        outbox.sendAhead(head(Unpooled.buffer(Frames.HEAD_BYTES), Frames.HEAD_BYTES, Frames.AMQP, 0));
    }

    /** Sends one of ProtonJ2's performatives. */
    public void send(int channel, Object performative, Timing timing) {
        byte[] body = codec.encode(performative);
        int sizeBytes = Frames.HEAD_BYTES + body.length;
        if (sizeBytes > frameBytes) {
            throw ProtocolError.ofConnection(
                    Condition.FRAME_SIZE_TOO_SMALL,
                    "an answer of " + sizeBytes + " bytes does not fit the max-frame-size of " + frameBytes);
        }
        int type = performative instanceof SaslPerformative ? Frames.SASL : Frames.AMQP;
        head(outbox.buffer(sizeBytes, timing), sizeBytes, type, channel).writeBytes(body);
    }

    /** Returns an error as a frame carries it. It may quote the client, so it is cut to fit. */
    public ErrorCondition describe(ProtocolError error) {
        String text = error.text();
        int most = Math.min(MAX_DESCRIPTION_CHARS, (frameBytes - ERROR_FRAME_BYTES) / 3);
        String cut = text.length() > most ? text.substring(0, most) : text;
        // Half of a surrogate pair would not be UTF-8.
        return new ErrorCondition(
                error.condition(), new String(cut.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8));
    }

    /** Sends the next of a payload, up to so many bytes, and returns false if there is none until the disk has answered. */
    public boolean transfer(
            int channel, int handle, int deliveryId, boolean settled, Payload payload, int maxBytes, Timing timing)
            throws IOException {
        ByteBuf out = outbox.buffer(TRANSFER_HEAD_BYTES + maxBytes, timing);
        int start = begin(out, channel, Composite.TRANSFER, 6);
        out.writeByte(EncodingCodes.UINT).writeInt(handle);
        out.writeByte(EncodingCodes.UINT).writeInt(deliveryId);
        out.writeByte(EncodingCodes.VBIN8).writeByte(Integer.BYTES).writeInt(deliveryId);
        out.writeByte(EncodingCodes.UINT0).writeByte(flag(settled)).writeByte(BOOLEAN_FALSE);
        end(out, start);
        int written = 0;
        try {
            written = payload.writeTo(out, maxBytes);
        } finally {
            if (written == 0) {
                out.writerIndex(start);
            } else {
                out.setInt(start, TRANSFER_HEAD_BYTES + written);
                out.setByte(start + TRANSFER_HEAD_BYTES - 1, flag(payload.remaining() > 0));
            }
        }
        return written > 0;
    }

    /** Settles a range of deliveries with an outcome that has no fields, once all that was done before is committed. */
    public void settle(int channel, boolean asReceiver, int first, int last, Composite outcome) {
        ByteBuf out = outbox.buffer(SMALL_FRAME_BYTES, Timing.AFTER_COMMIT);
        int start = begin(out, channel, Composite.DISPOSITION, 5);
        out.writeByte(flag(asReceiver));
        uint(out, Integer.toUnsignedLong(first));
        uint(out, first == last ? Frames.ABSENT : Integer.toUnsignedLong(last));
        descriptor(out.writeByte(BOOLEAN_TRUE), outcome).writeByte(EncodingCodes.LIST0);
        end(out, start);
    }

    public void flow(int channel, Flow flow, Timing timing) {
        ByteBuf out = outbox.buffer(SMALL_FRAME_BYTES, timing);
        int start = begin(out, channel, Composite.FLOW, 9);
        uint(out, flow.nextIncomingId());
        uint(out, flow.incomingWindow());
        uint(out, flow.nextOutgoingId());
        uint(out, Frames.MAX_UINT);
        uint(out, flow.handle());
        uint(out, flow.deliveryCount());
        uint(out, flow.linkCredit());
        uint(out, flow.available());
        end(out.writeByte(flow.drain() ? BOOLEAN_TRUE : EncodingCodes.NULL), start);
    }

    private static ByteBuf head(ByteBuf out, int sizeBytes, int type, int channel) {
        return out.writeInt(sizeBytes)
                .writeByte(Frames.HEAD_BYTES / 4)
                .writeByte(type)
                .writeShort(channel);
    }

    private static int begin(ByteBuf out, int channel, Composite type, int fieldCount) {
        int start = out.writerIndex();
        descriptor(head(out, 0, Frames.AMQP, channel), type)
                .writeByte(EncodingCodes.LIST8)
                .writeShort(fieldCount);
        return start;
    }

    private static void end(ByteBuf out, int start) {
        int sizeBytes = out.writerIndex() - start;
        out.setInt(start, sizeBytes).setByte(start + LIST_SIZE_INDEX, sizeBytes - LIST_SIZE_INDEX - 1);
    }

    private static ByteBuf descriptor(ByteBuf out, Composite type) {
        return out.writeByte(EncodingCodes.DESCRIBED_TYPE_INDICATOR)
                .writeByte(EncodingCodes.SMALLULONG)
                .writeByte(type.code);
    }

    private static void uint(ByteBuf out, long value) {
        if (value == Frames.ABSENT) {
            out.writeByte(EncodingCodes.NULL);
        } else {
            out.writeByte(EncodingCodes.UINT).writeInt((int) value);
        }
    }

    private static byte flag(boolean value) {
        return value ? BOOLEAN_TRUE : BOOLEAN_FALSE;
    }
}
