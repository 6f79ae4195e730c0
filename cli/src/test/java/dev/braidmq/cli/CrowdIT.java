package dev.braidmq.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Many clients, each within its own limits, who together ask for more than the process has. */
class CrowdIT {
    private static final String HEAP = "-Xmx128m -XX:TieredStopAtLevel=1";

    private final List<Socket> sockets = new ArrayList<>();

    @TempDir
    Path dir;

    @AfterEach
    void hangUp() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    @Test
    void oneMessageReachesMoreConsumersThanItsCopiesWouldFitInMemory() throws Exception {
        byte[] body = new byte[120_000];
        body[body.length - 1] = 7;
        try (BraidProcess broker = serve(HEAP)) {
            int port = broker.port("nsq");
            for (int i = 0; i < 1500; i++) {
                send(connect(port), "  V2SUB news c" + i + "\nRDY 1\n", new byte[0]);
            }
            for (Socket consumer : sockets) {
                assertThat(frame(consumer)).endsWith("OK".getBytes(StandardCharsets.US_ASCII));
            }
            List<Socket> consumers = List.copyOf(sockets);

            send(
                    connect(port),
                    "  V2PUB news\n",
                    ByteBuffer.allocate(4 + body.length)
                            .putInt(body.length)
                            .put(body)
                            .array());

            for (Socket consumer : consumers) {
                assertThat(frame(consumer)).hasSize(30 + body.length).endsWith(0, 7);
            }
        }
    }

    @Test
    void consumersThatNeverAcknowledgeLeaveTheBacklogOnDiskAndOthersServed() throws Exception {
        int count = 200_000;
        try (BraidProcess broker = serve(HEAP);
                Connection connection = broker.connect()) {
            Channel channel = Orders.open(connection);
            for (int i = 0; i < count; i++) {
                Orders.send(channel, "m");
            }
            channel.waitForConfirmsOrDie(BraidProcess.PATIENCE.toMillis());

            for (int i = 0; i < 4; i++) {
                connection.createChannel().basicConsume(Orders.NAME, false, (tag, delivery) -> {}, tag -> {});
            }

            // The total is one for each kB of heap, and a hoarder gets three quarters of it.
            await().atMost(BraidProcess.PATIENCE).until(() -> channel.messageCount(Orders.NAME) < count - 90_000);
            for (int i = 0; i < 200; i++) {
                channel.basicAck(
                        channel.basicGet(Orders.NAME, false).getEnvelope().getDeliveryTag(), false);
            }
            try (Connection other = broker.connect()) {
                Channel newcomer = other.createChannel();
                for (int i = 0; i < 1000; i++) {
                    assertThat(newcomer.basicGet(Orders.NAME, false)).isNotNull();
                }
            }
            assertThat(channel.messageCount(Orders.NAME)).isGreaterThan(count - 103_000);
        }
    }

    @Test
    void idleSocketsCannotTakeTheDescriptorsThatTheStoreNeeds() throws Exception {
        List<String> arguments = List.of("-c", "ulimit -n 400 && exec \"$0\" serve", BraidProcess.LAUNCHER.toString());
        try (BraidProcess broker = new BraidProcess(Path.of("bash"), dir, BraidProcess.FREE_PORTS, arguments);
                Connection connection = broker.connect()) {
            Channel channel = Orders.open(connection);
            int port = broker.port("amqp");
            for (int i = 0; i < 450; i++) {
                connect(port);
            }

            // Enough to need new segments.
            for (int i = 0; i < 40; i++) {
                Orders.send(channel, "x".repeat(1 << 20));
            }
            channel.waitForConfirmsOrDie(BraidProcess.PATIENCE.toMillis());

            assertThat(channel.messageCount(Orders.NAME)).isEqualTo(40);
            assertThat(broker.err()).contains("raise ulimit -n").doesNotContain("Too many open files");
        }
    }

    private BraidProcess serve(String javaOptions) throws IOException {
        Map<String, String> variables = new HashMap<>(BraidProcess.FREE_PORTS);
        variables.put("JAVA_OPTS", javaOptions);
        return new BraidProcess(BraidProcess.LAUNCHER, dir, variables, List.of("serve"));
    }

    private Socket connect(int port) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout((int) BraidProcess.PATIENCE.toMillis());
        sockets.add(socket);
        return socket;
    }

    private static void send(Socket socket, String text, byte[] rest) throws IOException {
        socket.getOutputStream().write(text.getBytes(StandardCharsets.US_ASCII));
        socket.getOutputStream().write(rest);
    }

    /** Reads an NSQ frame's type and data. */
    private static byte[] frame(Socket socket) throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        return in.readNBytes(in.readInt());
    }
}
