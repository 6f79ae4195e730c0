package dev.braidmq.cluster.raft;

import dev.braidmq.cluster.link.RefusedException;
import dev.braidmq.cluster.link.Rpc;
import dev.braidmq.cluster.link.RpcClient;
import dev.braidmq.cluster.time.Deadline;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppenderBase;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends a leader's entries to one follower, a request at a time, and tells Ratis what came back. Each of Ratis's
 * transports brings one. Its default is not used: that takes the answer to a heartbeat for proof that the logs match,
 * and sends snapshots in its own way.
 */
final class Appender extends LogAppenderBase {
    private static final Logger LOG = LoggerFactory.getLogger(Appender.class);

    private final RaftContext node;
    private final Semaphore news = new Semaphore(0);
    private final StallDetector stall = new StallDetector();
    private volatile long callId;

    /** Set until the follower has answered: entries are not sent to one that may be away or have no room. */
    private boolean probing = true;

    Appender(RaftServer.Division server, LeaderState leader, FollowerInfo follower, RaftContext node) {
        super(server, leader, follower);
        this.node = node;
    }

    @Override
    public void run() throws InterruptedException {
        getFollower().setAttemptedToInstallSnapshot();
        try (RpcClient client = node.clientOf(Voter.of(getFollower().getPeer()))) {
            while (isRunning()) {
                try {
                    requireSyncing();
                    exchange(client);
                    awaitEntries();
                } catch (IOException | RuntimeException e) {
                    LOG.debug("{} failed", this, e);
                    probe();
                    checkNewcomer();
                    Thread.sleep(RatisSettings.HEARTBEAT.toMillis());
                }
            }
        }
    }

    /** Ratis calls it for new entries, and when the commit index has moved. Its own signal can be missed. */
    @Override
    public void notifyLogAppender() {
        if (news.availablePermits() == 0) {
            news.release();
        }
        node.wake();
    }

    /** Ratis waits for this while it holds a lock that the appender may want. A straggler's term gives it away. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public CompletableFuture<LifeCycle.State> stopAsync() {
        super.stopAsync();
        return CompletableFuture.completedFuture(LifeCycle.State.CLOSED);
    }

    @Override
    public long getCallId() {
        return callId;
    }

    @Override
    public Comparator<Long> getCallIdComparator() {
        return Comparator.naturalOrder();
    }

    /** Asks anew where the follower is. Meanwhile Ratis need not keep what it lacked in memory. */
    private void probe() {
        probing = true;
        if (isRunning()) {
            getFollower().setNextIndex(getRaftLog().getNextIndex());
        }
    }

    /**
     * Ratis gives up on a new member that is silent only when it hears of one's success, or is idle. For such a member
     * this call does nothing but make it look.
     */
    private void checkNewcomer() {
        if (isRunning() && getLeaderState().isFollowerBootstrapping(getFollower())) {
            getLeaderState().onFollowerSuccessAppendEntries(getFollower());
        }
    }

    /**
     * Ratis commits nothing that the leader itself has yet to sync, whatever the followers have. Silence makes them
     * elect another, and needs no thread that the disk could hold up.
     */
    private void requireSyncing() throws IOException {
        if (stall.check(
                getRaftLog().getFlushIndex(),
                getRaftLog().getNextIndex() - 1,
                node.clock().nanoTime())) {
            throw new IOException("this node's disk hangs");
        }
    }

    private void awaitEntries() throws InterruptedException {
        Deadline heartbeat = Deadline.after(node.clock(), RatisSettings.HEARTBEAT);
        while (!heartbeat.hasPassed() && !hasAppendEntries()) {
            if (!news.tryAcquire(heartbeat.remainingNanos(), TimeUnit.NANOSECONDS)) {
                return;
            }
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only this thread writes it.
    private void exchange(RpcClient client) throws IOException {
        FollowerInfo follower = getFollower();
        TermIndex previous = entryBefore(follower.getNextIndex());
        if (previous == null) {
            follower.setNextIndex(getRaftLog().getNextIndex());
            previous = Objects.requireNonNull(entryBefore(follower.getNextIndex()));
        }
        List<LogEntryProto> entries = probing ? List.of() : entriesFrom(previous.getIndex() + 1);
        AppendEntriesRequestProto request =
                getLeaderState().newAppendEntriesRequestProto(follower, entries, previous, ++callId);
        if (!isRunning()) {
            // The commit index in the request may already be another leader's.
            return;
        }
        follower.updateLastRpcSendTime(entries.isEmpty());
        AppendEntriesReplyProto reply = AppendEntriesReplyProto.parseFrom(
                client.call(Rpc.APPEND_ENTRIES, request.toByteArray(), RatisSettings.APPEND_TIMEOUT));
        follower.updateLastRpcResponseTime();
        probing = false;
        switch (reply.getResult()) {
            case SUCCESS -> succeeded(previous.getIndex() + entries.size(), !entries.isEmpty(), reply);
            case INCONSISTENCY -> goBack(client, request.getLeaderTerm(), reply);
            default -> {
                onFollowerTerm(reply.getTerm());
                throw new RefusedException("it is in term " + reply.getTerm());
            }
        }
    }

    /** A heartbeat shows that the follower has an entry, but only its commit index shows that this is synced. */
    private void succeeded(long lastIndex, boolean sentEntries, AppendEntriesReplyProto reply) {
        FollowerInfo follower = getFollower();
        follower.updateNextIndex(lastIndex + 1);
        boolean advanced =
                follower.updateMatchIndex(sentEntries ? lastIndex : Math.min(lastIndex, reply.getFollowerCommit()));
        if (!hasAppendEntries() && follower.getMatchIndex() < lastIndex && entryBefore(lastIndex) != null) {
            // Sending the entry again gets it acknowledged.
            follower.setNextIndex(lastIndex);
        }
        if (advanced || getLeaderState().isFollowerBootstrapping(follower)) {
            getLeaderState().onFollowerSuccessAppendEntries(follower);
        }
        follower.updateCommitIndex(reply.getFollowerCommit());
    }

    private void goBack(RpcClient client, long term, AppendEntriesReplyProto reply) throws IOException {
        long nextIndex = Math.max(reply.getNextIndex(), reply.getFollowerCommit() + 1);
        getFollower().setNextIndex(Math.min(nextIndex, getRaftLog().getNextIndex()));
        if (entryBefore(getFollower().getNextIndex()) == null) {
            client.call(
                    Rpc.SNAPSHOT_NEEDED, new SnapshotNeeded(term, nextIndex).encode(), RatisSettings.APPEND_TIMEOUT);
            throw new RefusedException("it needs a copy");
        }
    }

    /** Returns null if the log has been purged that far. */
    private @Nullable TermIndex entryBefore(long index) {
        TermIndex snapshot = getServer().getStateMachine().getLatestSnapshot().getTermIndex();
        if (snapshot.getIndex() == index - 1) {
            return snapshot;
        }
        return index < 1 ? null : getRaftLog().getTermIndex(index - 1);
    }

    private List<LogEntryProto> entriesFrom(long first) throws IOException {
        List<LogEntryProto> entries = new ArrayList<>();
        long end = getRaftLog().getNextIndex();
        for (long index = first, room = RatisSettings.APPEND_BYTES; index < end; index++) {
            LogEntryProto entry = getRaftLog().get(index);
            if (entry == null) {
                throw new IOException("entry " + index + " has just been purged");
            }
            room -= entry.getSerializedSize();
            if (room < 0 && index > first) {
                break;
            }
            entries.add(entry);
        }
        return entries;
    }
}
