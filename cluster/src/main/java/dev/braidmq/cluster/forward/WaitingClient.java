package dev.braidmq.cluster.forward;

import dev.braidmq.cluster.time.Deadline;
import dev.braidmq.net.HalfClose;
import dev.braidmq.net.Network;
import dev.braidmq.net.Protocol;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInboundInvoker;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.ssl.SslHandler;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A client that has reached a node that does not lead. It waits a little for a leader, since a client that is turned
 * away may sleep for seconds before it tries again. With none, its socket is closed, which every client retries.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed close or timer leaves nothing to do.
final class WaitingClient extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(WaitingClient.class);
    private static final Duration LEADER_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);
    private static final int RETRY_MILLIS = 50;

    /** Enough of a request's line to tell the targets that a node answers itself. */
    private static final int MAX_LINE_BYTES = 256;

    private final ClientPorts ports;
    private final String listener;
    private final boolean overLimit;

    /** Reading is off, so this is one read at most, or what the socket held when the client hung up. */
    private ByteBuf early = Unpooled.EMPTY_BUFFER;

    private boolean awaitsRequest;
    private boolean inputEnded;

    WaitingClient(ClientPorts ports, String listener, boolean overLimit) {
        this.ports = ports;
        this.listener = listener;
        this.overLimit = overLimit;
        this.awaitsRequest = ClientPorts.isHttp(listener);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        HalfClose.allow(context.channel());
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        if (awaitsRequest) {
            Future<?> timer = context.executor()
                    .schedule(
                            () -> {
                                if (awaitsRequest) {
                                    context.close();
                                }
                            },
                            REQUEST_TIMEOUT.toMillis(),
                            TimeUnit.MILLISECONDS);
            context.channel().closeFuture().addListener(closed -> timer.cancel(false));
            context.read();
        } else if (overLimit) {
            context.close();
        } else {
            route(context, ports.deadlineAfter(LEADER_TIMEOUT));
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        early = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(context.alloc(), early, (ByteBuf) bytes);
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (!awaitsRequest) {
            return;
        }
        String[] words = early.toString(0, Math.min(early.writerIndex(), MAX_LINE_BYTES), StandardCharsets.ISO_8859_1)
                .split("[ \n]", 3);
        if (words.length < 3 && early.writerIndex() < MAX_LINE_BYTES) {
            context.read();
            return;
        }
        awaitsRequest = false;
        boolean isOwn = overLimit || (words.length > 1 && ports.own.isOwn().test(words[1]));
        if (isOwn && ports.locator.here(listener) == null) {
            answerHere(context);
        } else {
            route(context, ports.deadlineAfter(LEADER_TIMEOUT));
        }
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        early.release();
        early = Unpooled.EMPTY_BUFFER;
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        inputEnded |= HalfClose.isEndOfInput(event);
        if (event == Network.Event.STOPPING || (inputEnded && awaitsRequest)) {
            context.close();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        LOG.debug("Lost a client that awaited a leader", cause);
        if (!HalfClose.isReset(cause)) {
            context.close();
        }
    }

    private void route(ChannelHandlerContext context, Deadline deadline) {
        Channel client = context.channel();
        if (!client.isActive()) {
            return;
        }
        Protocol here = ports.locator.here(listener);
        LeaderLocator.Leader leader = ports.locator.leader();
        if (here != null) {
            handOver(context, () -> here.accept(client, overLimit));
        } else if (leader == null) {
            retry(context, deadline);
        } else {
            ForwardHeader header = new ForwardHeader(
                    listener,
                    (InetSocketAddress) client.remoteAddress(),
                    (InetSocketAddress) client.localAddress(),
                    ports.distrustsLoopback);
            ports.forward(leader, header, client).whenComplete((link, failure) -> {
                if (failure != null) {
                    LOG.debug("Cannot forward a client to {}", leader, failure);
                    retry(context, deadline);
                } else if (client.isActive()) {
                    handOver(context, () -> {});
                } else {
                    link.close();
                }
            });
        }
    }

    private void retry(ChannelHandlerContext context, Deadline deadline) {
        if (!deadline.hasPassed()) {
            context.executor().schedule(() -> route(context, deadline), RETRY_MILLIS, TimeUnit.MILLISECONDS);
        } else if (ClientPorts.isHttp(listener) && context.channel().isActive()) {
            answerHere(context);
        } else {
            context.close();
        }
    }

    private void answerHere(ChannelHandlerContext context) {
        handOver(context, () -> {
            ports.own.protocolFor(listener).accept(context.channel(), overLimit);
            ClientPorts.closeAfterOneRequest(context.channel());
        });
    }

    /** Shows the new handlers what they would have seen had they been there from the start. */
    private void handOver(ChannelHandlerContext context, Runnable addHandlers) {
        Channel client = context.channel();
        ByteBuf bytes = early;
        early = Unpooled.EMPTY_BUFFER;
        // What has been decrypted here must not pass through TLS again.
        ChannelHandlerContext tls = client.pipeline().context(SslHandler.class);
        ChannelInboundInvoker start = tls != null ? tls : client.pipeline();
        client.pipeline().remove(this);
        client.config().setAutoRead(true);
        addHandlers.run();
        start.fireChannelActive();
        if (bytes.isReadable()) {
            start.fireChannelRead(bytes).fireChannelReadComplete();
        } else {
            bytes.release();
        }
        if (inputEnded) {
            start.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
        }
    }
}
