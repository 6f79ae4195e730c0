package dev.braidmq.cluster.link;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import org.jspecify.annotations.Nullable;

/**
 * What one node asks of another. A link carries one call at a time, and a code never changes its meaning.
 * A node refuses a code that it does not know, and ignores fields after those that it does.
 *
 * <pre>
 * request  u32 length of the rest, u8 the call's code, its bytes
 * answer   u32 length of the rest, u8 0, its bytes; or u8 1 and the text of a refusal
 * </pre>
 */
public enum Rpc {
    /** How the node is doing. */
    REPORT(0),
    /** Ratis's three messages, as it encodes them. */
    APPEND_ENTRIES(1),
    REQUEST_VOTE(2),
    TIMEOUT_NOW(3),
    /** The leader no longer has the entries that the node lacks. Its fields are the term and the first such index. */
    SNAPSHOT_NEEDED(4),
    /** Holds the node's files still until the link closes, and lists them. */
    OPEN_SNAPSHOT(5),
    /** A part of a held file. */
    READ_SNAPSHOT(6),
    /** The node's use of memory, disk and the like, as a JSON object for operators. */
    FIGURES(7);

    /** The first field of a link's purpose. */
    public static final int PURPOSE = 0;

    static final int ANSWERED = 0;
    static final int REFUSED = 1;

    private static final int MAX_FRAME_BYTES = 4 << 20;

    final int code;

    Rpc(int code) {
        this.code = code;
    }

    /** Returns null for a call that a later release has added. */
    static @Nullable Rpc of(int code) {
        for (Rpc rpc : values()) {
            if (rpc.code == code) {
                return rpc;
            }
        }
        return null;
    }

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
