package dev.braidmq.admin;

import dev.braidmq.net.CommitGate;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.PrematureChannelClosureException;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One HTTP connection: a request at a time, each answered once what it changed is committed. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close leaves nothing to do.
final class HttpConnection extends SimpleChannelInboundHandler<FullHttpRequest> {
    private static final Logger LOG = LoggerFactory.getLogger(HttpConnection.class);

    private final Api api;
    private final CommitGate gate;
    private final Duration requestTimeout;
    private final boolean overLimit;
    private @Nullable Future<?> deadline;
    private boolean answering;

    HttpConnection(Api api, CommitGate gate, Duration requestTimeout, boolean overLimit) {
        this.api = api;
        this.gate = gate;
        this.requestTimeout = requestTimeout;
        this.overLimit = overLimit;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        startDeadline(context);
        context.read();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        stopDeadline();
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (!answering) {
            context.executor().execute(() -> readIfIdle(context));
        }
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
        answering = true;
        stopDeadline();
        if (request.decoderResult().isFailure()) {
            send(context, Response.error(400, "the request is not valid HTTP"), false);
        } else if (overLimit) {
            send(context, Response.error(503, "there are too many HTTP connections; try again later"), false);
        } else {
            answer(context, request);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof IOException || cause instanceof PrematureChannelClosureException) {
            LOG.debug("Lost an HTTP connection", cause);
        } else {
            LOG.error("Closing an HTTP connection", cause);
        }
        context.close();
    }

    private void answer(ChannelHandlerContext context, FullHttpRequest request) {
        boolean keepAlive = HttpUtil.isKeepAlive(request);
        InetSocketAddress remote = (InetSocketAddress) context.channel().remoteAddress();
        api.answer(
                        request.method().name(),
                        request.uri(),
                        request.headers().get(HttpHeaderNames.AUTHORIZATION),
                        ByteBufUtil.getBytes(request.content()),
                        remote.getAddress().isLoopbackAddress())
                .thenAccept(response -> {
                    if (response.revealsState()) {
                        gate.afterCommit(() -> send(context, response, keepAlive));
                    } else {
                        send(context, response, keepAlive);
                    }
                });
    }

    private void send(ChannelHandlerContext context, Response answer, boolean keepAlive) {
        byte[] body = answer.body() == null ? new byte[0] : Json.write(answer.body());
        FullHttpResponse response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(answer.status()), Unpooled.wrappedBuffer(body));
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, "application/json")
                .set(HttpHeaderNames.CACHE_CONTROL, "no-store")
                .set("x-content-type-options", "nosniff");
        if (answer.status() == 401) {
            response.headers().set(HttpHeaderNames.WWW_AUTHENTICATE, "Basic realm=\"Braid\", charset=\"UTF-8\"");
        }
        HttpUtil.setContentLength(response, body.length);
        HttpUtil.setKeepAlive(response, keepAlive);
        startDeadline(context);
        context.writeAndFlush(response).addListener(written -> {
            if (keepAlive && written.isSuccess()) {
                answering = false;
                context.executor().execute(() -> readIfIdle(context));
            } else {
                context.close();
            }
        });
    }

    private void readIfIdle(ChannelHandlerContext context) {
        if (!answering) {
            context.read();
        }
    }

    private void startDeadline(ChannelHandlerContext context) {
        if (context.channel().isActive()) {
            Runnable close = context::close;
            deadline = context.executor().schedule(close, requestTimeout.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    private void stopDeadline() {
        if (deadline != null) {
            deadline.cancel(false);
        }
    }
}
