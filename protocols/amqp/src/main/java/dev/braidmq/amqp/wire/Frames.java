package dev.braidmq.amqp.wire;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;

/**
 * The framing.
 *
 * <pre>
 * 0  u8   type
 * 1  u16  channel
 * 3  u32  size of the payload
 * 7       payload, then the byte 0xCE
 *
 * method  u16 class, u16 method, arguments
 * header  u16 class, u16 0, u64 size of the body, properties
 * </pre>
 */
public final class Frames {
    public static final int METHOD = 1;
    public static final int HEADER = 2;
    public static final int BODY = 3;
    public static final int HEARTBEAT = 8;

    public static final int HEAD_BYTES = 7;
    public static final int OVERHEAD_BYTES = HEAD_BYTES + 1;
    public static final int END = 0xCE;

    public static final int MIN_FRAME_BYTES = 4096;
    public static final int MAX_FRAME_BYTES = 128 << 10;

    /** "AMQP", 0, 0, 9, 1. */
    public static final long PROTOCOL_HEADER = 0x414D_5150_0000_0901L;

    /** A content header's class, weight and size of the body. */
    private static final int MIN_HEADER_BYTES = 12;

    private Frames() {}

    /** Whether there is a type of frame that can have a payload of a size. */
    public static boolean isKnown(int type, int payloadBytes) {
        return switch (type) {
            case METHOD -> payloadBytes >= Integer.BYTES;
            case HEADER -> payloadBytes >= MIN_HEADER_BYTES;
            case BODY -> true;
            case HEARTBEAT -> payloadBytes == 0;
            default -> false;
        };
    }

    /** Returns how many bytes a body takes in frames of a size. */
    public static int framedBytes(int bodyBytes, int frameBytes) {
        int payloadBytes = frameBytes - OVERHEAD_BYTES;
        return bodyBytes + (bodyBytes + payloadBytes - 1) / payloadBytes * OVERHEAD_BYTES;
    }

    /** Writes bytes of a body, in as many frames of a size as they need. */
    public static ByteBuf writeBody(ByteBuf out, int channel, ByteBuffer bytes, int frameBytes) {
        int payloadBytes = frameBytes - OVERHEAD_BYTES;
        for (int at = bytes.position(); at < bytes.limit(); at += payloadBytes) {
            int count = Math.min(payloadBytes, bytes.limit() - at);
            out.writeByte(BODY).writeShort(channel).writeInt(count);
            out.writeBytes(bytes.slice(at, count)).writeByte(END);
        }
        return out;
    }
}
