package dev.braidmq.cluster.link;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;

/**
 * What one node asks of another. A link carries one call at a time, and a constant's place here is its number.
 *
 * <pre>
 * request  u32 length of the rest, u8 the call, its bytes
 * answer   u32 length of the rest, u8 0, its bytes; or u8 1 and the text of a refusal
 * </pre>
 */
public enum Rpc {
    /** How the node is doing. */
    REPORT,
    /** Ratis's three messages, as it encodes them. */
    APPEND_ENTRIES,
    REQUEST_VOTE,
    TIMEOUT_NOW,
    /** The leader no longer has the entries that the node lacks. Its fields are the term and the first such index. */
    SNAPSHOT_NEEDED,
    /** Holds the node's files still until the link closes, and lists them. */
    OPEN_SNAPSHOT,
    /** A part of a held file. */
    READ_SNAPSHOT;

    /** The first field of a link's purpose. */
    public static final int PURPOSE = 0;

    private static final int MAX_FRAME_BYTES = 4 << 20;

    static ChannelHandler newDecoder() {
        return new LengthFieldBasedFrameDecoder(MAX_FRAME_BYTES, 0, Integer.BYTES, 0, Integer.BYTES);
    }

    /** The calling thread copies the bytes, so that the loop need not. */
    static ByteBuf frame(Channel channel, int tag, byte[] bytes) {
        return channel.alloc()
                .ioBuffer(Integer.BYTES + 1 + bytes.length)
                .writeInt(1 + bytes.length)
                .writeByte(tag)
                .writeBytes(bytes);
    }
}
