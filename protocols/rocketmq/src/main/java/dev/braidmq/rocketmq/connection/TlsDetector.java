package dev.braidmq.rocketmq.connection;

import dev.braidmq.net.Tls;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;

/** Tells TLS from frames by a client's first byte, and then leaves the pipeline. */
public final class TlsDetector extends ByteToMessageDecoder {
    /** As the start of a frame's size, it would be far too large. */
    private static final byte HANDSHAKE = 0x16;

    private final Tls tls;

    public TlsDetector(Tls tls) {
        this.tls = tls;
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        if (in.getByte(in.readerIndex()) == HANDSHAKE) {
            context.pipeline().replace(this, "tls", tls.newHandler(context.channel()));
        } else {
            context.pipeline().remove(this);
        }
    }
}
