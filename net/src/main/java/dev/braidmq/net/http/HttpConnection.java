package dev.braidmq.net.http;

import dev.braidmq.net.HalfClose;
import dev.braidmq.net.Network;
import dev.braidmq.net.TimeSlices;
import dev.braidmq.net.Tls;
import dev.braidmq.shares.FairShares;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.concurrent.Future;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One HTTP connection: a request at a time, each answered once what it changed is committed. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close leaves nothing to do.
final class HttpConnection extends SimpleChannelInboundHandler<HttpObject> {
    private static final Logger LOG = LoggerFactory.getLogger(HttpConnection.class);

    private final HttpProtocol protocol;
    private final HttpService service;
    private final boolean overLimit;
    private final boolean isHttps;
    private @Nullable Future<?> deadline;
    private @Nullable HttpRequest request;
    private ByteArrayOutputStream body = new ByteArrayOutputStream(0);
    private final FairShares.Share ofBodies;
    private int maxBodyBytes;
    private boolean isHead;
    private boolean knowsChunks;

    /** Set when the request at hand has failed. Its body is still read, or the client might never see the answer. */
    private @Nullable HttpAnswer refusal;

    private boolean answering;
    private boolean readScheduled;
    private boolean inputEnded;

    private final TimeSlices.Slice slice;

    /** Names the last request and its client. */
    private Supplier<String> description = () -> "";

    /** How long the next request must wait, since this client's last ones took much time. */
    private long waitNanos;

    HttpConnection(HttpProtocol protocol, boolean overLimit, boolean isHttps) {
        this.isHttps = isHttps;
        this.protocol = protocol;
        this.ofBodies = protocol.bodies.open();
        this.service = protocol.service;
        this.overLimit = overLimit;
        this.slice = protocol.gate.slices().newSlice(() -> description.get());
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        startDeadline(context);
        context.read();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        slice.close();
        stopDeadline();
        if (!answering) {
            dropBody();
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        readOn(context);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
        if (answering) {
            return;
        }
        if (part.decoderResult().isFailure()) {
            beginAnswer();
            send(context, service.refusal(400, "the request is not valid HTTP"), false);
            return;
        }
        if (part instanceof HttpRequest head) {
            request = head;
            maxBodyBytes = service.maxBodyBytes(head.method().name(), head.uri());
            isHead = head.method().equals(HttpMethod.HEAD);
            knowsChunks = !head.protocolVersion().equals(HttpVersion.HTTP_1_0);
            refusal = overLimit ? service.refusal(503, "there are too many connections; try again later") : null;
        }
        if (part instanceof HttpContent content && refusal == null) {
            gather(content.content());
        }
        if (part instanceof LastHttpContent && request != null) {
            answer(context, request);
        }
        readOn(context);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        inputEnded |= HalfClose.isEndOfInput(event);
        if ((inputEnded || event == Network.Event.STOPPING) && !answering) {
            context.close();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause.getCause() instanceof SSLException) {
            LOG.debug("TLS failed with {}: {}", context.channel().remoteAddress(), Tls.explain(cause));
        } else if (cause instanceof IOException) {
            LOG.debug("Lost an HTTP connection", cause);
        } else {
            LOG.error("Closing an HTTP connection", cause);
        }
        context.close();
    }

    private void gather(ByteBuf bytes) {
        long size = (long) body.size() + bytes.readableBytes();
        if (size > maxBodyBytes) {
            refusal = service.refusal(413, "a body may have at most " + maxBodyBytes + " bytes");
        } else if (!ofBodies.tryAdd(bytes.readableBytes())) {
            refusal = service.refusal(503, "too many large bodies are arriving at once; try again");
        } else {

            body.writeBytes(ByteBufUtil.getBytes(bytes));
            return;
        }
        dropBody();
    }

    private void answer(ChannelHandlerContext context, HttpRequest head) {
        beginAnswer();
        if (refusal != null) {
            send(context, refusal, false);
            return;
        }
        HttpCall call = new HttpCall(
                isHead ? "GET" : head.method().name(),
                head.uri(),
                head.headers(),
                body.toByteArray(),
                (InetSocketAddress) context.channel().remoteAddress(),
                (InetSocketAddress) context.channel().localAddress(),
                isHttps);
        body = new ByteArrayOutputStream(0);
        boolean keepAlive = HttpUtil.isKeepAlive(head);
        InetSocketAddress remote = call.remote();
        description = () -> HttpCall.describe(head.method().name(), head.uri()) + " from " + Network.show(remote);
        slice.begin();
        CompletableFuture.completedFuture(call)
                .thenCompose(service::answer)
                .exceptionally(failure -> {
                    if (failure.getCause() instanceof Error error) {
                        protocol.gate.abandon(error);
                    }
                    LOG.error("An HTTP request failed", failure);
                    return service.refusal(500, "the broker could not handle this; its log says why");
                })
                .thenAccept(answer -> {
                    if (answer.revealsState()) {
                        protocol.gate.afterCommit(() -> send(context, answer, keepAlive));
                    } else {
                        send(context, answer, keepAlive);
                    }
                });
        slice.endRequest();
        waitNanos = slice.end();
    }

    private void beginAnswer() {
        answering = true;
        request = null;
        stopDeadline();
    }

    private void send(ChannelHandlerContext context, HttpAnswer answer, boolean keepAlive) {
        dropBody();
        HttpStream stream = answer.stream();
        HttpResponseStatus status = HttpResponseStatus.valueOf(answer.status());
        HttpResponse response = stream == null
                ? new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(answer.body()))
                : new DefaultHttpResponse(HttpVersion.HTTP_1_1, status);
        response.headers().set("cache-control", "no-store").set("x-content-type-options", "nosniff");
        if (answer.status() == HttpResponseStatus.UNAUTHORIZED.code()) {
            response.headers().set("www-authenticate", "Basic realm=\"Braid\", charset=\"UTF-8\"");
        }
        answer.headers().forEach(response.headers()::set);
        boolean staysOpen = keepAlive && (stream == null || knowsChunks);
        HttpUtil.setKeepAlive(response, staysOpen);
        if (stream == null) {
            HttpUtil.setContentLength(response, answer.body().length);
            startDeadline(context);
            context.writeAndFlush(response).addListener(written -> answered(context, staysOpen));
        } else {
            HttpUtil.setTransferEncodingChunked(response, knowsChunks);
            new StreamedBody(context, protocol, stream, answer.revealsState(), cutShort -> {
                        startDeadline(context);
                        answered(context, staysOpen && !cutShort);
                    })
                    .start(response, !isHead);
        }
    }

    /** An answer that the client did not stay for is no reason to drop the requests behind it. */
    private void answered(ChannelHandlerContext context, boolean staysOpen) {
        if (staysOpen && !inputEnded && context.channel().isActive()) {
            // The next request may be at hand already, and the other sockets come first.
            context.executor().schedule(() -> takeNextRequest(context), waitNanos, TimeUnit.NANOSECONDS);
        } else {
            context.close();
        }
    }

    private void takeNextRequest(ChannelHandlerContext context) {
        answering = false;
        if (inputEnded) {
            context.close();
        } else {
            readOn(context);
        }
    }

    /** Asks for the next part in a task of its own, so that a run of queued parts does not recurse. */
    private void readOn(ChannelHandlerContext context) {
        if (!answering && !readScheduled) {
            readScheduled = true;
            context.executor().execute(() -> {
                readScheduled = false;
                if (!answering) {
                    context.read();
                }
            });
        }
    }

    private void dropBody() {
        ofBodies.release();
        body = new ByteArrayOutputStream(0);
    }

    private void startDeadline(ChannelHandlerContext context) {
        if (context.channel().isActive()) {
            Runnable close = context::close;
            deadline = context.executor().schedule(close, protocol.requestTimeout.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    private void stopDeadline() {
        if (deadline != null) {
            deadline.cancel(false);
        }
    }
}
