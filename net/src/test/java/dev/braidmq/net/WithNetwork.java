package dev.braidmq.net;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** A base for tests over loopback sockets, with a log that commits when the test says so. */
@Timeout(30)
abstract class WithNetwork {
    /** Time passes only when a test says so. */
    final AtomicLong nanoTime = new AtomicLong();

    final Network network = new Network(Thread::new, nanoTime::get);
    final ManualLog log = new ManualLog();
    final CommitGate gate = new CommitGate(network, log);

    private final List<Socket> sockets = new ArrayList<>();

    /** Each record takes one address. */
    static final class ManualLog implements CommitLog {
        final CompletableFuture<Error> abandoned = new CompletableFuture<>();
        final AtomicLong end = new AtomicLong();
        volatile long committed;
        volatile long lastFlushed = -1;
        volatile boolean holdsAll;

        @Override
        public long flush() {
            lastFlushed = end.get();
            return lastFlushed;
        }

        @Override
        public long committedAddress() {
            return committed;
        }

        @Override
        public void abandon(Error cause) {
            abandoned.complete(cause);
        }

        @Override
        public boolean holdsAllOutput() {
            return holdsAll;
        }
    }

    @AfterEach
    final void close() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
        network.close();
    }

    final InetSocketAddress listen(int maxConnections, Protocol protocol) throws IOException {
        InetSocketAddress any = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        return network.listen(any, null, new ConnectionLimit(maxConnections), protocol);
    }

    final Socket connect(InetSocketAddress address) throws IOException {
        Socket socket = new Socket(address.getAddress(), address.getPort());
        sockets.add(socket);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(15_000);
        return socket;
    }

    final <T> T onLoop(Callable<T> question) throws Exception {
        return network.loop().submit(question).get();
    }

    final void commitUpTo(long address) throws Exception {
        onLoop(() -> {
            log.committed = address;
            gate.progressed();
            return null;
        });
    }

    /** Waits until a turn has ended with the log at an address. What that turn let go is then in the client's socket. */
    final void awaitTurnAt(long address) throws Exception {
        await().pollInterval(Duration.ofMillis(5)).until(() -> log.lastFlushed == address);
        onLoop(() -> null);
    }

    static void send(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(US_ASCII));
    }

    static String read(Socket socket, int count) throws IOException {
        return new String(socket.getInputStream().readNBytes(count), US_ASCII);
    }

    /** Returns what has arrived, without waiting for more. */
    static String arrived(Socket socket) throws IOException {
        return read(socket, socket.getInputStream().available());
    }
}
