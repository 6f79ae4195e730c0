package dev.braidmq.nsq.scenarios;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.noise;
import static dev.braidmq.broker.fixture.RawTables.join;
import static dev.braidmq.nsq.scenarios.NsqSocket.batch;
import static dev.braidmq.nsq.scenarios.NsqSocket.int32;
import static dev.braidmq.nsq.scenarios.NsqSocket.sized;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Input that comes in pieces, stops half way or makes no sense. */
class WireTest extends WithNsq {
    @Test
    void batchThatComesInPiecesAppearsOnlyWhenWhole() throws Exception {
        var bodies = List.of(bytes("a"), noise(MIB), noise(60_000), noise(70_000), bytes("z"));
        var bytes = join(bytes("MPUB t\n"), sized(batch(bodies)));
        var consumer = subscribe("c", 1);
        var producer = connect();
        var other = connect();

        // A round trip on another connection lets the broker read each piece by itself.
        int from = 0;
        for (int to : new int[] {3, 9, 13, 17, 22, 100_000, MIB + 26, MIB + 90_000, bytes.length - 1}) {
            producer.write(Arrays.copyOfRange(bytes, from, to));
            other.send("PUB t", "between").ok();
            assertThat(consumer.finish(1)).containsExactly("between/1");
            from = to;
        }
        consumer.drain();
        producer.write(Arrays.copyOfRange(bytes, from, bytes.length)).ok();
        restart();

        var again = subscribe("c", 10);
        for (var body : bodies) {
            assertThat(again.next().body()).isEqualTo(ByteBuffer.wrap(body));
        }
    }

    @Test
    void abandonedOrOversizedBatchLeavesNothing() throws Exception {
        var six = batch(Collections.nCopies(6, noise(MIB)));
        var consumer = subscribe("c", 10);

        connect()
                .send("MPUB t")
                .write(int32(1))
                .write(Arrays.copyOf(six, 2 * MIB))
                .close();
        assertThat(connect().send("MPUB t", six).fatalError()).isEqualTo("E_BAD_BODY");
        assertThat(connect().send("MPUB t").write(int32(1)).write(six).fatalError())
                .isEqualTo("E_BAD_BODY");
        publish("only");

        assertThat(consumer.finish(1)).containsExactly("only/1");
        consumer.drain();
    }

    @Test
    void malformedInputClosesOnlyItsOwnConnection() throws Exception {
        var bystander = subscribe("c", 1);

        for (var line : List.of("", "PUB", "DPUB t -1", "SUB t", "AUTH word", "x".repeat(20_000))) {
            assertThat(connect().send(line).fatalError()).isEqualTo("E_INVALID");
        }
        for (var json : List.of("[]", " ", "{\"snappy\":1}", "{\"msg_timeout\":1e99}", "[".repeat(60_000))) {
            assertThat(connect().send("IDENTIFY", json).fatalError()).isEqualTo("E_BAD_BODY");
        }
        assertThat(connect().send("IDENTIFY").write(int32(Integer.MAX_VALUE)).fatalError())
                .isEqualTo("E_BAD_BODY");
        assertThat(connect().send("MPUB t", int32(Integer.MAX_VALUE)).fatalError())
                .isEqualTo("E_BAD_BODY");
        assertThat(negotiate("\"snappy\":true,\"deflate\":true").fatalError()).isEqualTo("E_IDENTIFY_FAILED");
        for (var compression : List.of("snappy", "deflate")) {
            var client = negotiate("\"" + compression + "\":true");
            client.response();
            assertThat(client.write(bytes("\7\7\0\0 not compressed")).rest())
                    .as("a compressed error")
                    .isNotEmpty();
        }

        publish("a");
        assertThat(bystander.finish(1)).containsExactly("a/1");
    }

    @Test
    void tlsIsDeclinedWithoutACertificate() throws Exception {
        var client = negotiate("\"tls_v1\":true");

        assertThat(client.response()).contains("\"tls_v1\":false");
        client.send("PUB t", "a").ok();
    }

    @Test
    void socketThatSendsNoMagicIsClosed() throws Exception {
        broker.set("handshake-timeout", "1s");

        socket().awaitClose();
    }

    @Test
    void connectionOverTheLimitIsRefused() throws Exception {
        broker.set("max-connections", 1);
        var client = subscribe("c", 0);

        assertThat(connect().fatalError()).isEqualTo("E_INVALID");
        client.send("PUB t", "a").ok();
    }

    private NsqSocket negotiate(String fields) throws IOException {
        return connect().send("IDENTIFY", "{\"feature_negotiation\":true," + fields + "}");
    }
}
