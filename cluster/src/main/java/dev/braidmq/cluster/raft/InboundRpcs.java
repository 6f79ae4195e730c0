package dev.braidmq.cluster.raft;

import dev.braidmq.cluster.link.RefusedException;
import dev.braidmq.cluster.link.Rpc;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.util.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives Ratis the messages of other members, one at a time. Ratis checks an append's term before it takes the entries
 * and without a lock in between, so a vote granted meanwhile could elect a leader that lacks what is acknowledged.
 */
final class InboundRpcs {
    private static final Logger LOG = LoggerFactory.getLogger(InboundRpcs.class);
    private static final int MAX_WAIT_MILLIS = 1000;
    private static final int POLL_MILLIS = 100;

    private final RaftServer server;
    private final RaftServer.Division division;
    private final RaftContext node;
    private final ReentrantLock turn = new ReentrantLock(true);
    private final VoteSync voteSync;
    private long syncedTerm;
    private volatile boolean closed;
    private volatile boolean broken;

    InboundRpcs(RaftServer server, RaftServer.Division division, RaftContext node, VoteSync voteSync) {
        this.voteSync = voteSync;
        this.server = server;
        this.division = division;
        this.node = node;
    }

    /** Whether an append has failed in a way that makes Ratis fail every later one. */
    boolean isBroken() {
        return broken;
    }

    byte[] answer(Rpc call, byte[] request) throws IOException {
        try {
            if (!turn.tryLock(MAX_WAIT_MILLIS, TimeUnit.MILLISECONDS)) {
                throw new RefusedException("its disk is slow");
            }
            try {
                byte[] answer = answerInTurn(call, request);
                long term = division.getInfo().getCurrentTerm();
                // A pre-vote writes nothing, and promises nothing.
                if (call == Rpc.REQUEST_VOTE
                        ? !RequestVoteRequestProto.parseFrom(request).getPreVote()
                        : term != syncedTerm) {
                    voteSync.sync();
                    syncedTerm = term;
                }
                return answer;
            } finally {
                turn.unlock();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    /** Takes no more messages. The log stands still once this returns, unless the node leads. */
    @SuppressWarnings("LockNotBeforeTry") // It only waits for the message at hand.
    void close() {
        closed = true;
        turn.lock();
        turn.unlock();
    }

    private byte[] answerInTurn(Rpc call, byte[] bytes) throws IOException, InterruptedException {
        if (closed) {
            throw new RefusedException("it is not replicating now");
        } else if (call == Rpc.REQUEST_VOTE) {
            RequestVoteRequestProto request = RequestVoteRequestProto.parseFrom(bytes);
            requireAddressee(request.getServerRequest());
            return server.requestVote(request).toByteArray();
        } else if (call == Rpc.TIMEOUT_NOW) {
            StartLeaderElectionRequestProto request = StartLeaderElectionRequestProto.parseFrom(bytes);
            requireAddressee(request.getServerRequest());
            return server.startLeaderElection(request).toByteArray();
        }
        AppendEntriesRequestProto request = AppendEntriesRequestProto.parseFrom(bytes);
        requireAddressee(request.getServerRequest());
        if (!node.hasRoom()) {
            // It still hears who leads, and so does not stand for election.
            append(request.toBuilder().clearEntries().clearPreviousLog().build());
            throw new RefusedException("its disk is full");
        }
        return append(request).toByteArray();
    }

    private AppendEntriesReplyProto append(AppendEntriesRequestProto request) throws IOException, InterruptedException {
        AppendEntriesReplyProto reply;
        try {
            reply = await(server.appendEntriesAsync(request));
        } catch (IOException | RuntimeException e) {
            LOG.warn("Ratis failed to take entries, and will be restarted", e);
            broken = true;
            throw e;
        }
        // A former leader may hold these entries already, and Ratis then answers without waiting for their sync.
        while (reply.getResult() == AppendEntriesReplyProto.AppendResult.SUCCESS
                && division.getRaftLog().getFlushIndex() < reply.getMatchIndex()) {
            if (closed || !division.getInfo().isAlive()) {
                throw new RefusedException("it is not replicating now");
            }
            Thread.sleep(1);
        }
        node.wake();
        return reply;
    }

    /** When Ratis closes itself it leaves an append unanswered. It grants no vote after that, so the turn may pass. */
    private <T> T await(CompletableFuture<T> reply) throws IOException, InterruptedException {
        while (true) {
            try {
                return reply.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
            } catch (ExecutionException e) {
                throw IOUtils.toIOException(e);
            } catch (TimeoutException e) {
                if (!division.getInfo().isAlive()) {
                    throw new IOException("Ratis has closed itself", e);
                }
            }
        }
    }

    /** Ratis does not check this, and would let a node with a new disk answer for the one that it has replaced. */
    private void requireAddressee(RaftRpcRequestProto request) throws RefusedException {
        if (!RaftPeerId.valueOf(request.getReplyId()).equals(server.getId())) {
            throw new RefusedException("it has a new data folder");
        }
    }
}
