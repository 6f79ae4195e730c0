package dev.braidmq.fuzz;

import static org.junit.jupiter.api.Assertions.fail;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import ch.qos.logback.core.AppenderBase;
import com.code_intelligence.jazzer.api.BugDetectors;
import com.code_intelligence.jazzer.api.SilentCloseable;
import dev.braidmq.amqp.AmqpProtocol;
import dev.braidmq.broker.protocol.AmqpOptions;
import dev.braidmq.engine.Engine;
import dev.braidmq.net.CommitGate;
import dev.braidmq.net.ConnectionLimit;
import dev.braidmq.net.Network;
import dev.braidmq.net.Protocol;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/** One loopback listener, behind which each input gets a new engine. A logged exception counts as a failure. */
final class Server implements AutoCloseable {
    static final AmqpOptions OPTIONS = new AmqpOptions(8192, 8, 2047, Duration.ofMinutes(1), 4096, null);

    private final Network network = new Network(Thread::new);
    private final Logger log = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
    private final LogWatch watch = new LogWatch();
    private final AtomicInteger pendingTasks = new AtomicInteger();
    private final InetSocketAddress address;
    private final BiFunction<Engine, CommitGate, Protocol> protocols;

    private volatile Protocol protocol;
    private volatile EngineRig rig;

    /** Serves AMQP. */
    Server() throws IOException {
        this((engine, gate) -> new AmqpProtocol(engine, gate, OPTIONS, "braid@localhost"));
    }

    Server(BiFunction<Engine, CommitGate, Protocol> protocols) throws IOException {
        this.protocols = protocols;
        address = network.listen(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                null,
                new ConnectionLimit(100),
                (channel, overLimit) -> protocol.accept(channel, overLimit));
        watch.start();
        log.addAppender(watch);
    }

    /** Starts an engine, and returns its disk, which was empty. */
    SimulatedDisk start(int segmentBytes) throws IOException {
        SimulatedDisk disk = Disks.holding(Map.of());
        EngineRig started = new EngineRig(disk, segmentBytes, this::execute);
        CommitGate gate = new CommitGate(network, started);
        started.onProgress = gate::progressed;
        rig = started;
        protocol = protocols.apply(started.engine, gate);
        execute(started.engine::start);
        // The loop may accept a client before it runs its tasks.
        settle();
        return disk;
    }

    Client connect() throws IOException {
        return new Client(dial());
    }

    Socket dial() throws IOException {
        Socket socket = new Socket();
        try (SilentCloseable allowed = allowOwnPort()) {
            socket.connect(address);
        }
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(Client.PATIENCE_MILLIS);
        // Sockets that lingered would use up the machine's ports.
        socket.setSoLinger(true, 0);
        return socket;
    }

    /** Moves the clock, and waits for the engine to do what has fallen due. */
    void advance(long millis) {
        settle();
        execute(() -> rig.advance(millis));
        settle();
    }

    void setDiskStalled(boolean stalled) {
        settle();
        execute(() -> rig.setStalled(stalled));
        settle();
    }

    /** Asks the engine something, on its thread. */
    <T> T ask(Function<Engine, T> question) {
        return CompletableFuture.supplyAsync(() -> question.apply(rig.engine), network.loop())
                .join();
    }

    /** Stops the engine, and throws whatever went wrong in it. */
    void stop() {
        network.closeConnections();
        settle();
        CompletableFuture<Void> stopped =
                CompletableFuture.completedFuture(rig.engine).thenComposeAsync(Engine::stop, this::execute);
        CompletableFuture.anyOf(stopped, rig.failure)
                .orTimeout(Client.PATIENCE_MILLIS, TimeUnit.MILLISECONDS)
                .join();
        settle();
        if (rig.failure.isDone()) {
            fail("the broker failed", rig.failure.join());
        }
    }

    @Override
    public void close() {
        log.detachAppender(watch);
        network.close();
    }

    /** Jazzer reports any other connection. It is not loaded until a fuzz test has run. */
    private SilentCloseable allowOwnPort() {
        try {
            return BugDetectors.allowNetworkConnections((host, port) -> port == address.getPort());
        } catch (IllegalStateException notLoaded) {
            return () -> {};
        }
    }

    private void execute(Runnable task) {
        pendingTasks.incrementAndGet();
        network.loop().execute(() -> {
            try {
                task.run();
            } finally {
                pendingTasks.decrementAndGet();
            }
        });
    }

    private void settle() {
        boolean busy = true;
        while (busy && !rig.failure.isDone()) {
            busy = CompletableFuture.supplyAsync(() -> pendingTasks.get() > 0, network.loop())
                    .join();
        }
    }

    private final class LogWatch extends AppenderBase<ILoggingEvent> {
        @Override
        protected void append(ILoggingEvent event) {
            if (event.getThrowableProxy() instanceof ThrowableProxy thrown) {
                rig.failed(thrown.getThrowable());
            }
        }
    }
}
