package dev.braidmq.cluster.link;

import dev.braidmq.net.Tls;
import dev.braidmq.net.TlsDialer;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;

/**
 * TLS for a single link, between nodes whose links are otherwise plain. The dialer asks for it with one byte, with which
 * no greeting begins. Any certificate will do, since the {@link Handshake} proves whose it is.
 */
final class TlsOnRequest {
    private static final byte REQUEST = (byte) 0xff;

    private TlsOnRequest() {}

    @SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, which is noticed.
    static void ask(Channel channel, TlsDialer dialer) {
        ChannelInboundHandlerAdapter request = new ChannelInboundHandlerAdapter() {
            @Override
            public void channelActive(ChannelHandlerContext context) {
                context.write(context.alloc().buffer(1).writeByte(REQUEST));
                context.fireChannelActive();
            }
        };
        channel.pipeline().addLast(request, dialer.newHandler(channel));
    }

    static void offer(Channel channel, Tls tls) {
        channel.pipeline().addLast(new ByteToMessageDecoder() {
            @Override
            protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
                if (in.getByte(in.readerIndex()) == REQUEST) {
                    in.skipBytes(1);
                    context.pipeline().replace(this, null, tls.newHandler(channel));
                } else {
                    context.pipeline().remove(this);
                }
            }
        });
    }
}
