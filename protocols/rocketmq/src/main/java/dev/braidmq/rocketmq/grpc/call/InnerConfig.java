package dev.braidmq.rocketmq.grpc.call;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultChannelConfig;

/** The options of a channel that has no socket. All its bytes are copied to the outbox, so the heap serves best. */
final class InnerConfig extends DefaultChannelConfig {
    private static final ByteBufAllocator HEAP = new UnpooledByteBufAllocator(false, true);

    InnerConfig(Channel channel) {
        super(channel);
    }

    @Override
    public ByteBufAllocator getAllocator() {
        return HEAP;
    }

    /** Takes any option and changes nothing, since gRPC sets those of a socket, and Netty would warn of each. */
    @Override
    public <T> boolean setOption(ChannelOption<T> option, T value) {
        return true;
    }
}
