package dev.braidmq.bench.soak;

import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.nsq.NsqSocket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.Selector;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** NSQ's TCP protocol, with pipelined {@code PUB}s and one channel. */
final class Nsq implements Protocol {
    private static final String TOPIC = "soak-nsq";
    private static final String PUBLISH = "PUB " + TOPIC + "\n";
    private static final String SUBSCRIBE = "SUB " + TOPIC + " workers\n";
    private static final int READY = 2500;
    /** Room for a command and its length, and for the answer to a heartbeat. */
    private static final int COMMAND_BYTES = 64;

    private static final NsqSocket.Inbox NO_MESSAGES = (in, bodyAt, bodyBytes) -> {
        throw new IOException("a message came to a client that asked for none");
    };

    private final InetSocketAddress address;

    /** Makes the channel at once, since a topic keeps its messages only for its first. */
    Nsq(BrokerProcess broker) throws IOException {
        address = broker.address("nsq");
        try (Line line = new Line(address, NO_MESSAGES)) {
            line.socket.request(SUBSCRIBE);
            line.awaitReplies();
        }
    }

    @Override
    public String name() {
        return "NSQ";
    }

    @Override
    public Sender sender(LongConsumer acknowledged) throws IOException {
        Line line = new Line(address, NO_MESSAGES);
        // An idle flooder reads nothing, so it could not answer heartbeats.
        String identity = "{\"heartbeat_interval\":-1}";
        line.socket.request("IDENTIFY\n");
        line.socket.out.putInt(identity.length());
        line.socket.write(identity);
        line.awaitReplies();
        return (bodies, dueNanos) -> {
            for (byte[] body : bodies) {
                line.exchangeUntil(() -> line.socket.out.remaining() >= COMMAND_BYTES + body.length);
                line.socket.request(PUBLISH);
                line.socket.out.putInt(body.length).put(body);
            }
            line.awaitReplies();
            long tookNanos = System.nanoTime() - dueNanos;
            bodies.forEach(body -> acknowledged.accept(tookNanos));
        };
    }

    @Override
    public void consume(String consumerName, Consumer<byte[]> handler) throws IOException {
        try (Line line = subscribe(READY, handler, true)) {
            line.exchangeUntil(() -> false);
        }
    }

    @Override
    public void takeAndDie(Consumer<byte[]> handler) throws IOException {
        try (Line line = subscribe(DYING_MESSAGES, handler, false)) {
            line.socket.resetOnClose();
            long deathNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(DYING_MILLIS);
            line.exchangeUntil(() -> System.nanoTime() > deathNanos);
        }
    }

    @Override
    public void visit(long number) throws IOException {
        try (Line line = new Line(address, NO_MESSAGES)) {
            line.socket.request("SUB " + TOPIC + " visit-" + number + "#ephemeral\n");
            line.awaitReplies();
        }
    }

    private Line subscribe(int ready, Consumer<byte[]> handler, boolean finishes) throws IOException {
        Line line = new Line(address, (in, bodyAt, bodyBytes) -> {
            byte[] body = new byte[bodyBytes];
            in.get(bodyAt, body);
            handler.accept(body);
            return finishes;
        });
        line.socket.request(SUBSCRIBE);
        line.socket.write("RDY " + ready + "\n");
        return line;
    }

    /** A socket with a selector of its own, so that its thread can wait for it. */
    private static final class Line implements AutoCloseable {
        private static final int POLL_MILLIS = 100;

        private final Selector selector = Selector.open();
        private final NsqSocket socket;

        Line(InetSocketAddress address, NsqSocket.Inbox inbox) throws IOException {
            socket = new NsqSocket(address, selector, inbox);
        }

        void awaitReplies() throws IOException {
            exchangeUntil(() -> socket.awaitedReplies() == 0);
        }

        void exchangeUntil(BooleanSupplier isDone) throws IOException {
            while (!isDone.getAsBoolean()) {
                socket.flush();
                if (!isDone.getAsBoolean() && selector.select(POLL_MILLIS) > 0) {
                    selector.selectedKeys().clear();
                    socket.read();
                }
            }
        }

        @Override
        public void close() throws IOException {
            // While it is registered, closing the socket would first shut down its output in good order.
            selector.close();
            socket.close();
        }
    }
}
