package dev.braidmq.rocketmq.grpc.call;

import dev.braidmq.broker.protocol.UnservedRequests;
import dev.braidmq.net.Protocol;
import dev.braidmq.rocketmq.connection.RocketMqServer;
import dev.braidmq.shares.FairShares;
import io.grpc.Codec;
import io.grpc.DecompressorRegistry;
import io.grpc.Drainable;
import io.grpc.Grpc;
import io.grpc.HandlerRegistry;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerMethodDefinition;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.channel.local.LocalAddress;
import io.netty.util.concurrent.SingleThreadEventExecutor;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.SocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The server of grpc-java, run on the engine thread with no socket or thread of its own, and what its connections share. */
public final class GrpcServer {
    /** A call that waits for room holds this much at most. */
    static final int STREAM_WINDOW_BYTES = 64 << 10;

    private static final int MAX_CALLS = 1024;

    /** For the properties beside the largest body. */
    private static final int ROOM_FOR_FIELDS_BYTES = 64 << 10;

    public final RocketMqServer shared;
    final Methods methods;
    final UnservedRequests unserved;
    final Set<GrpcConnection> connections = new HashSet<>();
    final InnerListener listener = new InnerListener();
    final int maxRequestBytes;

    private final SingleThreadEventExecutor loop;
    private final Server server;
    private final Runnable shutdown;
    private @Nullable FairShares callMemory;

    /** Starts the server. It waits for the loop, so it is for another thread to call. */
    public GrpcServer(RocketMqServer shared, Methods methods, EventLoop loop) throws IOException {
        LibraryLog.silence();
        this.shared = shared;
        this.methods = methods;
        this.unserved = new UnservedRequests("RocketMQ gRPC", shared.engine::uptimeMillis);
        this.maxRequestBytes = shared.options.maxBodyBytes() + ROOM_FOR_FIELDS_BYTES;
        this.loop = (SingleThreadEventExecutor) loop;
        this.server = build(listener, loop, maxRequestBytes, GrpcServer::begin);
        Rehearsal.run(methods);
        this.shutdown = server::shutdownNow;
        server.start();
        this.loop.addShutdownHook(shutdown);
    }

    static Server build(
            InnerListener listener, EventLoop loop, int maxRequestBytes, ServerCallHandler<byte[], byte[]> handler) {
        return NettyServerBuilder.forAddress(new LocalAddress("rocketmq-grpc"))
                .channelFactory(() -> listener)
                .bossEventLoopGroup(loop)
                .workerEventLoopGroup(loop)
                .directExecutor()
                .fallbackHandlerRegistry(new AnyMethod(handler))
                .decompressorRegistry(DecompressorRegistry.emptyInstance().with(Codec.Identity.NONE, false))
                .flowControlWindow(STREAM_WINDOW_BYTES)
                .maxConcurrentCallsPerConnection(MAX_CALLS)
                .maxInboundMessageSize(maxRequestBytes)
                .permitKeepAliveTime(1, TimeUnit.SECONDS)
                .permitKeepAliveWithoutCalls(true)
                .build();
    }

    private static ServerCall.Listener<byte[]> begin(ServerCall<byte[], byte[]> call, Metadata headers) {
        SocketAddress client = call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR);
        return ((InnerChannel.Client) Objects.requireNonNull(client)).connection.begin(call, headers);
    }

    public void serve(Channel channel, boolean overLimit) {
        Protocol.serve(new GrpcConnection(this, channel, overLimit));
    }

    /** Tells the clients to make their next calls on new connections, and says whether there are any. */
    public boolean announceHandover() {
        List<GrpcConnection> all = List.copyOf(connections);
        all.forEach(GrpcConnection::goAway);
        return !all.isEmpty();
    }

    /** Stops a server whose loop goes on. It also stops with its loop. */
    public void close() {
        if (!loop.isShuttingDown()) {
            loop.removeShutdownHook(shutdown);
            loop.execute(shutdown);
        }
    }

    /** Opens a connection's share of the memory for calls: their unfinished requests, and their unsent responses. */
    FairShares.Share openShare() {
        if (callMemory == null) {
            callMemory = shared.engine.openPool(64 << 20).share(32 << 20, 256 << 10);
        }
        return callMemory.open();
    }

    /** Every call goes to its connection, which knows what to say of a method that is not served. */
    private static final class AnyMethod extends HandlerRegistry {
        private final ServerCallHandler<byte[], byte[]> handler;

        AnyMethod(ServerCallHandler<byte[], byte[]> handler) {
            this.handler = handler;
        }

        @Override
        public ServerMethodDefinition<?, ?> lookupMethod(String name, @Nullable String authority) {
            MethodDescriptor<byte[], byte[]> method = MethodDescriptor.newBuilder(Bytes.ONE, Bytes.ONE)
                    .setType(MethodDescriptor.MethodType.BIDI_STREAMING)
                    .setFullMethodName(name)
                    .build();
            return ServerMethodDefinition.create(method, handler);
        }
    }

    /** Leaves messages as they are, so that a malformed one can be answered in RocketMQ's own terms. */
    private enum Bytes implements MethodDescriptor.Marshaller<byte[]> {
        ONE;

        @Override
        public InputStream stream(byte[] message) {
            return new Response(message);
        }

        @Override
        public byte[] parse(InputStream message) {
            try {
                byte[] bytes = new byte[message.available()];
                new DataInputStream(message).readFully(bytes);
                return bytes;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static final class Response extends ByteArrayInputStream implements Drainable {
        Response(byte[] bytes) {
            super(bytes);
        }

        @Override
        public int drainTo(OutputStream out) throws IOException {
            out.write(buf);
            return buf.length;
        }
    }
}
