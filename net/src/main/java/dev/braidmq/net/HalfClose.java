package dev.braidmq.net;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import java.io.IOException;
import javax.net.ssl.SSLException;

/**
 * Lets a socket's two directions end apart. A client that has finished sending may still be reading, and one that has
 * stopped reading may have sent what is yet to be read.
 */
public final class HalfClose {
    private HalfClose() {}

    /** From now on, neither the end of the input nor a failed write closes a channel. Its handler must. */
    public static void allow(Channel channel) {
        channel.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
        channel.config().setAutoClose(false);
    }

    /** Whether an event says that all input has been read. It may come twice: from TLS, and from the socket. */
    public static boolean isEndOfInput(Object event) {
        return event instanceof ChannelInputShutdownEvent
                || (event instanceof SslCloseCompletionEvent closed && closed.isSuccess());
    }

    /** Whether a read or write failed because the peer has gone. The input then ends once all of it has been read. */
    public static boolean isReset(Throwable cause) {
        return cause instanceof IOException && !(cause instanceof SSLException);
    }
}
