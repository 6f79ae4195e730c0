package dev.braidmq.cluster.forward;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.cluster.link.Credentials;
import dev.braidmq.cluster.link.Links;
import dev.braidmq.net.ConnectionLimit;
import dev.braidmq.net.Network;
import dev.braidmq.net.Protocol;
import dev.braidmq.store.format.FormatRange;
import io.netty.channel.Channel;
import io.netty.util.concurrent.Ticker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Who may open a link, and what the leader then takes its client for. */
@Timeout(30)
class LinkTest {
    private static final String SECRET = "the secret of the cluster";

    private final Network network = new Network(Thread::new);
    private final BlockingQueue<Channel> served = new LinkedBlockingQueue<>();
    private InetSocketAddress port;

    @BeforeEach
    void listenAsTheLeader() throws IOException {
        Links links = links("n1", SECRET, 7);
        ConnectionLimit limit = new ConnectionLimit(10);
        ClientPorts ports = new ClientPorts(network, links, new OnlyAmqp(), null, listener -> limit, false);
        port = links.listen(
                network, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 10, (from, purpose) -> {
                    purpose.number();
                    return ports.receive(from, purpose);
                });
    }

    @AfterEach
    void close() {
        network.close();
    }

    @Test
    void aRemoteClientIsNotTakenForLoopbackThoughItsLinkIs() throws Exception {
        open(links("n2", SECRET, 7), "n1", "amqp");

        Channel client = served.take();
        assertThat(client.remoteAddress()).isEqualTo(new InetSocketAddress("192.0.2.9", 40000));
        assertThat(client.localAddress()).isEqualTo(new InetSocketAddress("192.0.2.2", 5672));
    }

    @Test
    void loopbackCountsOnlyIfTheNodeThatTheClientReachedTrustsIt() throws Exception {
        InetSocketAddress local = new InetSocketAddress(InetAddress.getLoopbackAddress(), 40000);
        for (boolean distrusts : new boolean[] {false, true}) {
            byte[] header = new ForwardHeader("amqp", local, local, distrusts).encode();
            links("n2", SECRET, 7).dial(network, "n1", port, header, link -> {}).join();

            InetSocketAddress seen = (InetSocketAddress) served.take().remoteAddress();
            assertThat(seen.getAddress().isLoopbackAddress()).isEqualTo(!distrusts);
        }
    }

    @Test
    void refusesAnotherSecretAnotherClusterAndAMistakenName() {
        assertThatThrownBy(() -> open(links("n2", "the secret of another one", 7), "n1", "amqp"))
                .hasMessageContaining("another secret");
        assertThatThrownBy(() -> open(links("n2", SECRET, 8), "n1", "amqp")).hasMessageContaining("another cluster");
        assertThatThrownBy(() -> open(links("n2", SECRET, 7), "n3", "amqp"))
                .hasMessageContaining("given for n3 is that of n1");
        assertThatThrownBy(() -> open(links("n2", SECRET, 7), "n1", "redis"))
                .hasMessageContaining("does not serve redis");
        assertThat(served).isEmpty();
    }

    @Test
    void hangsUpOnAClientThatCameToTheWrongPort() throws IOException {
        try (Socket socket = new Socket(port.getAddress(), port.getPort())) {
            socket.getOutputStream().write("AMQP\0\0\11\1".getBytes(StandardCharsets.US_ASCII));

            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
    }

    /** The addresses in the preamble are only said, never dialled. */
    private void open(Links links, String name, String listener) {
        ForwardHeader header = new ForwardHeader(
                listener, new InetSocketAddress("192.0.2.9", 40000), new InetSocketAddress("192.0.2.2", 5672), false);
        links.dial(network, name, port, header.encode(), link -> {}).join();
    }

    private static Links links(String name, String secret, long clusterId) {
        return new Links(
                new Credentials(
                        name,
                        secret.getBytes(StandardCharsets.UTF_8),
                        () -> clusterId,
                        FormatRange.CURRENT,
                        () -> 0,
                        null),
                Ticker.systemTicker());
    }

    private final class OnlyAmqp implements LeaderLocator {
        @Override
        public Protocol here(String listener) {
            return listener.equals("amqp") ? (channel, overLimit) -> served.add(channel) : null;
        }

        @Override
        public Leader leader() {
            return null;
        }

        @Override
        public boolean isSteppingDown(String name) {
            return false;
        }

        @Override
        public boolean hasVanished(String name) {
            return false;
        }
    }
}
