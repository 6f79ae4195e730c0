package dev.braidmq.cluster.forward;

import dev.braidmq.net.HalfClose;
import dev.braidmq.net.Network;
import dev.braidmq.shares.FairShares;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.ssl.SslHandler;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes what one socket reads to another on the same loop, no faster than that takes it, and then the end of its input.
 * Both close once that has happened in both directions.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed close leaves nothing to do.
final class Splice extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(Splice.class);

    /** How long a client gets to take the last output and hang up, once the leader has. */
    private static final int CLOSE_TIMEOUT_SECONDS = 30;

    private final Channel own;
    private final Channel other;
    private final boolean isLink;
    private final FairShares.Share share;
    private boolean inputEnded;
    private boolean endPassedOn;

    /** Whether the other takes nothing more. What it has sent is still passed on, by the splice the other way. */
    private boolean outputLost;

    private Splice(Channel own, Channel other, boolean isLink, FairShares unsent) {
        this.own = own;
        this.other = other;
        this.isLink = isLink;
        this.share = unsent.open();
        HalfClose.allow(own);
        own.config().setWriteBufferWaterMark(new WriteBufferWaterMark(8 << 10, 32 << 10));
    }

    static void join(Channel client, Channel link, FairShares unsent) {
        client.pipeline().addLast(new Splice(client, link, false, unsent));
        link.pipeline().addLast(new Splice(link, client, true, unsent));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        if (outputLost || !other.isActive()) {
            bytes.release();
            return;
        }
        int capacity = bytes.capacity();
        share.add(capacity);
        ChannelFuture written = other.writeAndFlush(bytes).addListener(done -> {
            share.add(-capacity);
            if (!done.isSuccess()) {
                loseOutput();
            }
        });
        if (!written.isDone() && share.held() > share.limit()) {
            LOG.warn("Closing a forwarded connection, as too many are not taking their bytes");
            own.close();
            other.close();
        } else if (!other.isWritable() && !outputLost) {
            own.config().setAutoRead(false);
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (own.isWritable()) {
            other.config().setAutoRead(true);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        endInput();
        Splice back = back();
        if (back != null) {
            back.loseOutput();
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event == Network.Event.STOPPING) {
            own.close();
        } else if (HalfClose.isEndOfInput(event)) {
            endInput();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        LOG.debug("Lost a forwarded connection", cause);
        own.close();
    }

    /** The leader decides how long a client that has hung up may take, so only the other direction has a timer. */
    private void endInput() {
        if (inputEnded) {
            return;
        }
        inputEnded = true;
        other.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(sent -> passEndOn());
        if (isLink && other.isActive()) {
            Runnable close = other::close;
            Future<?> timer = other.eventLoop().schedule(close, CLOSE_TIMEOUT_SECONDS, TimeUnit.SECONDS);
            other.closeFuture().addListener(closed -> timer.cancel(false));
        }
    }

    /** A client whose TLS ends at this node is told so within TLS, or it would take the answer to be cut short. */
    private void passEndOn() {
        SslHandler tls = isLink ? other.pipeline().get(SslHandler.class) : null;
        (tls == null ? other.newSucceededFuture() : tls.closeOutbound()).addListener(told -> {
            endPassedOn = true;
            ((DuplexChannel) other).shutdownOutput();
            closeIfDone();
        });
    }

    /** Input is read and dropped from now on, since closing a socket that has some resets it. */
    private void loseOutput() {
        outputLost = true;
        own.config().setAutoRead(true);
        closeIfDone();
    }

    private void closeIfDone() {
        Splice back = back();
        if (endPassedOn && (back == null || back.endPassedOn)) {
            own.close();
            other.close();
        }
    }

    private @Nullable Splice back() {
        return other.pipeline().get(Splice.class);
    }
}
