package dev.braidmq.server;

import dev.braidmq.admin.AdminDescriptor;
import dev.braidmq.admin.FollowerService;
import dev.braidmq.admin.cluster.ClusterControl;
import dev.braidmq.admin.node.HealthChecks;
import dev.braidmq.admin.node.LocalNode;
import dev.braidmq.broker.AccessCheck;
import dev.braidmq.broker.ClusterMember;
import dev.braidmq.broker.DataFolder;
import dev.braidmq.broker.Engines;
import dev.braidmq.broker.Listeners;
import dev.braidmq.broker.Workers;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.broker.protocol.ClusterHost;
import dev.braidmq.broker.protocol.Listener;
import dev.braidmq.broker.protocol.LogFeed;
import dev.braidmq.broker.protocol.Protocols;
import dev.braidmq.broker.protocol.StartupTask;
import dev.braidmq.cluster.Cluster;
import dev.braidmq.cluster.ClusterException;
import dev.braidmq.cluster.ClusterOptions;
import dev.braidmq.cluster.LocalBroker;
import dev.braidmq.cluster.ReplicatedEngine;
import dev.braidmq.cluster.RouteAddress;
import dev.braidmq.cluster.forward.ClientPorts;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.AnonymousAccess;
import dev.braidmq.net.CommitGate;
import dev.braidmq.net.CommitLog;
import dev.braidmq.net.Network;
import dev.braidmq.net.http.HttpProtocol;
import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.disk.FileSystemDisk;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.format.NewerFormatException;
import dev.braidmq.store.log.LogPosition;
import io.netty.util.concurrent.Ticker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Wires a broker that is a member of a cluster. A single node never loads it, nor anything of Ratis. */
final class ClusterNode implements ClusterMember, LocalBroker {
    final Settings settings;
    final Engines engines;
    final Network network;
    final Listeners listeners;
    final Disk disk;
    final ClusterControl control;
    final Protocols protocols;
    final LogFeed log;

    private final LocalNode local;
    private final Workers workers;
    private final Consumer<Throwable> onFailure;
    private final Cluster cluster;
    private final String address;
    private final AtomicReference<@Nullable StartupTask> startupTask;
    private volatile @Nullable ClusterEngine current;

    private ClusterNode(Parts parts, ClusterOptions options, Disk disk) throws IOException {
        this.settings = parts.settings();
        this.engines = parts.engines();
        this.workers = parts.workers();
        this.network = parts.network();
        this.listeners = parts.listeners();
        this.disk = disk;
        this.startupTask = new AtomicReference<>(parts.startupTask());
        this.onFailure = parts.onFailure();
        this.address = options.self().address();
        this.control = new ClusterAdapter(this::cluster);
        this.protocols = parts.protocols().with(new AdminDescriptor(control));
        this.log = parts.log();
        this.local = new LocalNode(
                this::engineWithUsers,
                control,
                listeners::addresses,
                listeners.clients(),
                listeners.tls(),
                control::canServe);
        FollowerService own = new FollowerService(
                control,
                new HealthChecks(local),
                this::engineWithUsers,
                this::accessWithoutUsers,
                listeners.tls(),
                network.loop(),
                workers.single("metrics"));
        HttpProtocol http = new HttpProtocol(
                AdminDescriptor.HTTPS.guard(own, settings, listeners::addresses),
                new CommitGate(network, new NoLog()),
                settings.handshakeTimeout());
        this.cluster = new Cluster(
                options,
                this,
                Ticker.systemTicker(),
                disk,
                network,
                new ClientPorts.OwnHttp(http, http.overTls(), FollowerService::isOwn),
                listeners::limitOf);
    }

    /** Reads the settings' files and locks the data folder, which the caller closes after this. */
    static ClusterMember open(Parts parts) throws StartupException {
        Settings settings = parts.settings();
        ClusterOptions options = ClusterSettings.read(parts);
        try {
            options.self().resolve();
        } catch (IOException e) {
            throw new StartupException("the host of " + options.self() + " cannot be looked up; correct --cluster", e);
        }
        try {
            Disk disk = FileSystemDisk.toWrite(settings.dataDir());
            try {
                Folder.refuseNewerFiles(disk, options.formats());
                DataFolder.restrict(settings.dataDir());
                return new ClusterNode(parts, options, disk);
            } catch (IOException e) {
                disk.close();
                throw e;
            }
        } catch (ClusterException e) {
            throw new StartupException(String.valueOf(e.getMessage()), e);
        } catch (IOException e) {
            throw DataFolder.cannotWrite(settings.dataDir(), "--data-dir", e);
        }
    }

    @Override
    public Disk disk() {
        return disk;
    }

    @Override
    public void start() throws StartupException {
        try {
            cluster.listen();
        } catch (IOException e) {
            throw new StartupException(
                    "cannot listen on " + address + " (" + e.getMessage()
                            + "); give this node a free port and an address of this machine in --cluster",
                    e);
        }
        Map<String, Integer> portsInRoutes = new HashMap<>();
        for (Listener listener : protocols.listeners()) {
            boolean endsTls = listener.name().equals(ClientPorts.HTTPS);
            listeners.listen(
                    listener,
                    endsTls ? listener.tlsFrom(listeners.tls()) : null,
                    cluster.acceptor(listener.name(), listener.isNamedInRoutes()));
            InetSocketAddress bound = listeners.addresses().get(listener.name());
            if (bound != null && listener.isNamedInRoutes()) {
                portsInRoutes.put(listener.name(), bound.getPort());
            }
        }
        cluster.start(new RouteAddress(Objects.requireNonNullElse(settings.advertise(), ""), portsInRoutes));
    }

    @Override
    public void drain(BooleanSupplier hasFailed) {
        try {
            cluster.drain(settings.clusterDrainTime(), hasFailed);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close(boolean isOrderly) {
        try {
            cluster.close(isOrderly);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public LogPosition recoverSingleNode() throws IOException {
        try (ClusterEngine single = new ClusterEngine(this, false)) {
            return single.engine().logEnd();
        }
    }

    @Override
    public ReplicatedEngine openEngine() throws IOException {
        try {
            ClusterEngine opened = new ClusterEngine(this, true);
            current = opened;
            // A default user or definitions may yet let somebody in, which is checked when the node leads.
            if (settings.defaultUser() == null && settings.definitions() == null && opened.locksEveryoneOut()) {
                failed(AccessCheck.refusal(settings));
            }
            return opened;
        } catch (DamageException e) {
            throw new IOException(
                    e.getMessage() + "; empty this node's data folder, and it will copy the others' data", e);
        }
    }

    @Override
    public byte[] figures() throws IOException {
        return local.figuresAsJson(network.loop());
    }

    @Override
    public ThreadFactory threads(String name) {
        return workers.threads(name);
    }

    @Override
    public void failed(Throwable cause) {
        Throwable inner = cause instanceof UncheckedIOException wrapper ? wrapper.getCause() : cause;
        onFailure.accept(
                inner instanceof NewerFormatException
                        ? new IOException(inner.getMessage() + DataFolder.NEWER_WAY_OUT, inner)
                        : inner);
    }

    /** Returns it once, for the first time that this process leads. */
    @Nullable
    StartupTask takeStartupTask() {
        return startupTask.getAndSet(null);
    }

    List<ClusterHost> hosts() {
        ClusterControl.View view = control.view();
        return view.members().stream()
                .map(member -> new ClusterHost(
                        member.address().replaceAll("\\[|]?:\\d+$", ""),
                        member.name().equals(view.node()),
                        member.isReachable()))
                .toList();
    }

    /** Lets an engine's memory go before the next one is built. */
    void ended() {
        current = null;
    }

    Cluster cluster() {
        return cluster;
    }

    private Optional<Engine> engineWithUsers() {
        return Optional.ofNullable(current)
                .map(ClusterEngine::engine)
                .filter(engine -> engine.logEnd().address() > 0);
    }

    /**
     * With no data open, a node cannot tell whether the cluster is secured. An empty log is that of a cluster just
     * founded, whose users the settings foretell.
     */
    private AnonymousAccess accessWithoutUsers() {
        AnonymousAccess given = settings.anonymousAccess();
        boolean getsGuest = current != null && settings.defaultUser() == null && settings.definitions() == null;
        return given == AnonymousAccess.LOOPBACK_UNTIL_SECURED && getsGuest ? AnonymousAccess.LOOPBACK : given;
    }

    /** What a node answers itself waits for nothing. */
    private static final class NoLog implements CommitLog {
        @Override
        public long flush() {
            return 0;
        }

        @Override
        public long committedAddress() {
            return 0;
        }

        @Override
        public void abandon(Error cause) {}
    }
}
