package dev.braidmq.cluster;

import dev.braidmq.cluster.link.Links;
import dev.braidmq.cluster.link.Member;
import dev.braidmq.cluster.link.RpcClient;
import dev.braidmq.cluster.raft.EntryId;
import dev.braidmq.cluster.raft.Raft;
import dev.braidmq.cluster.raft.RaftContext;
import dev.braidmq.cluster.raft.SnapshotNeeded;
import dev.braidmq.cluster.raft.Voter;
import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This process as a member. One thread takes it through its stages and does all that blocks, so that they cannot race:
 * joining, copying, and starting and stopping Ratis and the engine. Other threads only read how far it has come.
 */
final class Node {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);

    /** After a copy has failed, the node replicates, and so can vote, for this long before it tries again. */
    private static final Duration COPY_PAUSE = Duration.ofSeconds(3);

    record Serving(ReplicatedEngine engine, long term) {}

    final ClusterOptions options;
    final InetSocketAddress address;
    final LocalBroker host;
    final NodeFolder folder;
    final Executor calls;
    final PeerMonitor peers;
    final SnapshotSource snapshots = new SnapshotSource();
    final SnapshotInstaller installer = new SnapshotInstaller(this);
    final Membership membership = new Membership(this);

    private final Disk disk;
    private final Function<Member, RpcClient> clients;
    private final Semaphore news = new Semaphore(0);
    private volatile NodeState state;
    private volatile LogProgress progress = LogProgress.NONE;
    private volatile @Nullable Replication replication;
    private volatile @Nullable Serving serving;
    private volatile long copyAfterNanos = System.nanoTime();
    private volatile boolean closing;
    private volatile boolean failed;

    Node(
            ClusterOptions options,
            LocalBroker host,
            Disk disk,
            NodeFolder folder,
            Function<Member, RpcClient> clients,
            Executor calls)
            throws IOException {
        this.options = options;
        this.address = options.self().resolve();
        this.host = host;
        this.disk = disk;
        this.folder = folder;
        this.clients = clients;
        this.calls = calls;
        this.peers = new PeerMonitor(clients, host.threads("roster"));
        this.state = folder.snapshotPoint() != null
                ? NodeState.STARTING
                : Folder.holdsData(disk) ? NodeState.SEED : NodeState.EMPTY;
        if (state == NodeState.SEED && !options.isSeed()) {
            throw new ClusterException(options.dataDir() + " holds a single node's data; pass --cluster-seed to found"
                    + " the cluster with it, or pass --data-dir with an empty folder");
        }
    }

    /** Runs until it is told to close. */
    void run() {
        try {
            watch(List.of());
            if (folder.snapshotPoint() == null) {
                new Bootstrap(this, disk).run();
            } else if (folder.isOfOlderFormat()) {
                awaitUpgradedNode(Objects.requireNonNull(folder.snapshotPoint()).voters());
            }
            while (!closing) {
                replicate(Objects.requireNonNull(folder.snapshotPoint()));
            }
        } catch (IOException | InterruptedException | RuntimeException e) {
            host.failed(e instanceof CompletionException && e.getCause() != null ? e.getCause() : e);
        } finally {
            peers.close();
        }
    }

    /** @param isOrderly false after a fatal error, when nothing more may be acknowledged */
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

    void wake() {
        if (news.availablePermits() == 0) {
            news.release();
        }
    }

    /** Rests the node's thread until there is news, or for so long. */
    void await(long millis) throws InterruptedException {
        if (news.tryAcquire(millis, TimeUnit.MILLISECONDS)) {
            news.drainPermits();
        }
    }

    NodeReport report() {
        Serving now = serving;
        Raft raft = raft();
        return now != null
                ? new NodeReport(folder.voterId(), folder.clusterId(), NodeState.LEADER, now.term, progress)
                : new NodeReport(folder.voterId(), folder.clusterId(), state, raft == null ? 0 : raft.term(), progress);
    }

    @Nullable
    Raft raft() {
        Replication now = replication;
        return now == null ? null : now.raft;
    }

    @Nullable
    Serving serving() {
        return serving;
    }

    /** Returns false if it was serving already. */
    boolean startServing(ReplicatedEngine engine, long term) {
        boolean isNew = serving == null;
        if (isNew) {
            serving = new Serving(engine, term);
        }
        return isNew;
    }

    void stopServing() {
        serving = null;
    }

    void setState(NodeState next) {
        state = next;
    }

    void setProgress(LogProgress next) {
        progress = next;
    }

    void fellBehind(SnapshotNeeded word) {
        Replication now = replication;
        if (now != null && word.holdsFor(now.raft) && System.nanoTime() - copyAfterNanos >= 0) {
            now.fellBehind();
        }
    }

    RpcClient clientOf(Member member) {
        return clients.apply(member);
    }

    boolean hasSpaceFor(long sizeBytes) throws IOException {
        return disk.freeBytes() >= sizeBytes;
    }

    /** Has the roster ask the members, and the nodes that the options list. */
    void watch(List<Voter> voters) {
        peers.watch(Stream.concat(options.members().stream(), voters.stream().map(options::memberOf))
                .filter(member -> !member.equals(options.self()))
                .collect(Collectors.toSet()));
    }

    /**
     * Leaves an older folder as it is until another node runs this release. A node that was upgraded alone, beside
     * others that it cannot talk to, can then go back to their release.
     */
    private void awaitUpgradedNode(List<Voter> voters) throws InterruptedException {
        if (voters.size() > 1 && options.members().size() > 1) {
            watch(voters);
            LOG.info(
                    "This node's data is of an earlier release, and is upgraded once another node runs this one; {}",
                    Links.UPGRADE_STEP);
            while (!closing && peers.answers().findAny().isEmpty()) {
                await(20);
            }
        }
    }

    private void replicate(SnapshotPoint point) throws IOException, InterruptedException {
        state = NodeState.STARTING;
        folder.prepareStore(point);
        EntryId last;
        boolean behind;
        // The store comes first: it refuses what is newer untouched, and raises the format before Ratis takes an entry.
        ReplicatedEngine first = host.openEngine();
        try (Replication running = startRatis(point, first)) {
            replication = running;
            work(running, first);
            while (running.goesOn()) {
                work(running, host.openEngine());
            }
            running.raft.detach();
            behind = running.isBehind() && running.raft.isAlive() && running.raft.leadingTerm() == 0;
            last = behind ? running.raft.last() : null;
        } finally {
            replication = null;
            state = NodeState.STARTING;
        }
        Optional<PeerMonitor.Reply> source = peers.source();
        if (behind && !closing && source.isPresent()) {
            state = NodeState.COPYING;
            boolean copied = installer.copyFrom(source.get().member(), last);
            copyAfterNanos = System.nanoTime() + (copied ? 0 : COPY_PAUSE.toNanos());
        } else if (!behind && !closing) {
            LOG.warn("Ratis has stopped, and is being started again");
            Thread.sleep(1000);
        }
    }

    private Replication startRatis(SnapshotPoint point, ReplicatedEngine toCloseOnFailure) throws IOException {
        try {
            return new Replication(this, point, new RaftEvents());
        } catch (IOException | RuntimeException e) {
            toCloseOnFailure.close();
            throw e;
        }
    }

    private void work(Replication running, ReplicatedEngine engine) throws IOException, InterruptedException {
        try (engine) {
            Shift shift = new Shift(this, running, engine);
            snapshots.open(engine, running.points);
            state = NodeState.FOLLOWER;
            try {
                shift.run();
            } catch (IOException | RuntimeException e) {
                // Ratis's log cannot be read once it has closed itself.
                if (running.raft.isAlive()) {
                    throw e;
                }
            } finally {
                snapshots.close();
            }
        }
    }

    private final class RaftEvents implements RaftContext {
        @Override
        public RpcClient clientOf(Voter voter) {
            return clients.apply(options.memberOf(voter));
        }

        @Override
        public void wake() {
            Node.this.wake();
        }

        @Override
        public long nanoTime() {
            return System.nanoTime();
        }

        @Override
        public boolean hasRoom() {
            try {
                return hasSpaceFor(options.neededFreeBytes());
            } catch (IOException e) {
                host.failed(e);
                return false;
            }
        }

        @Override
        public void logFailed(Throwable cause) {
            host.failed(cause);
        }
    }
}
