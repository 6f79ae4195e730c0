package dev.braidmq.rocketmq.grpc.call;

import io.netty.channel.AbstractServerChannel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.EventLoop;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** What gRPC takes for its listening socket. */
final class InnerListener extends AbstractServerChannel {
    private final ChannelConfig config = new InnerConfig(this);
    private @Nullable SocketAddress address;
    private boolean open = true;

    /** Has gRPC serve a channel, which it does by the time that this returns. */
    void accept(InnerChannel channel) {
        pipeline().fireChannelRead(channel);
    }

    @Override
    public ChannelConfig config() {
        return config;
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public boolean isActive() {
        return open && address != null;
    }

    @Override
    protected boolean isCompatible(EventLoop loop) {
        return true;
    }

    @Override
    protected @Nullable SocketAddress localAddress0() {
        return address;
    }

    @Override
    protected void doBind(SocketAddress local) {
        address = local;
    }

    @Override
    protected void doClose() {
        open = false;
    }

    @Override
    protected void doBeginRead() {}
}
