package dev.braidmq.cluster.raft;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;

/**
 * The state machine, as far as Ratis needs one. It applies nothing: the node reads committed entries from the log at
 * the pace of its store, and reads them again when it has had to rebuild its engine.
 */
final class RatisStateMachine extends BaseStateMachine {
    private final RaftContext node;
    private final LogFolder folder;
    private final SegmentSync segments;
    private volatile SnapshotInfo snapshot;

    RatisStateMachine(RaftContext node, LogFolder folder, EntryId snapshot) {
        this.node = node;
        this.folder = folder;
        this.segments = new SegmentSync(folder);
        this.snapshot = snapshotAt(snapshot);
        setLastAppliedTermIndex(this.snapshot.getTermIndex());
    }

    void setSnapshot(EntryId entryId) {
        snapshot = snapshotAt(entryId);
    }

    @Override
    public SnapshotInfo getLatestSnapshot() {
        return snapshot;
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
        node.wake();
        return CompletableFuture.completedFuture(Message.EMPTY);
    }

    /** Ratis calls it before each sync of its log, on a leader as on a follower, and counts no entry until it is done. */
    @Override
    public CompletableFuture<Void> flush(long index) {
        try {
            segments.beforeFlush();
            return CompletableFuture.completedFuture(null);
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Ratis has just written the members to a new file. */
    @Override
    public void notifyConfigurationChanged(long term, long index, RaftConfigurationProto members) {
        try {
            folder.restrict();
        } catch (IOException e) {
            node.logFailed(e);
        }
    }

    @Override
    public void close() throws IOException {
        segments.close();
        folder.restrict();
        super.close();
    }

    @Override
    public void notifyLeaderReady() {
        node.wake();
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> pending) {
        node.wake();
    }

    @Override
    public void notifyLogFailed(Throwable cause, LogEntryProto entry) {
        node.logFailed(cause);
    }

    private static SnapshotInfo snapshotAt(EntryId entryId) {
        return new FileListSnapshotInfo(List.of(), entryId.term(), entryId.index());
    }
}
