package dev.braidmq.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * Two protocols on one port. Each socket starts with the port's owner, which must wait for the client to speak first. It is
 * handed to the guest if its first bytes are one of the guest's headers. Either way, nothing of this stays in its pipeline.
 */
public final class SharedPort implements Protocol {
    /** Tells the owner's connection that the socket is no longer its own. */
    enum Event {
        HANDED_OVER
    }

    private final Protocol owner;
    private final Protocol guest;
    private final List<ByteBuf> headers;

    /** Each character of a header stands for one byte. */
    public SharedPort(Protocol owner, Protocol guest, List<String> headers) {
        this.owner = owner;
        this.guest = guest;
        this.headers = headers.stream()
                .map(header -> Unpooled.wrappedBuffer(header.getBytes(StandardCharsets.ISO_8859_1)))
                .toList();
    }

    @Override
    public void accept(Channel channel, boolean overLimit) {
        channel.pipeline().addLast(new Chooser(overLimit));
        owner.accept(channel, overLimit);
    }

    private final class Chooser extends ChannelInboundHandlerAdapter {
        private final boolean overLimit;
        private ByteBuf start = Unpooled.EMPTY_BUFFER;
        private boolean isStopping;

        Chooser(boolean overLimit) {
            this.overLimit = overLimit;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            start = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(context.alloc(), start, (ByteBuf) bytes);
            boolean isUndecided = false;
            for (ByteBuf header : headers) {
                int common = Math.min(start.readableBytes(), header.readableBytes());
                if (!isStopping && ByteBufUtil.equals(start, start.readerIndex(), header, 0, common)) {
                    isUndecided = common < header.readableBytes();
                    if (!isUndecided) {
                        context.fireUserEventTriggered(Event.HANDED_OVER);
                        guest.accept(context.channel(), overLimit);
                        break;
                    }
                }
            }
            if (!isUndecided) {
                ByteBuf all = start;
                start = Unpooled.EMPTY_BUFFER;
                context.fireChannelRead(all);
                context.pipeline().remove(this);
            }
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext context, Object event) {
            isStopping |= event == Network.Event.STOPPING;
            context.fireUserEventTriggered(event);
        }

        @Override
        public void handlerRemoved(ChannelHandlerContext context) {
            start.release();
            start = Unpooled.EMPTY_BUFFER;
        }
    }
}
