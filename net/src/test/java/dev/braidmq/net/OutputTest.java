package dev.braidmq.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.braidmq.net.Outbox.Timing;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** When output leaves, and how much may pile up, with a protocol whose requests are single letters. */
class OutputTest extends WithNetwork {
    private static final int MIB = 1 << 20;

    private final AtomicInteger handled = new AtomicInteger();
    private final CompletableFuture<Connection> connection = new CompletableFuture<>();
    private final CompletableFuture<Void> roomMade = new CompletableFuture<>();

    @Test
    void aReplyWaitsForTheCommitThoughTheProtocolNeverAskedForThat() throws Exception {
        Socket client = connect();

        send(client, "r");
        awaitTurnAt(1);
        assertThat(arrived(client)).isEmpty();

        commitUpTo(1);
        assertThat(read(client, 1)).isEqualTo("R");
    }

    @Test
    void aStreamedReplyWaitsToo() throws Exception {
        Socket client = connect();

        send(client, "s");
        awaitTurnAt(1);
        assertThat(arrived(client)).isEmpty();

        commitUpTo(1);
        assertThat(read(client, 1)).isEqualTo("S");
    }

    @Test
    void aCommitLetsGoOnlyOfTheTurnsThatItCovers() throws Exception {
        Socket client = connect();
        send(client, "r");
        awaitTurnAt(1);
        send(client, "s");
        awaitTurnAt(2);

        commitUpTo(1);

        assertThat(read(client, 1) + arrived(client)).isEqualTo("R");
    }

    @Test
    void outputThatIsMarkedAtOnceLeavesBeforeTheCommit() throws Exception {
        Socket client = connect();

        send(client, "n");

        assertThat(read(client, 1)).isEqualTo("N");
    }

    @Test
    void butItNeverOvertakesWhatWaits() throws Exception {
        Socket client = connect();
        send(client, "r");
        awaitTurnAt(1);
        send(client, "n");
        awaitTurnAt(2);
        assertThat(arrived(client)).isEmpty();

        commitUpTo(1);

        assertThat(read(client, 2)).isEqualTo("RN");
    }

    @Test
    void norDoesItFreeAReplyOfTheSameTurn() throws Exception {
        Socket client = connect();

        send(client, "rn");
        awaitTurnAt(2);

        assertThat(arrived(client)).isEmpty();
    }

    @Test
    void aLogThatHoldsAllOutputHoldsThatToo() throws Exception {
        log.holdsAll = true;
        Socket client = connect();

        send(client, "n");
        awaitTurnAt(1);
        assertThat(arrived(client)).isEmpty();

        commitUpTo(1);
        assertThat(read(client, 1)).isEqualTo("N");
    }

    @Test
    void aHeartbeatGoesAheadOfWhatWaits() throws Exception {
        Socket client = connect();
        send(client, "r");
        awaitTurnAt(1);

        send(client, "h");

        assertThat(read(client, 1) + arrived(client)).isEqualTo("H");
    }

    @Test
    void aConnectionThatClosesSendsItsLastWordsFirst() throws Exception {
        Socket client = connect();
        send(client, "rq");
        awaitTurnAt(1);

        commitUpTo(1);

        assertThat(read(client, 2)).isEqualTo("R");
    }

    @Test
    void requestsAreNotReadWhileRepliesPileUpAndGoOnWhenTheyHaveLeft() throws Exception {
        Socket client = connect();
        send(client, "m".repeat(20));
        awaitTurnAt(3);
        assertThat(handled).hasValue(3);
        assertThat(onLoop(connection.join()::takesDeliveries)).isFalse();
        assertThat(roomMade).isNotDone();

        commitUpTo(Long.MAX_VALUE - 1);

        assertThat(client.getInputStream().readNBytes(20 * MIB)).hasSize(20 * MIB);
        assertThat(roomMade).succeedsWithin(Duration.ofSeconds(15));
    }

    @Test
    void inputThatWaitsForTheDiskIsTakenUpAtTheNextProgress() throws Exception {
        Socket client = connect();
        send(client, "ndn");
        assertThat(read(client, 1)).isEqualTo("N");
        await().until(() -> handled.get() == 2);
        assertThat(onLoop(handled::get)).isEqualTo(2);

        commitUpTo(0);

        assertThat(read(client, 1)).isEqualTo("N");
    }

    @Test
    void anErrorInARequestAbandonsTheLog() throws Exception {
        send(connect(), "e");

        assertThat(log.abandoned.get()).hasMessage("half done");
    }

    @Test
    void aNewcomerHasRoomForDeliveriesBesideThoseWhoseRepliesPileUp() throws Exception {
        Socket newcomer = connect();
        Connection served = connection.get();
        for (int hoarders = 0; hoarders < 20; hoarders++) {
            send(connect(), "mmmm");
        }
        awaitTurnAt(60);

        send(newcomer, "k".repeat(9));
        awaitTurnAt(69);
        assertThat(onLoop(served::takesDeliveries)).isTrue();
        assertThat(onLoop(gate.output::used)).isLessThan(62L * MIB);
    }

    @Test
    void deliveriesStopSoonerOnlyOnceManyConsumersHaveStalled() throws Exception {
        Socket newcomer = connect();
        Connection served = connection.get();
        send(newcomer, "k".repeat(3));
        awaitTurnAt(3);

        onLoop(() -> stall(60));
        assertThat(onLoop(served::takesDeliveries)).isTrue();
        onLoop(() -> stall(30));
        assertThat(onLoop(served::takesDeliveries)).isFalse();
        assertThat(onLoop(gate.deliveries::used)).isLessThan(64L * MIB);
    }

    private int stall(int consumers) {
        for (int i = 0; i < consumers; i++) {
            var share = gate.deliveries.open();
            share.add(share.room());
        }
        return consumers;
    }

    private Socket connect() throws IOException {
        return connect(listen(1, (channel, overLimit) -> Protocol.serve(new OneByteCommands(channel))));
    }

    private final class OneByteCommands extends Connection {
        OneByteCommands(Channel channel) {
            super(channel, gate);
        }

        @Override
        protected void opened() {
            connection.complete(this);
        }

        @Override
        protected boolean decode(ByteBuf in) {
            handled.incrementAndGet();
            switch (in.readByte()) {
                case 'r' -> afterARecord().buffer(1).writeByte('R');
                case 'n' -> afterARecord().buffer(1, Timing.AT_ONCE).writeByte('N');
                case 'm' -> afterARecord().buffer(MIB).writeZero(MIB);
                case 'k' -> afterARecord().buffer(100_000).writeZero(100_000);
                case 's' -> {
                    ByteBuffer body = ByteBuffer.wrap(new byte[] {'S'});
                    afterARecord().stream(new PlainSource(body::hasRemaining, max -> takeAll(body), () -> {}), 1);
                }
                case 'h' -> outbox().sendAhead(Unpooled.buffer(1).writeByte('H'));
                case 'd' -> waitForDisk();
                case 'q' -> closeAfterOutput();
                default -> throw new InternalError("half done");
            }
            return true;
        }

        @Override
        protected void roomMade() {
            if (takesDeliveries()) {
                roomMade.complete(null);
            }
        }

        @Override
        protected void failed(Exception cause) {
            closeNow();
        }

        @Override
        protected void ended() {}

        private Outbox afterARecord() {
            log.end.incrementAndGet();
            return outbox();
        }

        private static ByteBuffer takeAll(ByteBuffer body) {
            ByteBuffer part = body.slice();
            body.position(body.limit());
            return part;
        }
    }
}
