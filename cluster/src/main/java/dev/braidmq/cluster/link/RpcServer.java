package dev.braidmq.cluster.link;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.timeout.ReadTimeoutHandler;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the calls on one link, each on a thread that may block. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, and the caller tries again.
public final class RpcServer extends SimpleChannelInboundHandler<ByteBuf> {
    private static final Logger LOG = LoggerFactory.getLogger(RpcServer.class);

    /** A node that has vanished must not go on holding files. */
    private static final int IDLE_SECONDS = 60;

    /** The answers for one link. */
    public interface Service {
        byte[] answer(Rpc call, byte[] request) throws IOException;

        /** The link has closed, and no call is under way. */
        void closed();
    }

    private final Service service;
    private final Executor threads;
    private CompletableFuture<?> last = CompletableFuture.allOf();

    private RpcServer(Service service, Executor threads) {
        this.service = service;
        this.threads = threads;
    }

    public static void serve(Channel channel, Service service, Executor threads) {
        channel.pipeline()
                .addLast(new ReadTimeoutHandler(IDLE_SECONDS), Rpc.newDecoder(), new RpcServer(service, threads));
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) {
        if (!last.isDone()) {
            throw new IllegalStateException("a call came before the answer to the one before");
        }
        int code = frame.readUnsignedByte();
        byte[] request = ByteBufUtil.getBytes(frame);
        CompletableFuture<ByteBuf> answer =
                CompletableFuture.supplyAsync(() -> answer(context.channel(), code, request), threads);
        last = answer;
        answer.thenAccept(context::writeAndFlush);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        last.whenComplete((answer, failure) -> service.closed());
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        LOG.debug("Closing a link", cause);
        context.close();
    }

    private ByteBuf answer(Channel channel, int code, byte[] request) {
        Rpc call = Rpc.of(code);
        try {
            if (call == null) {
                throw new RefusedException("it runs an earlier release, which does not know call " + code);
            }
            return Rpc.frame(channel, Rpc.ANSWERED, service.answer(call, request));
        } catch (IOException | RuntimeException e) {
            LOG.debug("Refusing {}", call, e);
            return Rpc.frame(
                    channel, Rpc.REFUSED, String.valueOf(e.getMessage()).getBytes(StandardCharsets.UTF_8));
        }
    }
}
