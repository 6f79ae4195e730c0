package dev.braidmq.net.http;

import dev.braidmq.net.HalfClose;
import dev.braidmq.net.LeftoverInput;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import java.util.ArrayDeque;

/**
 * Gives the HTTP decoder one buffer each time that it asks, and the end of the input only when it asks for more than there
 * is. So every request of a client that has hung up is handled first, and those that wait stay bytes.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed close leaves nothing to do.
final class PacedInput extends ChannelDuplexHandler {
    private final ArrayDeque<ByteBuf> unread = new ArrayDeque<>(1);
    private final LeftoverInput leftover;
    private boolean wanted;
    private boolean ended;
    private boolean endPassedOn;

    PacedInput(LeftoverInput leftover) {
        this.leftover = leftover;
    }

    /** In a task of its own, since the decoder asks in the middle of its work. */
    @Override
    public void read(ChannelHandlerContext context) {
        wanted = true;
        if (unread.isEmpty() && !ended) {
            context.read();
        } else {
            context.executor().execute(() -> passOn(context));
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        unread.add((ByteBuf) bytes);
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (wanted && unread.isEmpty() && !ended) {
            context.read();
        }
        passOn(context);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (HalfClose.isEndOfInput(event)) {
            end(context);
        } else {
            context.fireUserEventTriggered(event);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (HalfClose.isReset(cause)) {
            end(context);
        } else {
            context.fireExceptionCaught(cause);
        }
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        endPassedOn = true;
        unread.forEach(ByteBuf::release);
        unread.clear();
        leftover.release();
    }

    private void end(ChannelHandlerContext context) {
        ended = true;
        passOn(context);
        long bytes = unread.stream().mapToLong(ByteBuf::capacity).sum();
        if (bytes > 0 && !leftover.hold(bytes, context.channel().remoteAddress())) {
            context.close();
        }
    }

    private void passOn(ChannelHandlerContext context) {
        if (wanted && !unread.isEmpty()) {
            wanted = false;
            context.fireChannelRead(unread.remove()).fireChannelReadComplete();
        } else if (wanted && ended && !endPassedOn) {
            endPassedOn = true;
            context.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
        }
    }
}
