package dev.braidmq.server;

import dev.braidmq.broker.AccessCheck;
import dev.braidmq.broker.NettyLoop;
import dev.braidmq.broker.Services;
import dev.braidmq.broker.Workers;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.broker.protocol.Listener;
import dev.braidmq.broker.protocol.ProtocolContext;
import dev.braidmq.broker.protocol.StartupTask;
import dev.braidmq.cluster.ReplicatedEngine;
import dev.braidmq.cluster.forward.ClientPorts;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.runtime.EngineLoop;
import dev.braidmq.net.CommitGate;
import dev.braidmq.net.CommitLog;
import dev.braidmq.net.Network;
import dev.braidmq.net.Protocol;
import dev.braidmq.net.Tls;
import dev.braidmq.store.Replica;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An engine of a cluster's node, with its own threads, protocols and clients, which all end with it. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed close leaves nothing to do.
final class ClusterEngine implements ReplicatedEngine {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterEngine.class);

    /** How long clients that can be told to move get for that, before their sessions end. */
    private static final long HANDOVER_NOTICE_MILLIS = 200;

    private final ClusterNode node;
    private final Workers workers = new Workers(this::fail);
    private final EngineLoop loop;
    private final CommitGate gate;
    private final ChannelGroup clients;
    private final Services services = new Services();
    private final Map<String, Protocol> served = new ConcurrentHashMap<>();
    private final Engine engine;
    private @Nullable Replica replica;
    private volatile boolean ended;

    ClusterEngine(ClusterNode node, boolean replicated) throws IOException {
        this.node = node;
        this.loop = new Loop(new NettyLoop(node.network.loop(), this::fail));
        this.gate = new CommitGate(node.network, new Log());
        this.clients = new DefaultChannelGroup(node.network.loop(), true);
        this.engine = node.engines.open(node.disk, replicated, loop, workers, new EngineEvents());
        this.replica =
                replicated ? CompletableFuture.supplyAsync(engine::follow, loop).join() : null;
    }

    Engine engine() {
        return engine;
    }

    /** Whether it has data, by which nobody could come in. It blocks. */
    boolean locksEveryoneOut() {
        return CompletableFuture.supplyAsync(
                        () -> engine.logEnd().address() > 0 && !engine.logins().letAnybodyIn(), node.network.loop())
                .join();
    }

    @Override
    public Executor loop() {
        return loop;
    }

    @Override
    public Replica replica() {
        return Objects.requireNonNull(replica);
    }

    @Override
    public CompletableFuture<?> start() {
        engine.start();
        runStartupTask();
        try {
            AccessCheck.require(engine, node.settings);
        } catch (StartupException refused) {
            // The open batch is lost, so a new cluster stays new and gets no guest.
            fail(refused);
            return new CompletableFuture<>();
        }
        ProtocolContext context = new ProtocolContext(
                engine,
                gate,
                loop,
                node.settings,
                node.listeners.tls(),
                workers::single,
                node.listeners::addresses,
                node.listeners.clients(),
                node.control::canServe,
                () -> node.cluster().followersAtCommit(),
                node.protocols,
                node::hosts,
                node.cluster()::detour,
                node.log);
        services.open(context, this::serve);
        CompletableFuture<Void> committed = new CompletableFuture<>();
        gate.afterCommit(() -> committed.complete(null));
        return committed;
    }

    @Override
    public void raiseFormatLevel(int level) {
        engine.raiseFormatLevel(level);
    }

    @Override
    public @Nullable Protocol protocol(String listener) {
        return served.get(listener);
    }

    @Override
    public CompletableFuture<?> disconnectClients() {
        CompletableFuture<Void> gone = new CompletableFuture<>();
        if (services.announceHandover()) {
            loop.schedule(HANDOVER_NOTICE_MILLIS, () -> endSessions(gone));
        } else {
            endSessions(gone);
        }
        return gone;
    }

    private void endSessions(CompletableFuture<Void> gone) {
        engine.endSessions();
        clients.forEach(client -> client.pipeline().fireUserEventTriggered(Network.Event.STOPPING));
        clients.newCloseFuture().addListener(closed -> gone.complete(null));
    }

    @Override
    public void close() throws IOException {
        node.ended();
        onEngineThread(() -> {
            ended = true;
            engine.abandon(new IllegalStateException("this node no longer leads"));
            clients.close();
        });
        workers.close();
        onEngineThread(services::close);
        engine.close();
    }

    private void serve(Listener listener, @Nullable Tls tls, Protocol protocol) {
        served.put(listener.name(), (channel, overLimit) -> {
            clients.add(channel);
            if (channel.isOpen()) {
                if (tls != null && !listener.name().equals(ClientPorts.HTTPS)) {
                    channel.pipeline().addLast(tls.newHandler(channel));
                }
                protocol.accept(channel, overLimit);
            }
        });
    }

    /** Stopping for a mistake in a definitions file would only move the lead to a node with the same file. */
    private void runStartupTask() {
        StartupTask task = node.takeStartupTask();
        try {
            if (task != null) {
                task.run(engine);
            }
        } catch (StartupException e) {
            LOG.error("{}", e.getMessage());
        }
    }

    private void onEngineThread(Runnable task) {
        CompletableFuture.runAsync(task, node.network.loop()).join();
    }

    private void fail(Throwable cause) {
        if (!ended) {
            node.failed(cause);
            if (node.network.loop().inEventLoop()) {
                engine.abandon(cause);
            }
        }
    }

    /** The thread outlives the engine, whose tasks are then dropped. */
    private final class Loop implements EngineLoop {
        private final EngineLoop thread;

        Loop(EngineLoop thread) {
            this.thread = thread;
        }

        @Override
        public void execute(Runnable task) {
            if (!ended) {
                thread.execute(() -> run(task));
            }
        }

        @Override
        public void schedule(long delayMillis, Runnable task) {
            if (!ended) {
                thread.schedule(delayMillis, () -> run(task));
            }
        }

        private void run(Runnable task) {
            if (!ended) {
                task.run();
            }
        }
    }

    private final class Log implements CommitLog {
        @Override
        public long flush() {
            engine.flush();
            return replica().barrier();
        }

        @Override
        public long committedAddress() {
            return engine.committedAddress();
        }

        @Override
        public void abandon(Error cause) {
            engine.abandon(cause);
        }

        @Override
        public boolean holdsAllOutput() {
            return true;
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
