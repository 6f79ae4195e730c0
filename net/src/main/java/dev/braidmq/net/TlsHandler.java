package dev.braidmq.net;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.ssl.SslHandler;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * Netty's handler drops its undecoded bytes at the end of the input. While a step of the handshake is on another thread,
 * those may be the client's first requests, so this one holds the end back until then.
 */
final class TlsHandler extends SslHandler {
    /** Runs the steps, and counts those that are away. */
    private static final class Steps implements Executor {
        private final Channel channel;
        private final Executor handshakes;
        private int away;
        private @Nullable Runnable whenAllBack;

        Steps(Channel channel, Executor handshakes) {
            this.channel = channel;
            this.handshakes = handshakes;
        }

        /** A step ends by giving the loop a task that goes on decoding, so the count falls only after that. */
        @Override
        public void execute(Runnable step) {
            away++;
            handshakes.execute(() -> {
                step.run();
                if (!channel.eventLoop().isShuttingDown()) {
                    channel.eventLoop().execute(this::cameBack);
                }
            });
        }

        private void cameBack() {
            Runnable task = whenAllBack;
            if (--away == 0 && task != null) {
                whenAllBack = null;
                task.run();
            }
        }
    }

    private final Steps steps;

    TlsHandler(SSLEngine engine, Channel channel, Executor handshakes) {
        this(engine, new Steps(channel, handshakes));
    }

    private TlsHandler(SSLEngine engine, Steps steps) {
        super(engine, steps);
        this.steps = steps;
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) throws Exception {
        if (event instanceof ChannelInputShutdownEvent && steps.away > 0) {
            steps.whenAllBack = () -> context.pipeline().fireUserEventTriggered(event);
        } else {
            super.userEventTriggered(context, event);
        }
    }
}
