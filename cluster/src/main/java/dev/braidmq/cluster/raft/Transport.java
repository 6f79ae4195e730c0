package dev.braidmq.cluster.raft;

import dev.braidmq.cluster.link.Rpc;
import dev.braidmq.cluster.link.RpcClient;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;

/**
 * Carries Ratis's messages over Braid's links, in place of gRPC, so that one port and one handshake serve everything.
 * Ratis finds it by the name of {@link Type}.
 */
final class Transport implements ServerFactory, RaftServerRpc {
    static final String PARAMETER = "braid.transport";

    /** Ratis makes it by reflection. */
    public static final class Type implements RpcType {
        @Override
        public String name() {
            return Type.class.getName();
        }

        @Override
        public RpcFactory newFactory(Parameters parameters) {
            return parameters.getNonNull(PARAMETER, Transport.class);
        }
    }

    private final RaftContext node;
    private final InetSocketAddress address;
    private final VoteSync voteSync;
    private final Map<RaftPeerId, Voter> voters = new ConcurrentHashMap<>();

    Transport(RaftContext node, InetSocketAddress address, VoteSync voteSync) {
        this.voteSync = voteSync;
        this.node = node;
        this.address = address;
    }

    @Override
    public RpcType getRpcType() {
        return new Type();
    }

    @Override
    public RaftServerRpc newRaftServerRpc(RaftServer server) {
        return this;
    }

    @Override
    public LogAppender newLogAppender(RaftServer.Division server, LeaderState leader, FollowerInfo follower) {
        return new Appender(server, leader, follower, node);
    }

    @Override
    public InetSocketAddress getInetSocketAddress() {
        return address;
    }

    @Override
    public void addRaftPeers(Collection<RaftPeer> peers) {
        peers.forEach(peer -> voters.put(peer.getId(), Voter.of(peer)));
    }

    /** A node that has been removed is not told to shut Ratis down, so that it can be added again. */
    @Override
    public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
        if (!request.getPreVote()) {
            voteSync.sync();
        }
        Duration timeout = request.getPreVote() ? RatisSettings.PRE_VOTE_TIMEOUT : RatisSettings.VOTE_TIMEOUT;
        byte[] reply = call(request.getServerRequest(), Rpc.REQUEST_VOTE, request.toByteArray(), timeout);
        return RequestVoteReplyProto.parseFrom(reply).toBuilder()
                .clearShouldShutdown()
                .build();
    }

    @Override
    public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
            throws IOException {
        return StartLeaderElectionReplyProto.parseFrom(
                call(request.getServerRequest(), Rpc.TIMEOUT_NOW, request.toByteArray(), RatisSettings.VOTE_TIMEOUT));
    }

    @Override
    public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request) {
        throw new UnsupportedOperationException("each appender has a link of its own");
    }

    @Override
    public InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request) {
        throw new UnsupportedOperationException("a node that is behind fetches a copy itself");
    }

    /** Links belong to whoever calls over them, so there is nothing here to reset, start or close. */
    @Override
    public void handleException(RaftPeerId peer, Exception cause, boolean reconnect) {}

    @Override
    public void start() {}

    @Override
    public void close() {}

    private byte[] call(RaftRpcRequestProto to, Rpc call, byte[] request, Duration timeout) throws IOException {
        Voter voter = voters.get(RaftPeerId.valueOf(to.getReplyId()));
        if (voter == null) {
            throw new IOException("no address is known for " + to.getReplyId().toStringUtf8());
        }
        try (RpcClient client = node.clientOf(voter)) {
            return client.call(call, request, timeout);
        }
    }
}
