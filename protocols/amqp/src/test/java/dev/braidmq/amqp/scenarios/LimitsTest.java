package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static dev.braidmq.broker.fixture.RawClient.frame;
import static dev.braidmq.broker.fixture.RawTables.asHeaders;
import static dev.braidmq.broker.fixture.RawTables.field;
import static dev.braidmq.broker.fixture.RawTables.join;
import static dev.braidmq.broker.fixture.RawTables.sized;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import dev.braidmq.broker.fixture.TestBroker;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each limit, its setting and its refusal. */
class LimitsTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker(WithAmqp.PROTOCOLS);

    @Test
    void messageAboveTheDefaultSizeClosesOnlyItsChannel() throws Exception {
        var client = broker.client();
        client.queue("q");

        var refusal = client.attempt(other -> other.publish("", "q", PERSISTENT, new byte[16 * MIB + 1]));

        assertThat(refusal).startsWith("channel 406 PRECONDITION_FAILED").contains("16777217", "16777216");
        assertThat(client.count("q")).isZero();
    }

    @Test
    void messageSizeIsASetting() throws Exception {
        var client = broker.set("max-message-size", "1KiB").client();

        assertThat(client.attempt(other -> other.publish("", "q", PERSISTENT, new byte[1024])))
                .isEqualTo("ok");
        assertThat(client.attempt(other -> other.publish("", "q", PERSISTENT, new byte[1025])))
                .startsWith("channel 406");
    }

    @Test
    void hugeMessageIsRefusedOnItsHeaderAlone() throws Exception {
        for (long size : new long[] {1L << 31, 1L << 32, Long.MAX_VALUE, -1}) {
            var raw = broker.rawClient();

            raw.announce("q", new byte[2], size);

            assertThat(raw.awaitClose()).as("%d bytes", size).startsWith("channel 406");
        }
    }

    @Test
    void announcedBodiesTakeNoMemoryUntilTheyArrive() throws Exception {
        var raw = broker.set("max-message-size", "512MiB").rawClient();

        // A terabyte in all.
        for (int number = 2; number <= 2001; number++) {
            raw.send(number, new AMQP.Channel.Open.Builder().build());
            raw.expect(AMQP.Channel.OpenOk.class);
            raw.announce(number, "q", new byte[2], 512 * MIB);
            raw.write(frame(AMQP.FRAME_BODY, number, new byte[1]));
        }

        raw.send(1, new AMQP.Basic.Qos.Builder().build());
        raw.expect(AMQP.Basic.QosOk.class);
    }

    @Test
    void tablesNestedTooDeeplyCloseTheConnection() throws Exception {
        broker.set("max-table-depth", 4);

        assertThat(broker.client().attempt(other -> other.queue("q", nested(4))))
                .isEqualTo("ok");
        assertThat(broker.client().attempt(other -> other.queue("q", nested(5))))
                .startsWith("connection 502 SYNTAX_ERROR");
        assertThat(broker.client().attempt(other -> other.publish("", "q", withHeaders(nested(4)), "m")))
                .isEqualTo("ok");
        assertThat(broker.client().attempt(other -> other.publish("", "q", withHeaders(nested(5)), "m")))
                .startsWith("connection 502 SYNTAX_ERROR");
    }

    @Test
    void arraysNestedToFillAFrameAreRefusedToo() throws Exception {
        int depth = 20_000;
        var arrays = ByteBuffer.allocate(5 * depth);
        for (int inner = depth - 1; inner >= 0; inner--) {
            arrays.put((byte) 'A').putInt(5 * inner);
        }
        var raw = broker.rawClient();

        raw.announce("q", asHeaders(sized(field("k", 'A', sized(arrays.array())))), 0);

        assertThat(raw.awaitClose()).startsWith("connection 502 SYNTAX_ERROR");
    }

    @Test
    void connectionBeyondTheLimitIsRefusedUntilOneLeaves() throws Exception {
        var first = broker.set("max-connections", 2).client();
        var second = broker.client();

        assertThatThrownBy(broker::client).rootCause().hasMessageContaining("NOT_ALLOWED");
        assertThat(second.hasExchange("amq.direct")).isTrue();

        first.connection().close();
        eventually(() -> assertThatCode(broker::client).doesNotThrowAnyException());
    }

    @Test
    void channelLimitIsAnnouncedAndHeld() throws Exception {
        broker.set("max-channels", 2);
        assertThat(broker.client().connection().getChannelMax()).isEqualTo(2);
        var raw = broker.rawClient();
        raw.send(2, new AMQP.Channel.Open.Builder().build());
        raw.expect(AMQP.Channel.OpenOk.class);

        raw.send(3, new AMQP.Channel.Open.Builder().build());

        assertThat(raw.awaitClose()).startsWith("connection 530 NOT_ALLOWED");
    }

    @Test
    void handshakeThatStallsIsDroppedAndAFinishedOneIsNot() throws Exception {
        broker.set("handshake-timeout", "3s");

        var finished = broker.client();
        var silent = broker.socket();
        var greeted = broker.socket().greet();
        var loggedIn = broker.socket().greet();
        loggedIn.startOk(Map.of(), "PLAIN", "\0guest\0guest");
        loggedIn.expect(AMQP.Connection.Tune.class);

        assertThat(silent.readToEnd()).isEmpty();
        for (var stalled : List.of(greeted, loggedIn)) {
            assertThat(stalled.awaitClose())
                    .startsWith("connection 530 NOT_ALLOWED")
                    .contains("--handshake-timeout");
            assertThat(stalled.readToEnd()).isEmpty();
        }
        assertThat(finished.hasExchange("amq.direct")).isTrue();
    }

    @Test
    void tooManyBytesBeforeLoginEndTheConnection() throws Exception {
        broker.set("max-login-bytes", 2048).set("handshake-timeout", "10m");
        var modest = broker.socket().greet();
        var wordy = broker.socket().greet();
        var endless = broker.socket().greet();

        modest.startOk(Map.of("padding", "x".repeat(1500)), "PLAIN", "\0guest\0guest");
        wordy.startOk(Map.of("padding", "x".repeat(2500)), "PLAIN", "\0guest\0guest");
        endless.write(join(Collections.nCopies(300, frame(AMQP.FRAME_HEARTBEAT, 0, new byte[0]))
                .toArray(byte[][]::new)));

        modest.expect(AMQP.Connection.Tune.class);
        assertThat(wordy.awaitClose()).startsWith("connection 501 FRAME_ERROR - more than 2048 bytes");
        assertThat(endless.awaitClose()).startsWith("connection 501 FRAME_ERROR - more than 2048 bytes");
    }

    private static Map<String, Object> nested(int depth) {
        return Map.of("k", depth == 1 ? 0 : nested(depth - 1));
    }
}
