package dev.braidmq.cli.perf;

import dev.braidmq.cli.client.AmqpClient;
import dev.braidmq.cli.client.Login;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** One run against a broker: set up, send for any number of spans, and finish. One thread does it all. */
public final class Load implements Closeable {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final int POLL_MILLIS = 10;

    /** The messages that were both confirmed and received within a time. */
    public record Span(long messages, long nanos) {
        public static final Span EMPTY = new Span(0, 0);

        public long messagesPerSecond() {
            return Math.round(messages * 1e9 / (double) nanos);
        }

        public Span plus(Span other) {
            return new Span(messages + other.messages, nanos + other.nanos);
        }
    }

    private record Connection(SocketChannel socket, Transport transport, AmqpClient client) {}

    private final InetSocketAddress address;
    private final @Nullable SSLContext tls;
    private final Login login;
    private final Workload workload;
    private final Topology topology;
    private final Tally tally;
    private final Selector selector = Selector.open();
    private final List<Closeable> sockets = new ArrayList<>();
    private final List<Connection> piped = new ArrayList<>();
    /** The senders whose sockets have taken all, in the order of their turns. */
    private final ArrayDeque<Sender> idle = new ArrayDeque<>();

    private final ByteBuffer input = ByteBuffer.allocateDirect(256 << 10);
    private long heardNanos;

    /** Makes a run, whose connections are plain unless it is given a context for TLS. */
    public Load(InetSocketAddress address, @Nullable SSLContext tls, Login login, Workload workload)
            throws IOException {
        this.address = address;
        this.tls = tls;
        this.login = login;
        this.workload = workload;
        this.topology = new Topology(workload);
        this.tally = new Tally(workload.copies());
    }

    public void setUp() throws IOException {
        AmqpClient declaring = connect("declarations").client;
        topology.declare(declaring);
        declaring.hangUp();
        for (int number = 0; number < workload.connections(); number++) {
            Connection consuming = connect("consumer");
            topology.consume(consuming.client, number);
            SelectionKey key = pipe(consuming);
            key.attach(new Receiver(key, consuming.transport, workload, tally));
        }
        for (int number = 0; number < workload.connections(); number++) {
            Connection publishing = connect("publisher");
            SelectionKey key = pipe(publishing);
            idle.add(new Sender(key, publishing.transport, workload, topology, publishing.client.frameBytes, tally));
            key.attach(idle.getLast());
        }
        heardNanos = System.nanoTime();
    }

    public Span send(Duration time) throws IOException {
        long startNanos = System.nanoTime();
        long before = tally.finished();
        do {
            while (!idle.isEmpty()
                    && tally.sent + idle.element().batchMessages - tally.finished() <= workload.inFlight()) {
                Sender sender = idle.remove();
                sender.sendBatch();
                rest(sender);
            }
            poll();
        } while (System.nanoTime() - startNanos < time.toNanos());
        return new Span(tally.finished() - before, System.nanoTime() - startNanos);
    }

    /** Waits for all that is in flight, deletes the queues, and returns how many messages were sent. */
    public long finish() throws IOException {
        while (tally.finished() < tally.sent) {
            poll();
        }
        if (!tally.addsUp()) {
            throw new IOException(tally.toString());
        }
        // A socket can block again only once the selector has let go of it.
        selector.close();
        for (Connection connection : piped) {
            connection.socket.configureBlocking(true);
            connection.client.hangUp();
        }
        AmqpClient deleting = connect("declarations").client;
        topology.delete(deleting);
        deleting.hangUp();
        return tally.sent;
    }

    @Override
    public void close() throws IOException {
        selector.close();
        for (Closeable socket : sockets) {
            socket.close();
        }
    }

    private Connection connect(String role) throws IOException {
        SocketChannel socket = SocketChannel.open();
        sockets.add(socket);
        socket.socket().connect(address, (int) PATIENCE.toMillis());
        socket.socket().setSoTimeout((int) PATIENCE.toMillis());
        Transport transport = tls == null ? new Transport.Plain(socket) : new TlsTransport(socket, tls, address);
        return new Connection(socket, transport, new AmqpClient(transport.wire(), "braid perf " + role, login));
    }

    private SelectionKey pipe(Connection connection) throws IOException {
        piped.add(connection);
        return connection.socket.configureBlocking(false).register(selector, SelectionKey.OP_READ);
    }

    private void rest(Sender sender) {
        if (!sender.isBusy()) {
            idle.add(sender);
        }
    }

    private void poll() throws IOException {
        if (selector.select(POLL_MILLIS) > 0) {
            heardNanos = System.nanoTime();
        } else if (System.nanoTime() - heardNanos > PATIENCE.toNanos()) {
            throw new IOException("the broker has been silent for " + PATIENCE.toSeconds() + " s; " + tally);
        }
        for (SelectionKey key : selector.selectedKeys()) {
            Pipe pipe = (Pipe) key.attachment();
            boolean wasBusy = pipe instanceof Sender sender && sender.isBusy();
            if (key.isReadable()) {
                pipe.read(input);
            }
            pipe.flush();
            if (wasBusy) {
                rest((Sender) pipe);
            }
        }
        selector.selectedKeys().clear();
    }
}
