package dev.braidmq.rocketmq.grpc;

import dev.braidmq.net.HalfClose;
import dev.braidmq.net.Network;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Tells TLS from plain HTTP/2 by a client's first byte, and holds its input until the socket can be served. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed close leaves nothing to do.
final class FirstBytes extends ChannelInboundHandlerAdapter {
    private static final byte TLS_HANDSHAKE = 0x16;

    /** Gets ready for a client. */
    interface Preparation {
        /** Returns a task that adds the handlers which serve it. The future may complete on any thread. */
        CompletableFuture<Runnable> prepare(boolean isTls);
    }

    private final Duration timeout;
    private final Preparation preparation;
    private final ArrayDeque<ByteBuf> held = new ArrayDeque<>(2);
    private @Nullable Future<?> timer;
    private @Nullable Object endOfInput;

    FirstBytes(Duration timeout, Preparation preparation) {
        this.timeout = timeout;
        this.preparation = preparation;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        HalfClose.allow(context.channel());
        timer = context.executor().schedule(() -> context.close(), timeout.toNanos(), TimeUnit.NANOSECONDS);
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        stopTimer();
        held.forEach(ByteBuf::release);
        held.clear();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        held.add(bytes);
        if (timer != null && bytes.isReadable()) {
            stopTimer();
            context.channel().config().setAutoRead(false);
            preparation
                    .prepare(bytes.getByte(bytes.readerIndex()) == TLS_HANDSHAKE)
                    .whenCompleteAsync((serve, failure) -> handOver(context, serve), context.executor());
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event == Network.Event.STOPPING || (HalfClose.isEndOfInput(event) && held.isEmpty())) {
            context.close();
        } else if (HalfClose.isEndOfInput(event)) {
            endOfInput = event;
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        context.close();
    }

    private void handOver(ChannelHandlerContext context, @Nullable Runnable serve) {
        if (serve == null || !context.channel().isActive()) {
            context.close();
            return;
        }
        serve.run();
        context.channel().config().setAutoRead(true);
        while (!held.isEmpty()) {
            context.fireChannelRead(held.remove());
        }
        context.fireChannelReadComplete();
        if (endOfInput != null) {
            context.fireUserEventTriggered(endOfInput);
        }
        if (!context.isRemoved()) {
            context.pipeline().remove(this);
        }
    }

    private void stopTimer() {
        if (timer != null) {
            timer.cancel(false);
            timer = null;
        }
    }
}
