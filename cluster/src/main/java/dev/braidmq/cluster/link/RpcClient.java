package dev.braidmq.cluster.link;

import dev.braidmq.cluster.time.Deadline;
import dev.braidmq.net.Network;
import dev.braidmq.store.format.FieldWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Makes calls to one node and waits for the answers, opening a link when it has none. One thread uses it. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, which fails the call.
public final class RpcClient implements AutoCloseable {
    private final Links links;
    private final Network network;
    private final Member member;
    private @Nullable Link link;
    private @Nullable InetSocketAddress reached;

    public RpcClient(Links links, Network network, Member member) {
        this.links = links;
        this.network = network;
        this.member = member;
    }

    /** Returns the answer. Any failure but {@link RefusedException} leaves open whether the node acted. */
    public byte[] call(Rpc call, byte[] request, Duration timeout) throws IOException {
        Deadline deadline = Deadline.after(links.clock(), timeout);
        Link open = link != null && link.channel.isActive() ? link : dial(deadline);
        CompletableFuture<byte[]> answer = new CompletableFuture<>();
        open.answer = answer;
        open.channel.writeAndFlush(Rpc.frame(open.channel, call.code, request)).addListener(written -> {
            if (!written.isSuccess()) {
                answer.completeExceptionally(written.cause());
            }
        });
        return await(answer, deadline);
    }

    /** Returns what the node's address was when it was last dialled. */
    public InetSocketAddress reached() {
        return Objects.requireNonNull(reached);
    }

    @Override
    public void close() {
        if (link != null && link.channel.isOpen()) {
            link.channel.close();
        }
        link = null;
    }

    private Link dial(Deadline deadline) throws IOException {
        reached = member.resolve();
        byte[] purpose = WireFields.bytesOf(new FieldWriter().number(Rpc.PURPOSE));
        CompletableFuture<Link> served = new CompletableFuture<>();
        await(
                links.dial(network, member.name(), reached, purpose, channel -> served.complete(serve(channel))),
                deadline);
        link = served.join();
        return link;
    }

    private static Link serve(Channel channel) {
        Link opened = new Link(channel);
        channel.pipeline().addLast(Rpc.newDecoder(), opened);
        return opened;
    }

    private <T> T await(CompletableFuture<T> future, Deadline deadline) throws IOException {
        try {
            return future.get(deadline.remainingNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            if (!(e.getCause() instanceof RefusedException)) {
                close();
            }
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        } catch (TimeoutException e) {
            future.cancel(false);
            close();
            throw new IOException("it did not answer in time", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            future.cancel(false);
            close();
            throw new InterruptedIOException();
        }
    }

    private static final class Link extends SimpleChannelInboundHandler<ByteBuf> {
        final Channel channel;
        volatile CompletableFuture<byte[]> answer = new CompletableFuture<>();

        Link(Channel channel) {
            this.channel = channel;
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) {
            if (frame.readUnsignedByte() != Rpc.ANSWERED) {
                answer.completeExceptionally(new RefusedException(frame.toString(StandardCharsets.UTF_8)));
            } else {
                answer.complete(ByteBufUtil.getBytes(frame));
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            answer.completeExceptionally(new IOException("it hung up"));
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            answer.completeExceptionally(cause);
            context.close();
        }
    }
}
