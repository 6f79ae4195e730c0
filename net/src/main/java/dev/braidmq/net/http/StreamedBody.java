package dev.braidmq.net.http;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a stream one piece at a time, asking for the next only when the socket has taken the last. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write is heard by its listener.
final class StreamedBody {
    private static final Logger LOG = LoggerFactory.getLogger(StreamedBody.class);

    /** Hears of the end, and whether the stream failed half way, which only closing the socket can tell the client. */
    interface Listener {
        void ended(boolean cutShort);
    }

    private final ChannelHandlerContext context;
    private final HttpProtocol protocol;
    private final HttpStream stream;
    private final boolean revealsState;
    private final Listener listener;

    StreamedBody(
            ChannelHandlerContext context,
            HttpProtocol protocol,
            HttpStream stream,
            boolean revealsState,
            Listener listener) {
        this.context = context;
        this.protocol = protocol;
        this.stream = stream;
        this.revealsState = revealsState;
        this.listener = listener;
    }

    void start(HttpResponse head, boolean withBody) {
        write(head, withBody ? this::produce : this::finish);
    }

    private void produce() {
        CompletableFuture.completedFuture(stream).thenCompose(HttpStream::next).whenComplete((piece, failure) -> {
            if (failure != null) {
                LOG.error("Cutting an HTTP answer short", failure);
                end(true);
            } else if (piece.isEmpty()) {
                finish();
            } else if (revealsState) {
                protocol.gate.afterCommit(() -> send(piece.get()));
            } else {
                send(piece.get());
            }
        });
    }

    private void send(byte[] piece) {
        write(new DefaultHttpContent(Unpooled.wrappedBuffer(piece)), this::produce);
    }

    private void finish() {
        write(LastHttpContent.EMPTY_LAST_CONTENT, () -> end(false));
    }

    /** What follows goes through the loop's timer, so that a fast reader cannot keep other sockets from being polled. */
    private void write(Object part, Runnable then) {
        Runnable close = context::close;
        Future<?> deadline = context.executor().schedule(close, protocol.stallTimeoutMillis(), TimeUnit.MILLISECONDS);
        context.writeAndFlush(part).addListener(written -> {
            deadline.cancel(false);
            if (written.isSuccess()) {
                context.executor().schedule(then, 0, TimeUnit.NANOSECONDS);
            } else {
                end(false);
            }
        });
    }

    private void end(boolean cutShort) {
        stream.close();
        listener.ended(cutShort);
    }
}
