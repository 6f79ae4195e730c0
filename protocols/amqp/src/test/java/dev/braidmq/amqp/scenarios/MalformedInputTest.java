package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.RawClient.frame;
import static dev.braidmq.broker.fixture.RawClient.payload;
import static dev.braidmq.broker.fixture.RawTables.asHeaders;
import static dev.braidmq.broker.fixture.RawTables.field;
import static dev.braidmq.broker.fixture.RawTables.join;
import static dev.braidmq.broker.fixture.RawTables.sized;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import dev.braidmq.broker.fixture.RawClient;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** Bad input closes the connection that sent it, with the protocol's error, and harms no other. */
class MalformedInputTest extends WithAmqp {
    private record BadInput(String name, int replyCode, ByteBuffer bytes) {}

    private static List<BadInput> badInput() throws IOException {
        var qos = payload(new AMQP.Basic.Qos.Builder().build());
        var badEnd = frame(AMQP.FRAME_METHOD, 1, qos);
        badEnd[badEnd.length - 1] = 0;
        var declare = payload(new AMQP.Queue.Declare.Builder().queue("never").build());
        var declareBeforeTable = Arrays.copyOf(declare, declare.length - 4);
        var publish =
                method(payload(new AMQP.Basic.Publish.Builder().routingKey("q").build()));
        return List.of(
                bad("wrong frame end", 501, badEnd),
                bad("unknown frame type", 501, frame(9, 1, qos)),
                bad("frame of 2 GiB", 501, hex("01 0001 7fffffff")),
                bad("frame of 4 GiB", 501, hex("03 0001 ffffffff")),
                bad("frame above frame_max", 501, frame(AMQP.FRAME_BODY, 1, new byte[RawClient.DEFAULT_FRAME_MAX + 1])),
                bad("heartbeat on a channel", 505, frame(AMQP.FRAME_HEARTBEAT, 1, new byte[0])),
                bad("heartbeat with a payload", 501, frame(AMQP.FRAME_HEARTBEAT, 0, new byte[1])),
                bad("bytes after a method", 501, method(join(declare, new byte[1]))),
                bad("empty method frame", 501, method(new byte[0])),
                bad("truncated method", 501, method(Arrays.copyOf(qos, qos.length - 2))),
                bad("unknown method", 503, method(hex("003c 03e7"))),
                bad("table longer than its frame", 501, method(join(declareBeforeTable, hex("7fffffff")))),
                bad(
                        "string longer than its table",
                        501,
                        method(join(declareBeforeTable, sized(field("k", 'S', hex("7fffffff")))))),
                bad(
                        "array of negative length",
                        501,
                        method(join(declareBeforeTable, sized(field("k", 'A', hex("ffffffff")))))),
                bad("unknown field type", 501, method(join(declareBeforeTable, sized(field("k", '?', hex("00")))))),
                bad("truncated content header", 501, join(publish, frame(AMQP.FRAME_HEADER, 1, hex("003c 0000")))),
                bad("missing property", 541, join(publish, emptyContent(hex("8000")))),
                bad(
                        "malformed headers",
                        541,
                        join(publish, emptyContent(asHeaders(sized(field("k", 'S', hex("7fffffff"))))))),
                bad("body without a publish", 505, frame(AMQP.FRAME_BODY, 1, new byte[1])),
                bad("channel method on channel 0", 504, frame(AMQP.FRAME_METHOD, 0, qos)));
    }

    @Test
    void badInputClosesOnlyItsOwnConnectionAndReturnsItsMessages() throws Exception {
        client.queue("q");
        client.fill("q", "held");

        var softly = new SoftAssertions();
        for (var input : badInput()) {
            var raw = broker.rawClient();
            raw.consume("q", false);
            raw.expect(AMQP.Basic.Deliver.class);
            raw.readContent();

            raw.write(input.bytes().array());

            softly.assertThat(raw.awaitClose()).as(input.name()).startsWith("connection " + input.replyCode());
            raw.close();
            client.awaitCount("q", 1);
        }

        softly.assertAll();
        assertThat(client.hasQueue("never")).isFalse();
        restart();
        assertThat(client.drain("q")).containsExactly("held*");
    }

    @Test
    void otherProtocolIsAnsweredWithOursAndDropped() throws Exception {
        var raw = broker.socket();

        raw.write(bytes("GET / HTTP/1.1\r\n\r\n"));

        assertThat(raw.readToEnd()).hasSize(8).startsWith(bytes("AMQP"));
    }

    @Test
    void nothingIsServedBeforeLogin() throws Exception {
        var raw = broker.socket().greet();

        raw.send(1, new AMQP.Channel.Open.Builder().build());

        assertThat(raw.awaitClose()).matches("connection 50\\d .*|socket closed");
    }

    @Test
    void openCannotSkipTheLogin() throws Exception {
        var raw = broker.socket().greet();

        raw.send(0, new AMQP.Connection.Open.Builder().build());

        assertThat(raw.awaitClose()).matches("connection 50\\d .*|socket closed");
    }

    @Test
    void framesMayArriveOneByteAtATime() throws Exception {
        var raw = broker.rawClient();

        for (byte next :
                method(payload(new AMQP.Queue.Declare.Builder().queue("slow").build()))) {
            raw.write(new byte[] {next});
        }

        assertThat(raw.expect(AMQP.Queue.DeclareOk.class).getQueue()).isEqualTo("slow");
    }

    private static BadInput bad(String name, int code, byte[] bytes) {
        return new BadInput(name, code, ByteBuffer.wrap(bytes));
    }

    private static byte[] method(byte[] payload) {
        return frame(AMQP.FRAME_METHOD, 1, payload);
    }

    private static byte[] emptyContent(byte[] properties) {
        return frame(AMQP.FRAME_HEADER, 1, join(hex("003c 0000 0000000000000000"), properties));
    }

    private static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }
}
