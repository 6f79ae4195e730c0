package dev.braidmq.server;

import dev.braidmq.admin.AdminService;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.EngineLoop;
import dev.braidmq.net.CommitGate;
import dev.braidmq.net.CommitLog;
import dev.braidmq.net.Network;
import dev.braidmq.server.config.Settings;
import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.disk.FileSystemDisk;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A running broker: the one place where the modules are wired together. Any thread but the engine's may call it. */
public final class Broker implements AutoCloseable {
    /** How long clients get to take their last confirms and hang up. */
    private static final Duration FAREWELL = Duration.ofSeconds(1);

    private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private final Workers workers = new Workers(this::fail);
    private final Network network = new Network(workers.threads("engine"));
    private final NettyLoop loop = new NettyLoop(network.loop(), this::fail);
    private final CommitGate gate = new CommitGate(network, new Log());
    private @Nullable Disk disk;
    private volatile @Nullable Engine engine;
    private @Nullable Protocols protocols;
    private @Nullable ClusterNode member;
    private volatile Map<String, InetSocketAddress> addresses = Map.of();
    private volatile boolean ready;

    private Broker() {}

    /** Starts a broker, and returns once every listener serves or, in a cluster, is open. */
    public static Broker start(Settings settings) throws StartupException {
        return start(settings, InstantSource.system());
    }

    /** Starts a broker whose expiries, delays, retention and acknowledgement timeouts follow a clock. */
    public static Broker start(Settings settings, InstantSource clock) throws StartupException {
        Broker broker = new Broker();
        try {
            broker.open(settings, clock);
            return broker;
        } catch (StartupException | RuntimeException e) {
            broker.close();
            throw e;
        }
    }

    /** Returns the addresses of the listeners that are on, by the names of their port settings without {@code -port}. */
    public Map<String, InetSocketAddress> addresses() {
        return addresses;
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
        if (protocols != null) {
            protocols.release();
        }
        close(running);
        close(disk);
        if (failure.isDone()) {
            stopped.completeExceptionally(failure.join());
        } else {
            stopped.complete(null);
        }
    }

    private synchronized void open(Settings settings, InstantSource clock) throws StartupException {
        Listeners listeners = new Listeners(settings, network, workers.single("tls"));
        Engines engines = new Engines(settings, clock);
        Path definitionsPath = settings.definitions();
        StartupDefinitions definitions = definitionsPath == null ? null : new StartupDefinitions(definitionsPath);
        if (settings.cluster() == null) {
            openAlone(settings, engines, listeners, definitions);
        } else {
            join(new ClusterNode.Parts(settings, engines, workers, network, listeners), definitions);
        }
        addresses = listeners.addresses();
        ready = true;
    }

    private void join(ClusterNode.Parts parts, @Nullable StartupDefinitions definitions) throws StartupException {
        member = ClusterNode.open(parts, definitions, this::fail);
        disk = member.disk;
        member.start();
    }

    private void openAlone(
            Settings settings, Engines engines, Listeners listeners, @Nullable StartupDefinitions definitions)
            throws StartupException {
        Engine recovered;
        try {
            disk = FileSystemDisk.toWrite(settings.dataDir());
            DataFolder.requireOfNoCluster(settings.dataDir());
            recovered = engines.open(disk, false, loop, workers, new EngineEvents());
            engine = recovered;
            DataFolder.restrict(settings.dataDir());
        } catch (IOException e) {
            throw DataFolder.cannotWrite(settings.dataDir(), "--data-dir", e);
        }
        awaitUnlessFailed(() -> {
            CompletableFuture<Void> committed = new CompletableFuture<>();
            recovered.start();
            try {
                if (definitions != null) {
                    definitions.importInto(recovered);
                    definitions.requireImported();
                }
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
        AdminContext context = engines.hostOf(inside(), workers, listeners::addresses, () -> ready);
        protocols = new Protocols(settings, listeners.tls());
        protocols.open(recovered, gate, new AdminService(context, null), listeners::listen);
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
