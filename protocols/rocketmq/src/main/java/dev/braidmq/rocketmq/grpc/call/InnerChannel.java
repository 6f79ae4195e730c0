package dev.braidmq.rocketmq.grpc.call;

import io.netty.buffer.ByteBuf;
import io.netty.channel.AbstractChannel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Stream;
import java.net.SocketAddress;
import java.util.function.Consumer;

/**
 * What gRPC takes for a client's socket. It is given the input that a {@link GrpcConnection} lets through, and its output
 * goes to that connection's outbox, where it waits for the commit.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed close leaves nothing to do.
final class InnerChannel extends AbstractChannel {
    /** Leads from a call to its connection. */
    @SuppressWarnings("serial")
    static final class Client extends SocketAddress {
        final transient GrpcConnection connection;

        Client(GrpcConnection connection) {
            this.connection = connection;
        }
    }

    private final ChannelMetadata metadata = new ChannelMetadata(false);
    private final ChannelConfig config = new InnerConfig(this);
    private final SocketAddress client;
    private final Consumer<ByteBuf> sink;
    private final Runnable onClose;
    private boolean open = true;

    InnerChannel(GrpcConnection connection) {
        this(
                new Client(connection),
                bytes -> connection.outbox().buffer(bytes.readableBytes()).writeBytes(bytes),
                connection::http2Ended);
    }

    InnerChannel(SocketAddress client, Consumer<ByteBuf> sink, Runnable onClose) {
        super(null);
        this.client = client;
        this.sink = sink;
        this.onClose = onClose;
    }

    /** Lets the client send so many more bytes, on a stream or, with 0, on all together. */
    void widenWindow(int streamId, int bytes) {
        Http2ConnectionHandler http2 = pipeline().get(Http2ConnectionHandler.class);
        Http2Stream stream = http2 == null ? null : http2.connection().stream(streamId);
        if (http2 != null && stream != null) {
            try {
                http2.decoder().flowController().incrementWindowSize(stream, bytes);
            } catch (Http2Exception e) {
                throw new IllegalStateException("a window of " + bytes + " bytes was refused", e);
            }
            flush();
        }
    }

    /** Closes it without a word to the client. */
    void abort() {
        if (isRegistered()) {
            unsafe().close(voidPromise());
        }
    }

    @Override
    public ChannelConfig config() {
        return config;
    }

    @Override
    public ChannelMetadata metadata() {
        return metadata;
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public boolean isActive() {
        return open;
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new AbstractUnsafe() {
            @Override
            public void connect(SocketAddress remote, SocketAddress local, ChannelPromise promise) {
                promise.setFailure(new UnsupportedOperationException());
            }
        };
    }

    @Override
    protected boolean isCompatible(EventLoop loop) {
        return true;
    }

    @Override
    protected SocketAddress localAddress0() {
        return client;
    }

    @Override
    protected SocketAddress remoteAddress0() {
        return client;
    }

    @Override
    protected void doBind(SocketAddress address) {
        throw new UnsupportedOperationException();
    }

    @Override
    protected void doDisconnect() {
        doClose();
    }

    @Override
    protected void doClose() {
        open = false;
        onClose.run();
    }

    @Override
    protected void doBeginRead() {}

    @Override
    protected void doWrite(ChannelOutboundBuffer output) {
        for (Object next = output.current(); next != null; next = output.current()) {
            ByteBuf bytes = (ByteBuf) next;
            if (bytes.isReadable()) {
                sink.accept(bytes);
            }
            output.remove();
        }
    }
}
