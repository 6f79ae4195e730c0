package dev.braidmq.cluster.forward;

import dev.braidmq.net.HalfClose;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.AbstractChannel;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelConfig;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.DuplexChannel;
import io.netty.util.ReferenceCountUtil;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A forwarded client, as a protocol sees it: a socket on the engine thread with the client's own addresses, and with
 * none of the link's handlers. So nothing that trusts loopback, or asks for TLS, can take the link for the client.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close ends the link, which is noticed.
final class TunnelChannel extends AbstractChannel implements DuplexChannel {
    private static final Logger LOG = LoggerFactory.getLogger(TunnelChannel.class);

    private final ChannelMetadata metadata = new ChannelMetadata(false);
    private final ChannelConfig config = new DefaultChannelConfig(this);
    private final Channel link;
    private final ForwardHeader header;
    private final EventLoop loop;
    private volatile boolean open = true;
    private boolean writing;

    /** The link's loop makes it, and must have it registered before reading on. */
    TunnelChannel(Channel link, ForwardHeader header, EventLoop loop) {
        super(null);
        this.link = link;
        this.header = header;
        this.loop = loop;
        link.config().setAutoRead(false);
        HalfClose.allow(link);
        link.pipeline().addLast(new LinkEvents());
    }

    @Override
    public ChannelConfig config() {
        return config;
    }

    @Override
    public ChannelMetadata metadata() {
        return metadata;
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public boolean isActive() {
        return open;
    }

    @Override
    public boolean isInputShutdown() {
        return !open;
    }

    @Override
    public boolean isOutputShutdown() {
        return !open || ((DuplexChannel) link).isOutputShutdown();
    }

    @Override
    public boolean isShutdown() {
        return !open;
    }

    @Override
    public ChannelFuture shutdownInput() {
        return close();
    }

    @Override
    public ChannelFuture shutdownInput(ChannelPromise promise) {
        return close(promise);
    }

    @Override
    public ChannelFuture shutdownOutput() {
        return shutdownOutput(newPromise());
    }

    @Override
    public ChannelFuture shutdownOutput(ChannelPromise promise) {
        ((DuplexChannel) link).shutdownOutput().addListener(done -> promise.trySuccess());
        return promise;
    }

    @Override
    public ChannelFuture shutdown() {
        return close();
    }

    @Override
    public ChannelFuture shutdown(ChannelPromise promise) {
        return close(promise);
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new AbstractUnsafe() {
            @Override
            public void connect(SocketAddress remote, SocketAddress local, ChannelPromise promise) {
                promise.setFailure(new UnsupportedOperationException());
            }
        };
    }

    @Override
    protected boolean isCompatible(EventLoop candidate) {
        return candidate.equals(loop);
    }

    @Override
    protected SocketAddress localAddress0() {
        return header.local();
    }

    @Override
    protected SocketAddress remoteAddress0() {
        return header.remote();
    }

    @Override
    protected void doBind(SocketAddress address) {
        throw new UnsupportedOperationException();
    }

    @Override
    protected void doDisconnect() {
        doClose();
    }

    @Override
    protected void doClose() {
        open = false;
        link.close();
    }

    @Override
    protected void doBeginRead() {
        link.read();
    }

    /** A write is done only when the link's is, so that what a slow client has not taken still counts against it. */
    @Override
    protected void doWrite(ChannelOutboundBuffer out) throws Exception {
        if (writing) {
            return;
        }
        writing = true;
        List<ByteBuf> parts = new ArrayList<>(out.size());
        out.forEachFlushedMessage(part -> parts.add(((ByteBuf) part).retainedDuplicate()));
        link.eventLoop().execute(() -> {
            parts.forEach(link::write);
            link.writeAndFlush(Unpooled.EMPTY_BUFFER)
                    .addListener(sent -> loop.execute(() -> written(out, parts.size(), sent.isSuccess())));
        });
    }

    private void written(ChannelOutboundBuffer out, int count, boolean succeeded) {
        for (int i = 0; i < count && succeeded && open; i++) {
            out.remove();
        }
        writing = false;
        if (succeeded) {
            unsafe().flush();
        } else {
            unsafe().close(voidPromise());
        }
    }

    private final class LinkEvents extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            loop.execute(() -> {
                if (open) {
                    pipeline().fireChannelRead(bytes);
                } else {
                    ReferenceCountUtil.release(bytes);
                }
            });
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext context) {
            loop.execute(() -> pipeline().fireChannelReadComplete());
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext context, Object event) {
            if (HalfClose.isEndOfInput(event)) {
                loop.execute(() -> pipeline().fireUserEventTriggered(event));
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            loop.execute(() -> unsafe().close(voidPromise()));
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            LOG.debug("Lost a forwarded connection", cause);
            context.close();
        }
    }
}
