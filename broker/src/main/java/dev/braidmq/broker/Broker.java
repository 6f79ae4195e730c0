package dev.braidmq.broker;

import dev.braidmq.broker.ClusterMember.Parts;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.broker.oauth.TokenSetup;
import dev.braidmq.broker.protocol.Detours;
import dev.braidmq.broker.protocol.LogFeed;
import dev.braidmq.broker.protocol.ProtocolContext;
import dev.braidmq.broker.protocol.Protocols;
import dev.braidmq.broker.protocol.Replicas;
import dev.braidmq.broker.protocol.StartupTask;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.Token;
import dev.braidmq.engine.runtime.EngineLoop;
import dev.braidmq.engine.runtime.TimeSource;
import dev.braidmq.net.CommitGate;
import dev.braidmq.net.CommitLog;
import dev.braidmq.net.Network;
import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.disk.FileSystemDisk;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A running broker: an engine, its threads and the ports of its protocols. Any thread but the engine's may call it. */
public final class Broker implements AutoCloseable {
    /** How long clients get to take their last confirms and hang up. */
    private static final Duration FAREWELL = Duration.ofSeconds(1);

    private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private final Workers workers = new Workers(this::fail);
    private final Network network = new Network(workers.threads("engine"));
    private final NettyLoop loop = new NettyLoop(network.loop(), this::fail);
    private final CommitGate gate = new CommitGate(network, new Log());
    private final Renewals renewals = new Renewals(loop, workers.single("renewals"));
    private final Services services = new Services();
    private final LogFeed log = new LogFeed();
    private @Nullable Disk disk;
    private volatile @Nullable Engine engine;
    private @Nullable ClusterMember member;
    private volatile Map<String, InetSocketAddress> addresses = Map.of();
    private volatile boolean ready;

    private Broker() {}

    /**
     * Starts a single node, and returns once every listener serves.
     *
     * @param clock what expiries, delays, retention and acknowledgement timeouts follow
     */
    public static Broker start(Protocols protocols, Settings settings, InstantSource clock) throws StartupException {
        return start(protocols, settings, clock, UnaryOperator.identity());
    }

    /** Starts a single node that reaches its data folder through a wrapper, such as one that makes the disk slow or full. */
    public static Broker start(Protocols protocols, Settings settings, InstantSource clock, UnaryOperator<Disk> wrapper)
            throws StartupException {
        Broker broker = new Broker();
        return broker.open(protocols, settings, clock, Release.CURRENT, parts -> broker.openAlone(parts, wrapper));
    }

    /** Starts a node of a cluster, and returns once every listener is open. */
    public static Broker join(
            Protocols protocols, Settings settings, InstantSource clock, Release release, ClusterMember.Opener opener)
            throws StartupException {
        Broker broker = new Broker();
        return broker.open(protocols, settings, clock, release, parts -> broker.startMember(opener.open(parts)));
    }

    /** Returns the addresses of the listeners that are on, by the names of their port settings without {@code -port}. */
    public Map<String, InetSocketAddress> addresses() {
        return addresses;
    }

    /** Has the files of certificates and keys read again, in the background. The log says what came of it. */
    public void reload() {
        renewals.renewAll();
    }

    /** Returns where the process is to offer the lines of its log, if they are to be published. */
    public LogFeed log() {
        return log;
    }

    /** Completes once the broker has stopped; exceptionally if that was for a fatal error, such as a failed sync. */
    public CompletableFuture<Void> stopped() {
        return stopped.copy();
    }

    /** What code in this process needs to act as a client. It uses the engine and the gate only in tasks of the loop. */
    public record Inside(Engine engine, CommitGate gate, EngineLoop loop) {}

    public Inside inside() {
        Engine running = engine;
        if (running == null) {
            throw new IllegalStateException("a node of a cluster serves only through its ports");
        }
        return new Inside(running, gate, loop);
    }

    /** Sends clients away, makes everything durable, and ends every thread. */
    @Override
    public synchronized void close() {
        if (stopped.isDone()) {
            return;
        }
        ready = false;
        if (member != null && !failure.isDone()) {
            member.drain(failure::isDone);
        }
        network.stopListening();
        if (member != null) {
            member.close(!failure.isDone());
        }
        Engine running = engine;
        if (running != null && !failure.isDone()) {
            awaitUnlessFailed(running::stop);
        }
        if (!failure.isDone()) {
            network.sendClientsAway(FAREWELL);
        }
        network.closeConnections();
        workers.close();
        network.close();
        workers.awaitThreads();
        services.close();
        close(running);
        close(disk);
        if (failure.isDone()) {
            stopped.completeExceptionally(failure.join());
        } else {
            stopped.complete(null);
        }
    }

    private Broker open(Protocols protocols, Settings settings, InstantSource clock, Release release, Mode mode)
            throws StartupException {
        try {
            synchronized (this) {
                Listeners listeners =
                        new Listeners(protocols.listeners(), settings, network, workers.single("tls"), renewals);
                TimeSource time = TimeSource.of(clock);
                Token.Verifier tokens = settings.oauth2Jwks() == null
                        ? null
                        : TokenSetup.open(settings, time, workers::single, renewals::watch);
                Engines engines = new Engines(protocols, settings, time, release, tokens);
                StartupTask task = protocols.prepare(settings);
                mode.open(new Parts(
                        protocols, settings, task, engines, workers, network, listeners, renewals, log, this::fail));
                addresses = listeners.addresses();
                ready = true;
            }
            return this;
        } catch (StartupException | RuntimeException e) {
            close();
            throw e;
        }
    }

    private void startMember(ClusterMember opened) throws StartupException {
        member = opened;
        disk = opened.disk();
        opened.start();
    }

    private void openAlone(Parts parts, UnaryOperator<Disk> wrapper) throws StartupException {
        Settings settings = parts.settings();
        Engine recovered;
        try {
            disk = wrapper.apply(FileSystemDisk.toWrite(settings.dataDir()));
            DataFolder.requireOfNoCluster(settings.dataDir());
            recovered = parts.engines().open(disk, false, loop, workers, new EngineEvents());
            engine = recovered;
            DataFolder.restrict(settings.dataDir());
        } catch (IOException e) {
            throw DataFolder.cannotWrite(settings.dataDir(), "--data-dir", e);
        }
        awaitUnlessFailed(() -> {
            CompletableFuture<Void> committed = new CompletableFuture<>();
            recovered.start();
            try {
                parts.startupTask().run(recovered);
                AccessCheck.require(recovered, settings);
                gate.afterCommit(() -> committed.complete(null));
            } catch (StartupException refused) {
                // The open batch is lost, so a new folder stays new and gets no guest.
                fail(refused);
            }
            return committed;
        });
        if (failure.isDone()) {
            Throwable cause = failure.join();
            if (cause instanceof StartupException refused) {
                throw refused;
            }
            throw cause instanceof IOException e
                    ? DataFolder.cannotWrite(settings.dataDir(), "--data-dir", e)
                    : new StartupException("the broker failed to start: " + cause + "; please report this", cause);
        }
        Listeners listeners = parts.listeners();
        ProtocolContext context = new ProtocolContext(
                recovered,
                gate,
                loop,
                settings,
                listeners.tls(),
                workers::single,
                listeners::addresses,
                listeners.clients(),
                () -> ready,
                Replicas.NONE,
                parts.protocols(),
                List::of,
                Detours.NONE,
                log);
        services.open(context, listeners::listen);
    }

    /** Starts something on the engine thread, and waits until it is done or the broker has failed. */
    private void awaitUnlessFailed(Supplier<CompletableFuture<Void>> work) {
        CompletableFuture<CompletableFuture<Void>> started = new CompletableFuture<>();
        loop.execute(() -> started.complete(work.get()));
        CompletableFuture.anyOf(started.thenCompose(done -> done), failure).join();
    }

    /** Any thread may call it. Nothing commits from here on, and the broker closes itself. */
    private void fail(Throwable cause) {
        if (failure.complete(cause) && !stopped.isDone()) {
            Engine running = engine;
            if (running != null && network.loop().inEventLoop()) {
                running.abandon(cause);
            }
            new Thread(this::close, "braid-close").start();
        }
    }

    private void close(@Nullable Closeable resource) {
        try {
            if (resource != null) {
                resource.close();
            }
        } catch (IOException e) {
            failure.complete(e);
        }
    }

    /** How the broker goes on from its parts: alone, or in a cluster. */
    private interface Mode {
        void open(Parts parts) throws StartupException;
    }

    private final class Log implements CommitLog {
        @Override
        public long flush() {
            return Objects.requireNonNull(engine).flush();
        }

        @Override
        public void awaited(long address) {
            Objects.requireNonNull(engine).awaited(address);
        }

        @Override
        public long committedAddress() {
            return Objects.requireNonNull(engine).committedAddress();
        }

        @Override
        public void abandon(Error cause) {
            Objects.requireNonNull(engine).abandon(cause);
        }
    }

    private final class EngineEvents implements Engine.Listener {
        @Override
        public void progressed() {
            gate.progressed();
        }

        @Override
        public void failed(Throwable cause) {
            fail(cause);
        }
    }
}
