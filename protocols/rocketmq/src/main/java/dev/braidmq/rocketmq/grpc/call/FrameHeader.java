package dev.braidmq.rocketmq.grpc.call;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Flags;
import io.netty.handler.codec.http2.Http2FrameTypes;
import org.jspecify.annotations.Nullable;

/**
 * The start of an HTTP/2 frame. It is read here only to pace the input: gRPC is given the frame, and checks it.
 *
 * <pre>
 * u24 size of the payload; u8 type; u8 flags; i32 stream
 * </pre>
 */
record FrameHeader(int payloadBytes, byte type, byte flags, int streamId) {
    static final int BYTES = Http2CodecUtil.FRAME_HEADER_LENGTH;

    /** Each of gRPC's messages begins with a byte that says whether it is compressed, and an i32 size. */
    static final int MESSAGE_PREFIX_BYTES = 5;

    /** Returns that of the next frame, or null if the frame is not all there. One that is too large is not waited for. */
    static @Nullable FrameHeader peek(ByteBuf in) {
        if (in.readableBytes() < BYTES) {
            return null;
        }
        int at = in.readerIndex();
        FrameHeader header = new FrameHeader(
                in.getUnsignedMedium(at),
                in.getByte(at + 3),
                in.getByte(at + 4),
                in.getInt(at + 5) & Integer.MAX_VALUE);
        return header.isTooLarge() || in.readableBytes() >= BYTES + header.payloadBytes ? header : null;
    }

    boolean isTooLarge() {
        return payloadBytes > Http2CodecUtil.DEFAULT_MAX_FRAME_SIZE;
    }

    boolean isData() {
        return type == Http2FrameTypes.DATA;
    }

    /** Returns the size of the message that this frame of data begins, or the most that it could be. */
    long messageBytes(ByteBuf in, int maxBytes) {
        return payloadBytes < MESSAGE_PREFIX_BYTES || (flags & Http2Flags.PADDED) != 0
                ? maxBytes
                : in.getUnsignedInt(in.readerIndex() + BYTES + 1);
    }
}
