package dev.braidmq.cluster;

import dev.braidmq.cluster.forward.ClientPorts;
import dev.braidmq.cluster.forward.LeaderLocator;
import dev.braidmq.cluster.link.Credentials;
import dev.braidmq.cluster.link.Links;
import dev.braidmq.cluster.link.Member;
import dev.braidmq.cluster.link.RefusedException;
import dev.braidmq.cluster.link.Rpc;
import dev.braidmq.cluster.link.RpcClient;
import dev.braidmq.cluster.link.RpcServer;
import dev.braidmq.cluster.raft.Raft;
import dev.braidmq.net.ConnectionLimit;
import dev.braidmq.net.Network;
import dev.braidmq.net.Protocol;
import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.format.FieldReader;
import io.netty.channel.Channel;
import io.netty.util.concurrent.Ticker;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** This node's part in a cluster. Any thread may call it, and only the constructor, start and close block. */
public final class Cluster {
    /** What a follower that keeps up under load may lack, and gets within a moment. */
    private static final long MAX_LAG_BYTES = 16 << 20;

    private final ClusterOptions options;
    private final LocalBroker broker;
    private final Network network;
    private final ExecutorService calls;
    private final Links links;
    private final NodeFolder folder;
    private final LocalNode local;
    private final PeerMonitor peers;
    private final PeerFigures figures;
    private final Membership membership;
    private final SnapshotSource snapshots;
    private final NodeLifecycle lifecycle;
    private final Drain drain;
    private final Thread thread;
    private final ClientPorts ports;

    /**
     * Reads what the data folder says of the cluster.
     *
     * @param clients the engine thread and its sockets; links have a thread of their own, which a script cannot stall
     */
    public Cluster(
            ClusterOptions options,
            LocalBroker broker,
            Ticker clock,
            Disk disk,
            Network clients,
            ClientPorts.OwnHttp own,
            Function<String, ConnectionLimit> limits)
            throws IOException {
        this.options = options;
        this.broker = broker;
        this.folder = new NodeFolder(
                disk, options.formats(), options.dataDir(), options.self().name());
        this.local = new LocalNode(options, folder);
        this.calls = Executors.newCachedThreadPool(broker.threads("calls"));
        this.links = new Links(
                new Credentials(
                        options.self().name(),
                        options.secret(),
                        folder::clusterId,
                        options.formats(),
                        local::formatLevel,
                        options.tls()),
                clock);
        this.peers = new PeerMonitor(options, this::clientOf, broker.threads("peers"), clock);
        this.figures = new PeerFigures(peers, calls);
        this.membership = new Membership(options, local, peers, calls);
        this.snapshots = new SnapshotSource(clock);
        this.lifecycle = new NodeLifecycle(options, broker, folder, local, peers, membership, snapshots, clock);
        this.drain = new Drain(local, peers, membership, lifecycle.address(), clock);
        this.thread = broker.threads("cluster").newThread(lifecycle::run);
        this.ports = new ClientPorts(clients, links, new Locator(), own, limits, options.distrustsLoopback());
        this.network = new Network(broker.threads("links"));
    }

    /** Returns what takes the sockets of a listener. */
    public Protocol acceptor(String listener, boolean isNamedInRoutes) {
        return isNamedInRoutes ? drain.watch(ports.acceptor(listener)) : ports.acceptor(listener);
    }

    /** Returns the address that a client has reached or, if that is a node's which is stopping, this node's. */
    public InetSocketAddress detour(String listener, InetSocketAddress reached) {
        return drain.detour(listener, reached);
    }

    /** Opens the cluster port. */
    public void listen() throws IOException {
        links.listen(network, lifecycle.address(), options.maxLinks(), this::accept);
    }

    /** Begins to look for the other nodes. */
    public void start(RouteAddress address) {
        local.setRouteAddress(address);
        ports.start();
        thread.start();
    }

    /** Whether a client that came now would be served, here or by the leader. */
    public boolean canServe() {
        return leaderName() != null && !local.isStopping() && !local.isClosing();
    }

    /**
     * Whether the cluster can count on this node, so that another may be stopped. A node that has come back at a new
     * address reaches the others, and so can serve, before they reach it.
     */
    public boolean isCaughtUp() {
        if (!canServe()) {
            return false;
        }
        return local.serving() != null
                || (local.report().state() == NodeState.FOLLOWER
                        && status().members().stream().allMatch(this::showsThisNodeCaughtUp));
    }

    private boolean showsThisNodeCaughtUp(ClusterStatus.Row row) {
        if (row.name().equals(options.self().name())) {
            return row.voting() && row.lagBytes() <= MAX_LAG_BYTES;
        }
        return !row.voting() || peers.reportOf(row.name()) == null || !peers.hasVanished(row.name());
    }

    public ClusterStatus status() {
        return ClusterStatus.of(options, folder, local, peers, leaderName());
    }

    /** Notes how far the log is committed now, and returns a running count of the followers that have that much. */
    public IntSupplier followersAtCommit() {
        Raft raft = local.raft();
        if (raft == null) {
            return () -> 0;
        }
        long index = raft.commitIndex();
        return () -> raft.followersAt(index);
    }

    /** Asks another node for its {@link LocalBroker#figures}. The future fails if that does not answer. */
    public CompletableFuture<byte[]> figuresOf(String name) {
        return figures.of(name);
    }

    /** The future fails with a {@link ClusterException} that says why, as the next one's does. */
    public CompletableFuture<Void> add(String name, String address) {
        Member member = Member.of(name, address);
        return inBackground(() -> {
            membership.add(member);
            return true;
        });
    }

    public CompletableFuture<Void> remove(String name) {
        return inBackground(() -> {
            membership.remove(name);
            return true;
        });
    }

    /** Begins to hand the lead to a member, or to the best placed if the name is null, and returns which. */
    public String transferLeader(@Nullable String name) throws IOException {
        return membership.requestTransfer(name);
    }

    /** Blocks before a stop for up to so long, and a handover, while clients that were sent here get other routes. */
    public void drain(Duration time, BooleanSupplier hasFailed) throws InterruptedException {
        drain.run(time, () -> thread.isAlive() && !hasFailed.getAsBoolean());
    }

    /**
     * Stops, and closes the engine.
     *
     * @param isOrderly whether a leader may still confirm what it has done, and hand the lead over
     */
    public void close(boolean isOrderly) throws InterruptedException {
        local.close(isOrderly);
        try {
            thread.join();
        } finally {
            network.stopListening();
            network.closeConnections();
            calls.shutdown();
            network.close();
        }
    }

    private Consumer<Channel> accept(String from, FieldReader purpose) throws RefusedException {
        long kind = purpose.number();
        if (kind == ClientPorts.PURPOSE) {
            return ports.receive(from, purpose);
        } else if (kind != Rpc.PURPOSE) {
            throw new RefusedException("it runs an earlier release, which does not know links of kind " + kind);
        }
        return link -> RpcServer.serve(
                link,
                new RpcHandler(from, broker, local, peers, snapshots.new Transfer(from), lifecycle::snapshotNeeded),
                calls);
    }

    private RpcClient clientOf(Member member) {
        return new RpcClient(links, network, member);
    }

    private CompletableFuture<Void> inBackground(Callable<?> work) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        calls.execute(() -> {
            try {
                work.call();
                done.complete(null);
            } catch (Exception e) {
                done.completeExceptionally(e);
            }
        });
        return done;
    }

    private @Nullable String leaderName() {
        if (local.serving() != null) {
            return options.self().name();
        }
        return otherLeader().map(LeaderLocator.Leader::name).orElse(null);
    }

    /** A leader of a term that this node knows to be over is none. */
    private Optional<LeaderLocator.Leader> otherLeader() {
        return peers.leader()
                .filter(reply -> reply.report().term() >= local.report().term())
                .map(reply -> new LeaderLocator.Leader(
                        reply.member().name(), reply.address(), reply.report().term()));
    }

    private final class Locator implements LeaderLocator {
        @Override
        public @Nullable Protocol here(String listener) {
            LocalNode.Serving serving = local.serving();
            return serving == null ? null : serving.engine().protocol(listener);
        }

        @Override
        public LeaderLocator.@Nullable Leader leader() {
            return otherLeader().orElse(null);
        }

        @Override
        public boolean isSteppingDown(String name) {
            NodeReport report = peers.reportOf(name);
            return report != null && report.state() != NodeState.LEADER;
        }

        @Override
        public boolean hasVanished(String name) {
            return peers.hasVanished(name);
        }
    }
}
