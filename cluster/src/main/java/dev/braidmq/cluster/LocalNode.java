package dev.braidmq.cluster;

import dev.braidmq.cluster.raft.Raft;
import dev.braidmq.cluster.raft.Voter;
import dev.braidmq.store.Replica;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** What this node is doing now. The thread of {@link NodeLifecycle} changes it, and any thread may read it. */
final class LocalNode {
    /** The engine that serves clients, and the term in which it leads. */
    record Serving(ReplicatedEngine engine, long term) {}

    private final ClusterOptions options;
    private final NodeFolder folder;
    private final Semaphore wakeUps = new Semaphore(0);

    private volatile NodeState state;
    private volatile LogProgress progress = LogProgress.NONE;
    private volatile IntSupplier formatLevel;
    private volatile @Nullable Raft raft;
    private volatile @Nullable Serving serving;
    private volatile RouteAddress routeAddress = RouteAddress.NONE;
    private volatile boolean stopping;
    private volatile boolean closing;
    private volatile boolean failed;

    LocalNode(ClusterOptions options, NodeFolder folder) throws IOException {
        this.options = options;
        this.folder = folder;
        this.state = folder.snapshotPoint() != null
                ? NodeState.STARTING
                : folder.holdsStore() ? NodeState.SEED : NodeState.EMPTY;
        if (state == NodeState.SEED && !options.isSeed()) {
            throw new ClusterException(options.dataDir() + " holds a single node's data; pass --cluster-seed to found"
                    + " the cluster with it, or pass --data-dir with an empty folder");
        }
        int storedLevel = folder.readFormatLevel();
        this.formatLevel = () -> storedLevel;
    }

    NodeReport report() {
        Serving leading = serving;
        Raft running = raft;
        long term = leading != null ? leading.term : running == null ? 0 : running.term();
        return new NodeReport(
                folder.voterId(),
                folder.clusterId(),
                leading != null ? NodeState.LEADER : stateWithoutTheLead(),
                term,
                progress,
                options.version(),
                options.formats(),
                routeAddress);
    }

    /** Ratis takes a second to stop, in which a leader must neither count on this node nor hand it the lead. */
    private NodeState stateWithoutTheLead() {
        NodeState now = state;
        if (stopping && now == NodeState.FOLLOWER) {
            return NodeState.STOPPING;
        }
        return closing && now == NodeState.FOLLOWER ? NodeState.STARTING : now;
    }

    boolean is(Voter voter) {
        return voter.id().equals(folder.voterId());
    }

    void setState(NodeState next) {
        state = next;
    }

    void setProgress(LogProgress next) {
        progress = next;
    }

    void setRouteAddress(RouteAddress address) {
        routeAddress = address;
    }

    /** Has it give up the lead, and tell the others that it is stopping. Any thread may call it. */
    void beginToStop() {
        stopping = true;
        wake();
    }

    boolean isStopping() {
        return stopping;
    }

    /** Returns the format level of its data, or 0 while it has none. */
    int formatLevel() {
        return formatLevel.getAsInt();
    }

    /** Takes the format level from a store that has been opened. */
    void opened(Replica replica) {
        formatLevel = replica::formatLevel;
    }

    /** Keeps the format level of a store that is closed, whose memory can then go. */
    void closed(Replica replica) {
        int lastLevel = replica.formatLevel();
        formatLevel = () -> lastLevel;
    }

    /** Returns null while Ratis is stopped. */
    @Nullable
    Raft raft() {
        return raft;
    }

    void setRaft(@Nullable Raft running) {
        raft = running;
    }

    @Nullable
    Serving serving() {
        return serving;
    }

    void setServing(@Nullable Serving now) {
        serving = now;
    }

    /**
     * Tells the node's thread to end. Any thread may call it.
     *
     * @param isOrderly false after a fatal error, when nothing more may be acknowledged
     */
    void close(boolean isOrderly) {
        failed = !isOrderly;
        closing = true;
        wake();
    }

    boolean isClosing() {
        return closing;
    }

    boolean hasFailed() {
        return failed;
    }

    /** Ends an {@link #await}. Any thread may call it. */
    void wake() {
        if (wakeUps.availablePermits() == 0) {
            wakeUps.release();
        }
    }

    /** Blocks the node's thread until it is woken, or for so long. */
    void await(long millis) throws InterruptedException {
        if (wakeUps.tryAcquire(millis, TimeUnit.MILLISECONDS)) {
            wakeUps.drainPermits();
        }
    }
}
