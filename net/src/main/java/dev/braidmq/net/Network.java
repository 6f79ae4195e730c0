package dev.braidmq.net;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.unix.IntegerUnixChannelOption;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The engine thread and the sockets that it owns. Its methods block, so they are for other threads to call. */
public final class Network implements AutoCloseable {
    /** What a socket's pipeline is told. */
    public enum Event {
        STOPPING
    }

    /** Reads are of 64 KiB at most. A client that has sent much gets its first answers while the rest is handled. */
    private static final int READS_PER_TURN = 2;

    /** Linux's option 2 at the level of TCP, which is 6. Netty has no name for it. */
    private static final ChannelOption<Integer> TCP_MAXSEG = new IntegerUnixChannelOption("TCP_MAXSEG", 6, 2);

    /**
     * Loopback's own segments are of 64 KiB. A client with a small receive buffer can end up offering less room than one,
     * and the kernel then sends it a window's worth every 200 ms. Real networks have smaller segments than these anyway.
     */
    private static final int MAX_SEGMENT_BYTES = 16 << 10;

    private final boolean epoll = Epoll.isAvailable();
    private final EventLoop loop;
    private final ChannelGroup listeners;
    private final ChannelGroup connections;
    private final TimeSlices slices;

    public Network(ThreadFactory engineThread) {
        this(engineThread, System::nanoTime);
    }

    Network(ThreadFactory engineThread, LongSupplier nanoTime) {
        this.slices = new TimeSlices(nanoTime);
        // Not a group of one, which would announce its end on a thread of Netty's that lingers.
        this.loop = new SingleThreadIoEventLoop(
                null, engineThread, epoll ? EpollPoller.factory() : NioIoHandler.newFactory());
        this.listeners = new DefaultChannelGroup(loop);
        this.connections = new DefaultChannelGroup(loop);
    }

    /** Returns an address as a client would be given it. */
    public static String show(InetSocketAddress address) {
        return NetUtil.toSocketAddressString(NetUtil.toAddressString(address.getAddress()), address.getPort());
    }

    TimeSlices slices() {
        return slices;
    }

    public EventLoop loop() {
        return loop;
    }

    /** Starts a listener, and returns the address that it got. */
    public InetSocketAddress listen(
            InetSocketAddress address, @Nullable Tls tls, ConnectionLimit limit, Protocol protocol) throws IOException {
        ChannelFuture bound = new ServerBootstrap()
                .group(loop)
                .channelFactory(() -> epoll ? new EpollServerSocketChannel() : new NioServerSocketChannel())
                .option(ChannelOption.SO_REUSEADDR, true)
                .option(TCP_MAXSEG, epoll ? Integer.valueOf(MAX_SEGMENT_BYTES) : null)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(
                        ChannelOption.RECVBUF_ALLOCATOR,
                        new AdaptiveRecvByteBufAllocator().maxMessagesPerRead(READS_PER_TURN))
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        accept(channel, tls, limit, protocol);
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(bound.cause().getMessage(), bound.cause());
        }
        listeners.add(bound.channel());
        int port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
        return new InetSocketAddress(address.getAddress(), port);
    }

    /** Returns the start of a connection to another server, on the loop. It does not block. */
    public Bootstrap dialer() {
        return new Bootstrap()
                .group(loop)
                .channelFactory(() -> epoll ? new EpollSocketChannel() : new NioSocketChannel())
                .option(ChannelOption.TCP_NODELAY, true)
                .option(ChannelOption.SO_KEEPALIVE, true);
    }

    public void stopListening() {
        listeners.close().awaitUninterruptibly();
    }

    /** Tells every connection to finish what it is sending and end, and gives the clients some time to hang up. */
    public void sendClientsAway(Duration timeout) {
        connections.forEach(channel -> channel.pipeline().fireUserEventTriggered(Event.STOPPING));
        connections.newCloseFuture().awaitUninterruptibly(timeout.toMillis());
    }

    /** Closes every socket, dropping whatever output is still held. */
    public void closeConnections() {
        connections.close().awaitUninterruptibly();
    }

    /** Ends the thread. */
    @Override
    public void close() {
        loop.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
    }

    /** Takes a client's channel, on the loop, as a listener does. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void accept(Channel channel, @Nullable Tls tls, ConnectionLimit limit, Protocol protocol) {
        ConnectionLimit.Admission admission = limit.admit(channel);
        if (admission == ConnectionLimit.Admission.DROP || channel.remoteAddress() == null) {
            channel.close();
            return;
        }
        connections.add(channel);
        if (tls != null) {
            channel.pipeline().addLast(tls.newHandler(channel));
        }
        protocol.accept(channel, admission == ConnectionLimit.Admission.REFUSE);
    }
}
