package dev.braidmq.cli.demo;

import dev.braidmq.cli.client.Wire;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs each role on a thread and a connection of its own. One that a visitor disconnects comes back, as a service would. */
final class ClientThreads implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ClientThreads.class);
    private static final long RECONNECT_MILLIS = 2000;

    /** What a client does once it has connected. It goes on until its thread is interrupted. */
    interface Role {
        void play(Wire wire, String name) throws IOException, InterruptedException;
    }

    private final Map<String, InetSocketAddress> addresses;
    private final List<Thread> threads = new ArrayList<>();

    ClientThreads(Map<String, InetSocketAddress> addresses) {
        this.addresses = addresses;
    }

    void add(String name, String listener, Role role) {
        InetSocketAddress address = Objects.requireNonNull(addresses.get(listener));
        Thread thread = new Thread(() -> play(name, address, role), "demo-" + name);
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
    }

    @Override
    public void close() {
        threads.forEach(Thread::interrupt);
    }

    /** The socket is a channel's, so that an interrupt ends a read. */
    private static void play(String name, InetSocketAddress address, Role role) {
        try {
            while (true) {
                try (Socket socket = SocketChannel.open(address).socket()) {
                    role.play(new Wire(socket), name);
                } catch (IOException e) {
                    LOG.debug("The demo's {} will connect again", name, e);
                }
                Thread.sleep(RECONNECT_MILLIS);
            }
        } catch (InterruptedException e) {
            // The demo is over.
        }
    }
}
