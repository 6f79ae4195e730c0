package dev.braidmq.cluster;

import dev.braidmq.cluster.link.Links;
import dev.braidmq.cluster.link.RpcClient;
import dev.braidmq.cluster.log.SnapshotPoint;
import dev.braidmq.cluster.raft.EntryId;
import dev.braidmq.cluster.raft.Raft;
import dev.braidmq.cluster.raft.RaftContext;
import dev.braidmq.cluster.raft.SnapshotNeeded;
import dev.braidmq.cluster.raft.Voter;
import dev.braidmq.cluster.time.Deadline;
import dev.braidmq.store.Replica;
import io.netty.util.concurrent.Ticker;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The node's own thread. It takes the node through its {@link NodeState}s and does all that blocks, so that these cannot
 * race: joining, installing a snapshot, and starting and stopping Ratis and the engine.
 *
 * <pre>
 * EMPTY, SEED  to STARTING by founding a cluster; EMPTY to COPYING on finding one
 * COPYING      to STARTING, with the snapshot or, if it has older data, without
 * STARTING     to FOLLOWER once the engine and Ratis run
 * FOLLOWER     to LEADER when elected; to COPYING when the leader has purged what it lacks
 * LEADER       to FOLLOWER, with a new engine
 * </pre>
 */
final class NodeLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(NodeLifecycle.class);

    /** After a copy has failed, the node replicates, and so can vote, for this long before it tries again. */
    private static final Duration COPY_PAUSE = Duration.ofSeconds(3);

    private static final Duration RESTART_PAUSE = Duration.ofSeconds(1);

    private final ClusterOptions options;
    private final LocalBroker broker;
    private final NodeFolder folder;
    private final LocalNode local;
    private final PeerMonitor peers;
    private final Membership membership;
    private final SnapshotSource snapshots;
    private final SnapshotInstaller installer;
    private final Ticker clock;
    private final InetSocketAddress address;

    private volatile @Nullable Replication replication;
    private volatile Deadline nextCopy;

    NodeLifecycle(
            ClusterOptions options,
            LocalBroker broker,
            NodeFolder folder,
            LocalNode local,
            PeerMonitor peers,
            Membership membership,
            SnapshotSource snapshots,
            Ticker clock)
            throws IOException {
        this.options = options;
        this.broker = broker;
        this.folder = folder;
        this.local = local;
        this.peers = peers;
        this.membership = membership;
        this.snapshots = snapshots;
        this.installer = new SnapshotInstaller(options, folder, local, peers);
        this.clock = clock;
        this.address = options.self().resolve();
        this.nextCopy = Deadline.after(clock, Duration.ZERO);
    }

    /** Returns that of the cluster port. */
    InetSocketAddress address() {
        return address;
    }

    /** Runs until the node is told to close. */
    void run() {
        try {
            peers.watch(List.of());
            if (folder.snapshotPoint() == null) {
                new Bootstrap(options, broker, folder, local, peers, installer).run();
            } else if (folder.isOfOlderFormat()) {
                awaitUpgradedNode(Objects.requireNonNull(folder.snapshotPoint()).voters());
            }
            while (!local.isClosing()) {
                replicate(Objects.requireNonNull(folder.snapshotPoint()));
            }
        } catch (IOException | InterruptedException | RuntimeException e) {
            broker.failed(e instanceof CompletionException && e.getCause() != null ? e.getCause() : e);
        } finally {
            peers.close();
        }
    }

    /** Hears, on any thread, that the leader no longer has what this node lacks. */
    void snapshotNeeded(SnapshotNeeded notice) {
        Replication now = replication;
        if (now != null && notice.holdsFor(now.raft) && nextCopy.hasPassed()) {
            now.fellBehind();
        }
    }

    /**
     * Leaves an older folder as it is until another node runs this release. A node that was upgraded alone, beside
     * others that it cannot talk to, can then go back to their release.
     */
    private void awaitUpgradedNode(List<Voter> voters) throws InterruptedException {
        if (voters.size() > 1 && options.members().size() > 1) {
            peers.watch(voters);
            LOG.info(
                    "This node's data is of an earlier release, and is upgraded once another node runs this one; {}",
                    Links.UPGRADE_STEP);
            while (!local.isClosing() && peers.answers().findAny().isEmpty()) {
                local.await(20);
            }
        }
    }

    private void replicate(SnapshotPoint snapshot) throws IOException, InterruptedException {
        local.setState(NodeState.STARTING);
        folder.prepareStore(snapshot);
        EntryId last;
        boolean behind;
        // The store comes first: it refuses what is newer untouched, and raises the format before Ratis takes an entry.
        // No variable may keep it once it has closed, as the heap has no room for the state of two engines.
        Deque<ReplicatedEngine> first = new ArrayDeque<>(List.of(broker.openEngine()));
        try (Replication running = startRatis(snapshot, first.element())) {
            replication = running;
            local.setRaft(running.raft);
            runEngine(running, first.remove());
            while (running.goesOn()) {
                runEngine(running, broker.openEngine());
            }
            running.raft.detach();
            behind = running.isBehind() && running.raft.isAlive() && running.raft.leadingTerm() == 0;
            last = behind ? running.raft.last() : null;
        } finally {
            replication = null;
            local.setRaft(null);
            local.setState(NodeState.STARTING);
        }
        Optional<PeerMonitor.Reply> source = peers.source();
        if (behind && !local.isClosing() && source.isPresent()) {
            local.setState(NodeState.COPYING);
            boolean copied = installer.copyFrom(source.get().member(), last);
            nextCopy = Deadline.after(clock, copied ? Duration.ZERO : COPY_PAUSE);
        } else if (!behind && !local.isClosing()) {
            LOG.warn("Ratis has stopped, and is being started again");
            clock.sleepMillis(RESTART_PAUSE.toMillis());
        }
    }

    private Replication startRatis(SnapshotPoint snapshot, ReplicatedEngine toCloseOnFailure) throws IOException {
        try {
            Raft raft = folder.startRatis(address, snapshot, new Context());
            return new Replication(raft, snapshot, options, folder, local, peers, snapshots);
        } catch (IOException | RuntimeException e) {
            toCloseOnFailure.close();
            throw e;
        }
    }

    /** Has an engine follow, lead if this node is elected, and close. */
    private void runEngine(Replication running, ReplicatedEngine engine) throws IOException, InterruptedException {
        Replica replica = engine.replica();
        try (engine) {
            local.opened(replica);
            LogApplier applier = new LogApplier(engine, running, folder, local, clock);
            snapshots.open(engine, running.points);
            local.setState(NodeState.FOLLOWER);
            try {
                long term = new Follower(applier, running, local, membership, clock).run();
                if (term > 0) {
                    new Leader(term, applier, running, local, membership, clock).run(broker.threads("proposals"));
                }
                applier.syncIfClosing();
            } catch (IOException | RuntimeException e) {
                // Ratis's log cannot be read once it has closed itself.
                if (running.raft.isAlive()) {
                    throw e;
                }
            } finally {
                snapshots.close();
            }
        } finally {
            local.closed(replica);
        }
    }

    private final class Context implements RaftContext {
        @Override
        public RpcClient clientOf(Voter voter) {
            return peers.clientOf(options.memberOf(voter));
        }

        @Override
        public void wake() {
            local.wake();
        }

        @Override
        public Ticker clock() {
            return clock;
        }

        @Override
        public boolean hasRoom() {
            try {
                return folder.hasSpaceFor(options.neededFreeBytes());
            } catch (IOException e) {
                broker.failed(e);
                return false;
            }
        }

        @Override
        public void logFailed(Throwable cause) {
            broker.failed(cause);
        }
    }
}
