package dev.braidmq.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What a client that has hung up can hold on to, with a protocol whose requests are single bytes. */
class ConnectionTest extends WithNetwork {
    private static final byte ASK_FOR_MUCH = 1;
    private static final byte WAIT = 2;

    /** How many requests had been handled when the connection ended. */
    private final CompletableFuture<Integer> handled = new CompletableFuture<>();

    private final CompletableFuture<Connection> waiting = new CompletableFuture<>();

    private volatile Duration closeTimeout = Duration.ofMinutes(1);

    @Test
    void oneThatReadsGetsRepliesThatFillItsSocketLongAfterItHungUp() throws Exception {
        try (Socket socket = connect()) {
            socket.getOutputStream().write(WAIT);
            for (int i = 0; i < 100; i++) {
                socket.getOutputStream().write(ASK_FOR_MUCH);
            }
            socket.shutdownOutput();
            Connection connection = waiting.get();
            await().until(() -> network.loop().submit(connection::hasHungUp).get());

            network.loop().execute(() -> connection.resume(Connection.Pause.ANSWER));

            await().until(() ->
                    network.loop().submit(() -> connection.outbox().progress()).get() >= 0 || handled.isDone());
            assertThat(socket.getInputStream().transferTo(OutputStream.nullOutputStream()))
                    .isEqualTo(100 << 20);
        }
    }

    @Test
    void oneThatReadsNothingLosesItsSocketAndItsRequestsAreStillCarriedOut() throws Exception {
        closeTimeout = Duration.ofMillis(50);
        try (Socket socket = connect()) {
            for (int i = 0; i < 100; i++) {
                socket.getOutputStream().write(ASK_FOR_MUCH);
            }
            socket.shutdownOutput();

            assertThat(handled.get()).isEqualTo(100);
        }
    }

    @Test
    void allThatCanBeReadAfterAResetIsCarriedOutOnceAPauseEnds() throws Exception {
        try (Socket socket = connect()) {
            socket.getOutputStream().write(WAIT);
            waiting.get();
            socket.getOutputStream().write(new byte[] {ASK_FOR_MUCH, ASK_FOR_MUCH});
            socket.getOutputStream().write(new byte[20_000]);
            socket.setSoLinger(true, 0);
        }

        network.loop().execute(() -> waiting.join().resume(Connection.Pause.ANSWER));

        assertThat(handled.get()).isEqualTo(20_003);
    }

    @Test
    void oneThatLeavesMuchIsDroppedWhileOthersHaveUsedUpTheTotal() throws Exception {
        gate.leftoverInput.open().add(LeftoverInput.TOTAL_BYTES);
        try (Socket socket = connect()) {
            socket.getOutputStream().write(WAIT);
            socket.getOutputStream().write(new byte[20_000]);
            socket.shutdownOutput();

            assertThat(handled.get()).isOne();
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
    }

    @Test
    void oneThatLeavesLessThanAHoarderIsCarriedOut() throws Exception {
        var hoarder = gate.leftoverInput.open();
        hoarder.add(hoarder.room());
        try (Socket socket = connect()) {
            socket.getOutputStream().write(WAIT);
            socket.getOutputStream().write(new byte[20_000]);
            socket.shutdownOutput();
            Connection connection = waiting.get();
            await().until(() -> network.loop().submit(connection::hasHungUp).get());

            network.loop().execute(() -> connection.resume(Connection.Pause.ANSWER));

            assertThat(handled.get()).isEqualTo(20_001);
        }
    }

    private Socket connect() throws IOException {
        return connect(listen(1, (channel, overLimit) -> Protocol.serve(new Counting(channel))));
    }

    private final class Counting extends Connection {
        private int count;

        Counting(Channel channel) {
            super(channel, gate, closeTimeout);
        }

        @Override
        protected void opened() {}

        @Override
        protected boolean decode(ByteBuf in) {
            count++;
            byte request = in.readByte();
            if (request == ASK_FOR_MUCH) {
                outbox().buffer(1 << 20).writeZero(1 << 20);
            } else if (request == WAIT) {
                pause(Pause.ANSWER);
                waiting.complete(this);
            }
            return true;
        }

        @Override
        protected void roomMade() {}

        @Override
        protected void failed(Exception cause) {
            handled.completeExceptionally(cause);
        }

        @Override
        protected void ended() {
            handled.complete(count);
        }
    }
}
