package dev.braidmq.cluster.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.net.Network;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FormatRange;
import io.netty.channel.Channel;
import io.netty.util.concurrent.Ticker;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A node dials a stand-in for another release. */
@Timeout(30)
class GreetingTest {
    private static final int CURRENT = FileHeader.VERSION;

    private final Network network = new Network(Thread::new);
    private final ServerSocket other = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    private final CompletableFuture<Channel> opened = new Links(
                    new Credentials("n1", new byte[32], () -> 7, FormatRange.CURRENT, () -> CURRENT, null),
                    Ticker.systemTicker())
            .dial(network, "n2", (InetSocketAddress) other.getLocalSocketAddress(), new byte[0], link -> {});
    private final Socket socket = other.accept();
    private final ByteBuffer greeting = ByteBuffer.wrap(receive());

    GreetingTest() throws IOException {}

    @AfterEach
    void close() throws IOException {
        network.close();
        socket.close();
        other.close();
    }

    @Test
    void tellsItsFormatsAndGoesOnWithALaterReleaseThatSharesOne() throws IOException {
        assertThat((int) greeting.getChar(9)).isEqualTo(CURRENT);
        assertThat((int) greeting.getChar(11)).isEqualTo(CURRENT);
        assertThat((int) greeting.getChar(29)).as("its format level").isEqualTo(CURRENT);

        greetWithFormats(CURRENT, CURRENT + 1);

        assertThat(receive()).as("its proof and fields").hasSizeGreaterThan(Handshake.PROOF_BYTES);
    }

    @Test
    void refusesALaterReleaseThatSharesNone() throws IOException {
        greetWithFormats(CURRENT + 1, CURRENT + 2);

        assertThatThrownBy(opened::join)
                .hasMessageContaining("it supports formats %d to %d", CURRENT + 1, CURRENT + 2)
                .hasMessageContaining("stop all nodes");
        assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }

    @Test
    void refusesAClusterWhoseLevelItLacksAndNamesTheStep() throws IOException {
        greet(CURRENT, CURRENT + 1, CURRENT + 1);

        assertThatThrownBy(opened::join)
                .hasMessageContaining(
                        "the cluster is at format level %d, and this node supports only format %d",
                        CURRENT + 1, CURRENT)
                .hasMessageContaining("start this node on a release that supports format %d", CURRENT + 1);
        assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }

    /** The release of format 1 answers a greeting that it does not know by hanging up. */
    @Test
    void namesTheStepWhenTheOtherHangsUp() throws IOException {
        socket.close();

        assertThatThrownBy(opened::join).hasMessageContaining("If it runs an earlier release, stop all nodes");
    }

    private void greetWithFormats(int oldest, int newest) throws IOException {
        greet(oldest, newest, 0);
    }

    private void greet(int oldest, int newest, int level) throws IOException {
        ByteBuffer longer = ByteBuffer.allocate(40)
                .put("BRAIDNET\2".getBytes(StandardCharsets.US_ASCII))
                .putChar((char) oldest)
                .putChar((char) newest)
                .putChar(29, (char) level);
        DataOutputStream out = new DataOutputStream(socket.getOutputStream());
        out.writeShort(longer.capacity());
        out.write(longer.array());
    }

    private byte[] receive() throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        return in.readNBytes(in.readUnsignedShort());
    }
}
