package dev.braidmq.redis.sentinel;

import dev.braidmq.net.CommitGate;
import dev.braidmq.net.Protocol;
import dev.braidmq.redis.connection.RedisOptions;
import dev.braidmq.redis.wire.RespReply;
import io.netty.channel.Channel;

/**
 * Serves the Sentinel port. It tells nothing but addresses, so it needs no login and reaches no vhost. Its clients may
 * stay for ever, and therefore get at most half of the broker's connections.
 */
public final class SentinelProtocol implements Protocol {
    final Sentinel sentinel;
    final CommitGate gate;
    final RedisOptions options;

    /** Requests never overlap, so one reply serves them all. */
    final RespReply reply = new RespReply();

    private int openCount;
    private long lastId;

    public SentinelProtocol(Sentinel sentinel, CommitGate gate, RedisOptions options) {
        this.sentinel = sentinel;
        this.gate = gate;
        this.options = options;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Counting cannot fail.
    public void accept(Channel channel, boolean overLimit) {
        boolean isRefused = overLimit || 2L * openCount >= options.maxClients();
        if (!isRefused) {
            openCount++;
            channel.closeFuture().addListener(closed -> openCount--);
        }
        Protocol.serve(new SentinelConnection(this, channel, ++lastId, isRefused));
    }
}
