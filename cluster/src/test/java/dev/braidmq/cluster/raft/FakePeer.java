package dev.braidmq.cluster.raft;

import dev.braidmq.cluster.link.Credentials;
import dev.braidmq.cluster.link.Links;
import dev.braidmq.cluster.link.RefusedException;
import dev.braidmq.cluster.link.Rpc;
import dev.braidmq.cluster.link.RpcClient;
import dev.braidmq.cluster.link.RpcServer;
import dev.braidmq.net.Network;
import dev.braidmq.store.format.FormatRange;
import io.netty.util.concurrent.MockTicker;
import io.netty.util.concurrent.Ticker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;

/** The context of n1: a clock, and on loopback a member n2 that refuses everything until it agrees to all. */
final class FakePeer implements RaftContext, RpcServer.Service, AutoCloseable {
    final Voter voter;
    final MockTicker clock = Ticker.newMockTicker();
    final CountDownLatch led = new CountDownLatch(1);
    volatile boolean agrees;
    volatile long voteMillis;

    private final Network network = new Network(Thread::new);
    private final ExecutorService calls = Executors.newCachedThreadPool();

    FakePeer() throws IOException {
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        InetSocketAddress address = linksOf("n2")
                .listen(network, anyPort, 10, (from, purpose) -> link -> RpcServer.serve(link, this, calls));
        voter = new Voter("n2~2", "127.0.0.1:" + address.getPort());
    }

    @Override
    public byte[] answer(Rpc call, byte[] request) throws IOException {
        if (!agrees) {
            throw new RefusedException("it is not replicating now");
        } else if (call == Rpc.APPEND_ENTRIES) {
            led.countDown();
            return AppendEntriesReplyProto.newBuilder()
                    .setResult(AppendEntriesReplyProto.AppendResult.SUCCESS)
                    .build()
                    .toByteArray();
        }
        RequestVoteRequestProto vote = RequestVoteRequestProto.parseFrom(request);
        byte[] granted = RequestVoteReplyProto.newBuilder()
                .setServerReply(RaftRpcReplyProto.newBuilder()
                        .setReplyId(vote.getServerRequest().getReplyId())
                        .setSuccess(true))
                .setLastEntry(vote.getCandidateLastEntry())
                .build()
                .toByteArray();
        return new CompletableFuture<byte[]>()
                .completeOnTimeout(granted, voteMillis, TimeUnit.MILLISECONDS)
                .join();
    }

    @Override
    public void closed() {}

    @Override
    public RpcClient clientOf(Voter member) {
        return new RpcClient(linksOf("n1"), network, member.member());
    }

    @Override
    public void wake() {}

    @Override
    public Ticker clock() {
        return clock;
    }

    @Override
    public boolean hasRoom() {
        return true;
    }

    @Override
    public void logFailed(Throwable cause) {
        throw new AssertionError(cause);
    }

    @Override
    public void close() {
        calls.shutdown();
        network.close();
    }

    private static Links linksOf(String name) {
        byte[] secret = "the secret of the cluster".getBytes(StandardCharsets.UTF_8);
        return new Links(
                new Credentials(name, secret, () -> 7, FormatRange.CURRENT, () -> 0, null), Ticker.systemTicker());
    }
}
