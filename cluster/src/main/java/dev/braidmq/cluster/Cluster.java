package dev.braidmq.cluster;

import dev.braidmq.cluster.forward.ClientPorts;
import dev.braidmq.cluster.forward.LeaderLocator;
import dev.braidmq.cluster.link.Credentials;
import dev.braidmq.cluster.link.Links;
import dev.braidmq.cluster.link.Member;
import dev.braidmq.cluster.link.Rpc;
import dev.braidmq.cluster.link.RpcClient;
import dev.braidmq.cluster.link.RpcServer;
import dev.braidmq.net.ConnectionLimit;
import dev.braidmq.net.Network;
import dev.braidmq.net.Protocol;
import dev.braidmq.store.disk.Disk;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** This node's part in a cluster. Any thread may call it, and only the constructor, start and close block. */
public final class Cluster {
    private final ClusterOptions options;
    private final Network network;
    private final ExecutorService calls;
    private final Links links;
    private final Node node;
    private final Thread thread;
    private final ClientPorts ports;

    /**
     * Reads what the data folder says of the cluster.
     *
     * @param clients the engine thread and its sockets; links have a thread of their own, which a script cannot stall
     */
    public Cluster(
            ClusterOptions options,
            LocalBroker host,
            Disk disk,
            Network clients,
            ClientPorts.OwnHttp own,
            Function<String, ConnectionLimit> limits)
            throws IOException {
        NodeFolder folder =
                new NodeFolder(disk, options.dataDir(), options.self().name());
        this.options = options;
        this.calls = Executors.newCachedThreadPool(host.threads("calls"));
        this.links = new Links(new Credentials(
                options.self().name(), options.secret(), folder::clusterId, options.answering(), options.dialing()));
        this.node = new Node(options, host, disk, folder, this::clientOf, calls);
        this.thread = host.threads("cluster").newThread(node::run);
        this.ports = new ClientPorts(clients, links, new Locator(), own, limits, options.distrustsLoopback());
        this.network = new Network(host.threads("links"));
    }

    /** Returns what takes the sockets of a listener. */
    public Protocol acceptor(String listener) {
        return ports.acceptor(listener);
    }

    /** Opens the cluster port. */
    public void listen() throws IOException {
        links.listen(
                network,
                node.address,
                options.maxLinks(),
                (from, purpose) -> purpose.number() == Rpc.PURPOSE
                        ? link -> RpcServer.serve(link, new RpcHandler(node, from), calls)
                        : ports.receive(from, purpose));
    }

    /** Begins to look for the other nodes. */
    public void start() {
        ports.start();
        thread.start();
    }

    /** Whether a client that came now would be served, here or by the leader. */
    public boolean canServe() {
        return leaderName() != null && !node.isClosing();
    }

    public ClusterStatus status() {
        return ClusterStatus.of(node, leaderName());
    }

    /** The future fails with a {@link ClusterException} that says why, as the next one's does. */
    public CompletableFuture<Void> add(String name, String address) {
        Member member = Member.of(name, address);
        return inBackground(() -> {
            node.membership.add(member);
            return true;
        });
    }

    public CompletableFuture<Void> remove(String name) {
        return inBackground(() -> {
            node.membership.remove(name);
            return true;
        });
    }

    /** Begins to hand the lead to a member, or to the best placed if the name is null, and returns which. */
    public String transferLeader(@Nullable String name) throws IOException {
        return node.membership.requestTransfer(name);
    }

    /**
     * Stops, and closes the engine.
     *
     * @param isOrderly whether a leader may still confirm what it has done, and hand the lead over
     */
    public void close(boolean isOrderly) throws InterruptedException {
        node.close(isOrderly);
        try {
            thread.join();
        } finally {
            network.stopListening();
            network.closeConnections();
            calls.shutdown();
            network.close();
        }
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
        if (node.serving() != null) {
            return options.self().name();
        }
        return otherLeader().map(LeaderLocator.Leader::name).orElse(null);
    }

    /** A leader of a term that this node knows to be over is none. */
    private Optional<LeaderLocator.Leader> otherLeader() {
        return node.peers
                .leader()
                .filter(reply -> reply.report().term() >= node.report().term())
                .map(reply -> new LeaderLocator.Leader(
                        reply.member().name(), reply.address(), reply.report().term()));
    }

    private final class Locator implements LeaderLocator {
        @Override
        public @Nullable Protocol here(String listener) {
            Node.Serving serving = node.serving();
            return serving == null ? null : serving.engine().protocol(listener);
        }

        @Override
        public @Nullable Leader leader() {
            return otherLeader().orElse(null);
        }

        @Override
        public boolean hasVanished(String name) {
            return node.peers.hasVanished(name);
        }
    }
}
